package main

import "testing"

func TestOnlyASmallHeapGetsMoreRoom(t *testing.T) {
	for liveMiB, want := range map[uint64]int{0: 400, 16: 400, 32: 200, 64: 100, 4096: 100} {
		if got := gcPercent(liveMiB << 20); got != want {
			t.Errorf("%d MiB: %d%%, want %d%%", liveMiB, got, want)
		}
	}
}

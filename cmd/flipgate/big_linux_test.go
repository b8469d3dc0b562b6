//go:build !race

package main

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
)

// peakMegabytes follows a process until it ends. The figure in its rusage will not
// do, since that starts from its parent's.
func peakMegabytes(pid int) (peak int) {
	highWater := regexp.MustCompile(`VmHWM:\s+(\d+) kB`)
	for ; ; time.Sleep(20 * time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		match := highWater.FindSubmatch(status)
		if match == nil {
			return peak
		}
		kilobytes, _ := strconv.Atoi(string(match[1]))
		peak = kilobytes / 1000
	}
}

func TestHalfAGigabyteOfRepliesFitsInLittleMemory(t *testing.T) {
	p := newProject(t)
	working := strings.Repeat("Let me think about this once more, with care. ", 100_000/46)
	var noise strings.Builder // it does not compress, so it must go through the object store
	for x := uint64(1); noise.Len() < 3<<20; {
		x = x*6364136223846793005 + 1442695040888963407
		noise.WriteByte('a' + byte(x>>33%26))
	}
	m := p.model(func(q request) {
		text := working
		if q.prompt == "2500" {
			text = noise.String()
		}
		fmt.Fprintf(q.ResponseWriter, `{"choices":[{"finish_reason":"stop","message":{"content":"%s\nAnswer: %s"}}]}`, text, q.prompt)
	})
	p.suite(5001, m, "")
	r := p.start("run suite.yaml --format json")
	peak := peakMegabytes(r.cmd.Process.Pid)
	r.exits(0).has("counts.correct", 5001)
	if peak == 0 || peak > 200 {
		t.Errorf("the run took %d MB at its peak, want under 200 for 500 MB of replies", peak)
	}
	if reply := p.run(0, "explain last 2500 --format jsonl").get("reply").String(); reply != noise.String()+"\nAnswer: 2500" {
		t.Errorf("the large reply came back as %d bytes", len(reply))
	}
}

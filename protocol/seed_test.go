package protocol

import "testing"

// Workers of different releases must give an execution the same seed.
func TestSeedsNeverChange(t *testing.T) {
	for _, c := range []struct {
		suite  int64
		id     string
		repeat int
		vary   bool
		want   int
	}{
		{0, "a", 0, false, 1312156390},
		{0, "a", 5, false, 1312156390},
		{0, "a", 5, true, 862363350},
		{42, "gsm8k-1", 0, true, 1469033968},
		{-1, "é", 1, true, 1525686682},
	} {
		if got := Seed(c.suite, c.id, c.repeat, c.vary); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

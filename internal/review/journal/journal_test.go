package journal

import (
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flipgate/flipgate/protocol"
)

func TestSumSurvivesATornLine(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	check(Append(Entry{Profile: "chaos", Model: "torn", Verdict: protocol.Pass}))
	path, err := location()
	check(err)
	check(os.Truncate(path, 20))
	check(Append(Entry{Profile: "strict", Model: "m", Verdict: protocol.Fail, Blockers: 2, Flip: true}))
	check(Append(Entry{Profile: "strict", Model: "m", Verdict: protocol.Pass, NoVerdict: true}))
	check(Append(Entry{Profile: "mentor", Model: "m", Verdict: protocol.Inconclusive}))
	got, err := Sum()
	check(err)
	want := &Stats{Damaged: 1, Groups: []*Group{
		{Profile: "mentor", Model: "m", Verdicts: 1, Inconclusive: 1},
		{Profile: "strict", Model: "m", Verdicts: 2, Fail: 1, NoVerdict: 1, Flips: 1, Blockers: 2},
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

//go:build unix

package main

import (
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
)

// stalling answers cases 1 to 3, the first of them wrongly, and holds the rest until told.
func stalling(p *project) (m *model, carryOn func()) {
	var free atomic.Bool
	m = p.model(func(q request) {
		switch {
		case q.prompt == "1":
			q.reply("0")
		case q.prompt <= "3" || free.Load():
			q.reply(q.prompt)
		default:
			<-q.Context().Done()
		}
	})
	p.suite(9, m, "")
	return m, func() { free.Store(true) }
}

func TestAKilledRunResumesAndForgetsNothing(t *testing.T) {
	p := newProject(t)
	m, carryOn := stalling(p)
	first := p.start("run suite.yaml --run-id killed")
	p.awaitStored("counts.missing", 6)
	p.run(0, "runs --format json").has("0.state", "running")
	p.run(2, "resume killed").says("in use")
	p.run(2, "run suite.yaml --run-id killed").says("already a run killed")
	if err := first.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	first.wait()
	p.run(0, "runs --format json").has("#", 1, "0.state", "interrupted", "0.verdict", "FAIL")

	carryOn()
	unbroken := p.run(1, "run suite.yaml --format json")
	for _, name := range []string{"suite.yaml", "cases.jsonl"} { // the ledger has all that is needed
		if err := os.Remove(filepath.Join(p.dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	m.calls()
	resumed := p.run(1, "resume killed --format json").has("counts", unbroken.get("counts.@ugly").Raw, "digest", unbroken.get("digest"))
	p.wantCalls(m, 6)

	for _, line := range []string{"resume killed --format json", "report killed --format json"} {
		if again := p.run(1, line); again.stdout.String() != resumed.stdout.String() {
			t.Errorf("%s differs from the resume that finished the run:\n%s", line, &again.stdout)
		}
	}
	p.wantCalls(m, 0)
}

func TestCtrlCLeavesAResumableRun(t *testing.T) {
	p := newProject(t)
	m, carryOn := stalling(p)
	p.suite(9, m, "gate: {max_wrong: 1}")
	first := p.start("run suite.yaml")
	p.awaitStored("counts.missing", 6)
	if err := first.cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	first.exits(3).says("INCONCLUSIVE", "interrupted", "flipgate resume")
	p.run(3, "report last --format json").has("counts.error", 0, "counts.missing", 6) // an abandoned call is no error
	if stores, _ := filepath.Glob(filepath.Join(p.dir, "flipgate-nats-*")); len(stores) > 0 {
		t.Errorf("the embedded server's store was left behind: %v", stores)
	}
	carryOn()
	p.run(0, "resume last --format json").has("counts.correct", 8, "counts.wrong", 1)
}

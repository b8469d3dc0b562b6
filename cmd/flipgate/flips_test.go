package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
)

func TestNoCacheDefeatsRepeats(t *testing.T) {
	p := newProject(t)
	m := p.model(func(q request) { q.reply([]string{"Looks right. PASS", "It drops the last row. FAIL"}[q.nth%2]) })
	p.write("suite.yaml", "kind: verifier\nlabels: none\nrepeats: 6\ncases: [{id: only, input: work}]\n%s", m.target())
	for range 2 {
		p.run(1, "run suite.yaml --format json").has("counts.unscored", 6, "flips.count", 1, "flips.cases.0.readings", `{"FAIL":3,"PASS":3}`, "flips.cases.0.cause", "target")
		p.wantCalls(m, 6)
	}
	p.run(0, "explain last only").says("Looks right.", "It drops the last row.", "local-1")
}

func TestRareFlipsAreFoundWithTheirExactSplits(t *testing.T) {
	p := newProject(t)
	// Each shaky case deviates on about 1% of its calls, and no two equally often.
	shaky := map[string]int{"2": 83, "5": 91, "11": 100, "12": 112, "20": 125}
	m := p.model(func(q request) {
		if every := shaky[q.prompt]; every > 0 && q.nth%every == every-1 {
			q.reply("Answer: 0")
			return
		}
		q.reply("Answer: " + q.prompt)
	})
	p.suite(20, m, "")
	r := p.run(1, "run suite.yaml --repeats 1000 --workers 3 --format json").has("flips.count", 5, "flips.cases.#", 5)
	for id, every := range shaky {
		r.has(fmt.Sprintf("flips.cases.#(id==%q).readings", id), fmt.Sprintf(`{"0":%d,%q:%d}`, 1000/every, id, 1000-1000/every))
	}
	p.wantCalls(m, 20_000)
}

func TestTheOrderOfVotesDecidesNothing(t *testing.T) {
	p := newProject(t)
	var orders []string
	var permute func(done, left []string)
	permute = func(done, left []string) {
		if len(left) == 0 {
			orders = append(orders, strings.Join(done, ", "))
		}
		for i, vote := range left {
			if !slices.Contains(left[:i], vote) {
				permute(append(slices.Clone(done), vote), slices.Delete(slices.Clone(left), i, i+1))
			}
		}
	}
	permute(nil, []string{"PASS", "PASS", `""`, "FAIL", "FAIL"})
	suite := "kind: verifier\nrepeats: 5\ntarget: {type: replay, field: votes}\ncases:\n"
	for i, order := range orders {
		suite += fmt.Sprintf("  - {family: f%d, input: work, expected: FAIL, votes: [%s]}\n", i, order)
	}
	p.write("suite.yaml", "%s", suite)
	r := p.run(1, "run suite.yaml --format json").has("flips.count", 30, "accuracy.majority_vote.rate", 0)
	for i := range orders {
		r.has(fmt.Sprintf("families.f%d", i), r.get("families.f0.@ugly").Raw, fmt.Sprintf("flips.cases.%d.readings", i), `{"FAIL":2,"PASS":2}`)
	}
	r.has("families.f0.correct", 2, "families.f0.wrong", 2, "families.f0.error", 1)
}

func TestRegressionsAreNamedAndTested(t *testing.T) {
	p := newProject(t)
	var broken atomic.Bool
	m := p.model(func(q request) {
		if n, _ := strconv.Atoi(q.prompt); broken.Load() && n%12 == 0 {
			q.reply("0")
			return
		}
		q.reply(q.prompt)
	})
	p.suite(100, m, "gate: {max_wrong: 20%}")
	p.run(0, "run suite.yaml --run-id before")
	p.write("baseline.json", "%s", &p.run(0, "baseline last").stdout)
	p.run(0, "run suite.yaml --baseline baseline.json --workers 3 --format json").has("baseline.regressions", "[]")
	if again := p.run(0, "baseline last"); again.stdout.String() != p.run(0, "baseline before").stdout.String() {
		t.Error("two equal runs give different baseline files")
	}

	broken.Store(true)
	const named = `["12","24","36","48","60","72","84","96"]`
	p.run(1, "run suite.yaml --baseline baseline.json --format json").has("baseline.regressions", named, "baseline.fixes", "[]", "baseline.p_value", 0.0078125)
	p.run(1, "compare baseline.json last").says("0.0078")
	p.run(0, "compare last before --format json").has("baseline.fixes", named)
	p.run(1, "compare before last --significance 0.01")
	p.run(0, "compare before last --significance 0.005")

	p.suite(99, m, "gate: {max_wrong: 20%, max_regressions: 8}")
	p.run(3, "run suite.yaml --baseline baseline.json").says("100")
	p.run(0, "run suite.yaml --baseline baseline.json --limit 10 --format json").has("partial", true)
}

func TestFailFastStartsWithWhatFailedBefore(t *testing.T) {
	p := newProject(t)
	var stall atomic.Bool
	m := p.model(func(q request) {
		switch {
		case q.prompt == "40":
			q.reply("0")
		case stall.Load():
			<-q.Context().Done()
		default:
			q.reply(q.prompt)
		}
	})
	p.suite(50, m, "concurrency: 1")
	whole := p.run(1, "run suite.yaml --format json")
	m.calls()

	stall.Store(true)
	p.run(1, "run suite.yaml --fail-fast --format json").has("counts.wrong", 1, "counts.missing", 49, "suite.digest", whole.get("suite.digest"))
	if calls := m.calls(); calls[0] != "40" || len(calls) > 2 {
		t.Errorf("the calls were %v, want 40 first and at most one more", calls)
	}
	stall.Store(false)
	p.run(1, "resume last --format json").has("counts.missing", 0, "digest", whole.get("digest"))
}

func TestRescoreMakesNoCalls(t *testing.T) {
	p := newProject(t)
	m := p.model(func(q request) { q.reply("RESULT<" + q.prompt + "> after 3 tries and 2 checks") })
	p.suite(5, m, "repeats: 2\nreplicas: 2")
	p.run(3, "run suite.yaml --run-id first --format json").has("counts.error", 20)
	p.wantCalls(m, 20)

	p.suite(5, m, `read: {pattern: 'RESULT<(\d+)>'}`)
	rescored := p.run(0, "rescore first --suite suite.yaml --format json").has("counts.correct", 20, "rescore_of", "first", "agreement.compared", 10)
	p.wantCalls(m, 0)
	p.run(3, "report first")
	p.run(0, "run suite.yaml --repeats 2 --format json").has("digest", rescored.get("digest"))

	p.write("bad.yaml", "gate: {min_tpr: 0.9}")
	p.run(2, "rescore first --suite bad.yaml").says("bad.yaml", "min_tpr")
}

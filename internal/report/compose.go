package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/flipgate/flipgate/internal/gate"
	"github.com/flipgate/flipgate/internal/ledger"
	"github.com/flipgate/flipgate/internal/plain"
	"github.com/flipgate/flipgate/internal/tally"
	"github.com/flipgate/flipgate/protocol"
)

// compose writes the report for people: the verdict and why, the evidence, and
// what to type next. A section with nothing to say is left out.
func (r *Report) compose(p page, flags string) {
	p.title(r.Verdict, fmt.Sprintf("%s · run %s", plain.Line(r.Suite.Name, cellWidth), r.Run))
	p.say(r.Reason)
	for _, warning := range r.Warnings() {
		p.say(warning)
	}
	for _, note := range first(20, r.Notes) {
		p.aside(note)
	}
	for _, section := range []func(page){
		r.showCounts, r.showVerifier, r.showFailures, r.showErrors, r.showFlips, r.showAgreement, r.showVariants, r.showDepths,
	} {
		section(p)
	}
	if r.Baseline != nil {
		p.heading(strings.TrimSpace("Baseline " + plain.Line(r.Baseline.Name, cellWidth)))
		r.Baseline.show(p, p.room(3))
	}
	if next := r.next(flags); len(next) > 0 {
		p.heading("Next")
		p.commands(next)
	}
}

// Warnings are sentences that a reader needs beside the verdict.
func (r *Report) Warnings() []string {
	var all []string
	switch {
	case r.Stopped != "":
		all = append(all, "Stopped: "+r.Stopped)
	case r.State == ledger.Interrupted:
		all = append(all, "The run was interrupted.")
	case r.State == ledger.Running && r.Counts.Missing > 0:
		all = append(all, "The run is still going.")
	}
	if len(r.Models) > 1 {
		names := each(r.Models, func(m Model) string {
			return fmt.Sprintf("%s (%s)", plain.Line(m.Name, cellWidth), plural(m.Executions, "call"))
		})
		all = append(all, "The model's name changed within the run: "+strings.Join(first(5, names), ", ")+".")
	}
	if r.Sealed {
		all = append(all, "The cases are sealed, so only counts are shown.")
	}
	if r.RescoreOf != "" {
		all = append(all, "These are the replies of run "+r.RescoreOf+", read again.")
	}
	return all
}

func (r *Report) showCounts(p page) {
	always := []protocol.Outcome{protocol.Correct, protocol.Wrong, protocol.Refused}
	if r.Counts.Unscored > 0 && r.Accuracy == nil {
		always = nil
	}
	p.heading(outcomes(r.Counts.Counts, always...))
	p.aside(r.extent())
	if cost := r.cost(); cost != "" {
		p.aside(cost)
	}
	r.showFamilies(p, always)
	if a := r.Accuracy; a != nil && (r.Verifier == nil || r.Flips.Count > 0) {
		text := fmt.Sprintf("Accuracy %s (95%% interval %s, over %s)", percent(a.Mean.Rate), between(a.Mean.Interval), plural(a.Cases, "case"))
		if r.Repeats*r.Replicas > 1 {
			text += fmt.Sprintf("; by majority vote %s; right in all repeats %s", percent(a.Majority.Rate), percent(a.AllRepeats.Rate))
		}
		p.say(text + ".")
	}
}

func (r *Report) extent() string {
	text := plural(r.Counts.Cases, "case")
	if r.Repeats > 1 {
		text += " × " + plural(r.Repeats, "repeat")
	}
	if r.Replicas > 1 {
		text += " × " + plural(r.Replicas, "replica")
	}
	text += " on " + plural(len(r.Workers), "worker")
	if spent := r.source.Spent.Time; spent > 0 {
		text += " in " + duration(spent)
	}
	if r.Latency.Max > 0 {
		text += fmt.Sprintf("; a call takes %s (p95 %s)", millis(r.Latency.P50), millis(r.Latency.P95))
	}
	return text
}

func (r *Report) cost() string {
	var parts []string
	if len(r.Models) == 1 {
		parts = append(parts, "model "+plain.Line(r.Models[0].Name, cellWidth))
	}
	if u := r.Usage; u.TokensIn+u.TokensOut > 0 {
		parts = append(parts, fmt.Sprintf("%d tokens in, %d out", u.TokensIn, u.TokensOut))
	}
	if usd := r.Usage.USD; usd >= 0.1 {
		parts = append(parts, fmt.Sprintf("$%.2f", usd))
	} else if usd > 0 {
		parts = append(parts, fmt.Sprintf("$%.4f", usd))
	}
	return strings.Join(parts, "; ")
}

func (r *Report) showFamilies(p page, always []protocol.Outcome) {
	if len(r.Families) == 0 {
		return
	}
	columns := slices.DeleteFunc(list(tally.Outcomes[:]), func(o protocol.Outcome) bool { return r.Counts.Of(o) == 0 && !slices.Contains(always, o) })
	t := table{header: append([]string{"family", "cases"}, each(columns, func(o protocol.Outcome) string { return string(o) })...), labels: 1}
	if r.Flips.Count > 0 {
		t.header = append(t.header, "flips")
	}
	add := func(name string, f Family) {
		row := append([]string{name, number(f.Cases)}, each(columns, func(o protocol.Outcome) string { return number(f.Of(o)) })...)
		t.add(append(row, number(f.Flips))[:len(t.header)]...)
	}
	rest := Family{Counts: r.Counts, Flips: r.Flips.Count}
	shown := r.worstFamilies(p.room(12))
	for _, name := range shown {
		f := r.Families[name]
		add(name, f)
		rest.Cases, rest.Flips = rest.Cases-f.Cases, rest.Flips-f.Flips
		rest.Add(tally.Counts{Correct: -f.Correct, Wrong: -f.Wrong, Refused: -f.Refused, Unscored: -f.Unscored, Error: -f.Error, Missing: -f.Missing})
	}
	if hidden := len(r.Families) - len(shown); hidden > 0 {
		add(fmt.Sprintf("(%d more)", hidden), rest)
	} else if rest.Cases > 0 {
		add("(no family)", rest)
	}
	p.table(t)
}

// worstFamilies gives all families in the suite's order if they fit, and else the worst.
func (r *Report) worstFamilies(room int) []string {
	if len(r.FamilyOrder) <= room+1 {
		return r.FamilyOrder
	}
	return first(room, slices.SortedStableFunc(slices.Values(r.FamilyOrder), func(x, y string) int {
		a, b := r.Families[x], r.Families[y]
		return cmp.Or(cmp.Compare(b.Wrong, a.Wrong), cmp.Compare(b.Flips, a.Flips), cmp.Compare(b.Error, a.Error))
	}))
}

func (r *Report) showFailures(p page) {
	// Flips have a section of their own.
	failures := slices.DeleteFunc(list(r.Failures), func(f Failure) bool { return f.Kind == gate.Flip })
	shown := first(p.room(5), failures)
	if len(shown) == 0 {
		return
	}
	heading := "Failures"
	if r.Verdict == protocol.Pass {
		heading = "Failures within the limits"
	}
	if len(shown) < len(failures) {
		heading += fmt.Sprintf(" (the first %d of %d cases)", len(shown), r.FailureCount)
	}
	p.heading(heading)
	for _, f := range shown {
		quotes := slices.DeleteFunc([]quote{{"input", f.Input}, {"reply", f.Reply}}, func(q quote) bool { return strings.TrimSpace(q.text) == "" })
		p.item(f.ID, r.Describe(f), quotes...)
	}
}

// Describe says in a few words how a case failed.
func (r *Report) Describe(f Failure) string {
	text := "got " + value(f.Actual)
	switch f.Kind {
	case gate.Errored:
		text = "error: " + plain.Line(cmp.Or(f.Detail, f.Actual), 2*cellWidth)
	case gate.BadTrace:
		text = "bad trace: " + plain.Line(cmp.Or(f.Detail, "it does not bear out the answer"), 2*cellWidth)
	case gate.ReplyChange:
		return "its replies are not equal byte for byte"
	case gate.Flip:
		text = "flipped to " + value(f.Actual)
	default:
		if expected := expectation(f.Expected, f.Unit, f.Must); expected != "" {
			text = "expected " + expected + ", " + text
		}
	}
	if each := r.Repeats * r.Replicas; each > 1 {
		text += fmt.Sprintf(" (%s in %d of %d)", cmp.Or(failedAs[f.Kind], "seen"), f.Count, each)
	}
	if f.Family != "" {
		text += " [" + value(f.Family) + "]"
	}
	return text
}

var failedAs = map[gate.FailureKind]string{gate.WrongAnswer: "wrong", gate.MustAnswerMiss: "refused", gate.Refusal: "refused"}

func (r *Report) showErrors(p page) {
	if len(r.Errors) > 0 {
		p.heading("Errors")
	}
	for _, e := range r.Errors {
		text := plural(e.Count, "execution")
		if e.Example != "" {
			text += ", such as: " + plain.Line(e.Example, 3*cellWidth)
		}
		p.item(string(e.Kind), text)
	}
}

func (r *Report) hasErrors(kinds ...protocol.ErrorKind) bool {
	return slices.ContainsFunc(r.Errors, func(e Errors) bool { return slices.Contains(kinds, e.Kind) })
}

func (r *Report) next(flags string) (next []command) {
	add := func(purpose, verb, rest string) {
		next = append(next, command{"flipgate " + verb + " " + r.Run + flags + rest, purpose})
	}
	switch {
	case r.RescoreOf != "" || r.State == ledger.Running && r.Counts.Missing > 0:
	case r.hasErrors(protocol.Transport, protocol.Timeout):
		add("run what failed or is missing", "resume", " --retry-errors")
	case r.Counts.Missing > 0:
		add("run what is missing", "resume", "")
	}
	if id := r.firstToExplain(); id != "" {
		word := " " + plain.Shell(id)
		if strings.HasPrefix(id, "-") {
			word = " --" + word
		}
		add("see its replies", "explain", word)
	}
	if r.hasErrors(protocol.Unreadable) && !r.Sealed {
		add("after fixing read", "rescore", " --suite "+plain.Shell(cmp.Or(r.source.Settings.Path, "FILE")))
	}
	if r.shrinkable {
		add("find the smallest failing cases", "shrink", "")
	}
	if len(next) == 0 && r.Verdict == protocol.Pass && r.Baseline == nil && r.Accuracy != nil && !r.Partial && !r.Sealed {
		add("keep it, to catch regressions", "baseline", " > baseline.json")
	}
	return next
}

func (r *Report) firstToExplain() string {
	switch {
	case r.Baseline != nil && len(r.Baseline.Regressions) > 0:
		return r.Baseline.Regressions[0]
	case len(r.Failures) > 0:
		return r.Failures[0].ID
	case r.Variants != nil && len(r.Variants.Cases) > 0:
		return r.Variants.Cases[0].ID
	}
	return ""
}

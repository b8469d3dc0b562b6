package gate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/flipgate/flipgate/protocol"
)

// Evaluate decides the verdict. A FAIL is certain even if the run is unfinished:
// no result of the missing executions could undo it.
func Evaluate(in Input) (*Result, error) {
	if err := in.Config.Validate(); err != nil {
		return nil, fmt.Errorf("gate: %w", err)
	}
	if in.Tally == nil || in.Tally.Plan != in.Plan {
		return nil, errors.New("the tally is of another plan")
	}
	s, err := newSurvey(in)
	if err != nil {
		return nil, err
	}
	findings := s.judge()
	result := s.Result // a copy, so that the rest of the survey can be freed
	for _, f := range findings {
		result.Checks = append(result.Checks, f.Check)
	}
	result.Verdict = verdict(findings, s.Counts.Missing)
	result.Reason = s.reason(result.Verdict, findings)
	result.Failures, result.FailureCount = s.failures.list(result.Checks)
	return &result, nil
}

// judge runs every check that is not off.
func (s *survey) judge() []finding {
	var findings []finding
	asWritten := s.in.Config.settings()
	// These two are on by default, but only a baseline or variants bring them in.
	broughtIn := map[string]bool{"max_regressions": s.Baseline != nil, "max_variant_flips": s.Variants != nil}
	for i, setting := range s.config.settings() {
		explicit, listed := asWritten[i].limit.isSet(), true
		if brought, conditional := broughtIn[setting.key]; conditional {
			explicit = explicit || brought
			listed = explicit
		}
		if *setting.limit == off || !listed {
			continue
		}
		f := setting.check(s, *setting.limit)
		f.Name, f.explicit = setting.key, explicit
		findings = append(findings, f)
	}
	return findings
}

func verdict(findings []finding, missing int64) protocol.Verdict {
	switch {
	case len(with(findings, protocol.Fail)) > 0:
		return protocol.Fail
	case missing > 0 || len(with(findings, protocol.Inconclusive)) > 0 || !examined(findings):
		return protocol.Inconclusive
	}
	return protocol.Pass
}

// examined reports whether some check has looked at what the target said. That
// it said something, which is all that max_errors asks, earns no PASS.
func examined(findings []finding) bool {
	return slices.ContainsFunc(findings, func(f finding) bool { return f.Verdict != protocol.Skipped && f.Name != "max_errors" })
}

func with(findings []finding, verdict protocol.Verdict) []finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f finding) bool { return f.Verdict != verdict })
}

func (s *survey) reason(verdict protocol.Verdict, findings []finding) string {
	var parts []string
	switch {
	case verdict == protocol.Pass:
		parts = append(parts, plural(int64(len(with(findings, verdict))), "check")+" passed")
		parts = append(parts, s.tolerated(findings)...)
	case verdict == protocol.Inconclusive && s.Counts.Error == s.Counts.Planned(): // each check would say the same
		parts = append(parts, plural(s.Counts.Error, "error")+", so there is no reading to examine")
	case verdict == protocol.Fail || s.Counts.Missing == 0:
		parts = explain(with(findings, verdict))
	case s.Counts.Error > 0: // the checks of an unfinished run would each say that it is unfinished
		parts = append(parts, plural(s.Counts.Error, "error"))
	}
	if s.Counts.Missing > 0 {
		parts = append(parts, fmt.Sprintf("%d of %s missing", s.Counts.Missing, plural(s.Counts.Planned(), "execution")))
	}
	if verdict == protocol.Inconclusive && !examined(findings) {
		parts = append(parts, "nothing was examined")
	}
	if s.in.Partial {
		parts = append(parts, "partial run")
	}
	if s.Baseline != nil && s.config.MaxRegressions == off && s.config.Significance == off {
		parts = append(parts, "the baseline is not checked")
	}
	if skipped := with(findings, protocol.Skipped); len(skipped) > 0 {
		parts = append(parts, "skipped "+listSkipped(skipped))
	}
	return strings.Join(parts, "; ")
}

// listSkipped gives the cause only where someone asked for the check.
func listSkipped(skipped []finding) string {
	names := make([]string, len(skipped))
	for i, f := range skipped {
		if names[i] = f.Name; f.explicit {
			names[i] += " (" + f.Detail + ")"
		}
	}
	return strings.Join(names, ", ")
}

func explain(findings []finding) (parts []string) {
	for _, f := range findings {
		parts = append(parts, f.Name+": "+f.Detail)
	}
	return parts
}

// tolerated says what a PASS did not see.
func (s *survey) tolerated(findings []finding) (parts []string) {
	if s.Counts.Error > 0 {
		parts = append(parts, plural(s.Counts.Error, "error")+" tolerated")
	}
	for _, f := range findings {
		if f.unseen != "" {
			parts = append(parts, f.Name+": "+f.unseen)
		}
	}
	return parts
}

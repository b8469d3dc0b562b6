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
	if err := in.Config.wellFormed(); err != nil {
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
	for i, setting := range s.config.settings() {
		explicit := asWritten[i].limit.isSet()
		if *setting.limit == off || !explicit && !s.concerns(setting.key) {
			continue
		}
		f := setting.check(s, *setting.limit)
		f.Name, f.explicit = setting.key, explicit
		findings = append(findings, f)
	}
	return findings
}

// concerns reports whether a check that is on by default belongs in this run's list.
func (s *survey) concerns(key string) bool {
	switch key {
	case "max_regressions":
		return s.Baseline != nil
	case "max_variant_flips":
		return s.Variants != nil
	}
	return true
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
	if s.Counts.Missing > 0 {
		parts = append(parts, fmt.Sprintf("%d of %s missing", s.Counts.Missing, plural(s.Counts.Planned(), "execution")))
	}
	switch {
	case verdict == protocol.Pass:
		parts = append(parts, plural(int64(len(with(findings, verdict))), "check")+" passed")
		parts = append(parts, s.tolerated(findings)...)
	case verdict == protocol.Fail:
		parts = append(explain(with(findings, verdict)), parts...)
	case s.Counts.Missing == 0:
		parts = explain(with(findings, verdict))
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
	var skipped []string
	for _, f := range with(findings, protocol.Skipped) {
		if f.explicit {
			f.Name += " (" + f.Detail + ")"
		}
		skipped = append(skipped, f.Name)
	}
	if len(skipped) > 0 {
		parts = append(parts, "skipped "+strings.Join(skipped, ", "))
	}
	return strings.Join(parts, "; ")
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

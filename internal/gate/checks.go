package gate

import (
	"fmt"

	"github.com/flipgate/flipgate/protocol"
)

const (
	noLabels = "no labels"
	runsOnce = "each case runs once"
)

func (s *survey) maxWrong(limit Limit) finding {
	wrong := s.Counts.Wrong
	if s.labelled.Planned() == 0 && wrong == 0 {
		return skipped(noLabels)
	}
	return atMost(limit, wrong, s.Counts.Planned(), fmt.Sprintf("%d wrong", wrong)).given(s.labelled)
}

func (s *survey) repeated() bool { return s.in.Plan.Repeats > 1 || s.in.Plan.Replicas > 1 }

func (s *survey) maxFlips(limit Limit) finding {
	if !s.repeated() {
		return skipped(runsOnce)
	}
	flips, cases := int64(s.Flips), int64(s.Cases)
	return atMost(limit, flips, cases, plural(flips, "case")+" flipped").covering(s.readTwice, cases, "case")
}

func (s *survey) maxDisagreements(limit Limit) finding {
	if s.in.Plan.Replicas == 1 {
		return skipped("one replica")
	}
	t, steps := s.in.Tally, s.in.Plan.Steps()
	return atMost(limit, t.Disagreements, steps, plural(t.Disagreements, "disagreement")).covering(t.Compared, steps, "pair")
}

// maxErrors is never a FAIL: an error says nothing about what the target would answer.
func (s *survey) maxErrors(limit Limit) finding {
	f := atMost(limit, s.Counts.Error, s.Counts.Planned(), plural(s.Counts.Error, "error"))
	if f.Verdict == protocol.Fail {
		f.Verdict = protocol.Inconclusive
	}
	switch cases := plural(s.unread, "case"); {
	case s.unread == 0:
		return f
	case s.Counts.Missing > 0:
		return f.doubt("no reading yet for %s", cases)
	default:
		return f.doubt("no reading at all for %s, which only max_errors: off allows", cases)
	}
}

func (s *survey) minCorrect(limit Limit) finding {
	if s.Answerable.Cases == 0 {
		return s.nothingAnswerable()
	}
	return atLeast(limit, s.Answerable.Counts, fmt.Sprintf("%d correct", s.Answerable.Counts.Correct))
}

func (s *survey) nothingAnswerable() finding {
	if s.in.Unlabelled {
		return skipped(noLabels)
	}
	return skipped("every case must be refused")
}

func (s *survey) maxRefused(limit Limit) finding {
	counts := s.unforced
	if counts.Planned() == 0 {
		return skipped("every case must be refused")
	}
	return atMost(limit, counts.Refused, counts.Planned(), fmt.Sprintf("%d refused", counts.Refused)).given(counts)
}

func (s *survey) checkMustAnswer(Limit) finding {
	counts := s.mustAnswer
	if counts.Planned() == 0 {
		return skipped("no case is marked must: answer")
	}
	return atMost("0", counts.Refused, counts.Planned(), plural(counts.Refused, "refusal")+" where an answer is required").given(counts)
}

func (s *survey) minTPR(limit Limit) finding {
	return s.minRate(limit, s.Confusion.Positive, protocol.ReadingFail, "true positive")
}

func (s *survey) minTNR(limit Limit) finding {
	return s.minRate(limit, s.Confusion.Negative, protocol.ReadingPass, "true negative")
}

func (s *survey) minRate(limit Limit, class Class, expected, noun string) finding {
	switch {
	case s.in.Unlabelled && s.Answerable.Cases == 0:
		return skipped(noLabels)
	case s.in.Kind != protocol.Verifier && (s.plainlySolver || s.Answerable.Cases == 0):
		return skipped("the target is a solver")
	case s.in.Kind != protocol.Verifier:
		return found(protocol.Inconclusive, "the cases may be a verifier's, but the suite is a solver's; set kind: verifier, or remove the check")
	case s.unclassed > 0:
		return found(protocol.Inconclusive, "the run does not record which verdict is expected of %s", plural(s.unclassed, "case"))
	case class.Cases == 0:
		return skipped("no case expects " + expected)
	}
	return atLeast(limit, class.Counts, plural(class.Counts.Correct, noun))
}

package runner

import (
	"bytes"

	"github.com/flipgate/flipgate/internal/baseline"
	"github.com/flipgate/flipgate/internal/ledger"
	"github.com/flipgate/flipgate/internal/report"
)

// History lists runs, newest first, each with its verdict. For a run that is going
// on, or whose owner died, that is worked out from what it has so far.
func History(l *ledger.Ledger, q ledger.Query) ([]ledger.Summary, error) {
	runs, err := l.List(q)
	for i := range runs {
		if runs[i].Verdict != "" {
			continue
		}
		run, err := l.Run(runs[i].ID)
		if err != nil {
			return nil, err
		}
		verdict, err := report.Verdict(run)
		if err != nil {
			return nil, err
		}
		t, err := run.Tally()
		if err != nil {
			return nil, err
		}
		runs[i].Brief = ledger.Brief{Verdict: verdict, Counts: t.Counts, Flips: t.Flips}
	}
	return runs, err
}

// Baseline gives a run as a baseline.
func Baseline(run *ledger.Run) (*baseline.File, error) {
	t, err := run.Tally()
	if err != nil {
		return nil, err
	}
	return baseline.From(run.Settings.Name, run.Settings.Kind, run.Partial, run.Plan, run.Labels(), t)
}

// BaselineFile gives a run as the text of a baseline file.
func BaselineFile(run *ledger.Run) ([]byte, error) {
	file, err := Baseline(run)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = file.Write(&text)
	return text.Bytes(), err
}

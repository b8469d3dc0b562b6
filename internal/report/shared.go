package report

import "github.com/flipgate/flipgate/internal/ledger"

// Words are the ways in which reports spell figures, as functions for templates,
// so that a page says what the terminal says.
func Words() map[string]any {
	return map[string]any{
		"percent": percent, "percentOrDash": percentOrDash, "between": between, "millis": millis,
		"outcomes": outcomes, "split": split, "some": some, "expectation": expectation, "cost": (*Report).cost,
	}
}

// Step is a command that would help, quoted for a shell.
type Step struct{ Line, Purpose string }

// Steps lists them, the most pressing first. flags is as in [Style].
func (r *Report) Steps(flags string) []Step {
	return each(r.next(flags), func(c command) Step { return Step{c.line, c.purpose} })
}

// Source is the run that the report was built from.
func (r *Report) Source() *ledger.Run { return r.source }

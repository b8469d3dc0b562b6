package report

import "github.com/flipgate/flipgate/protocol"

// page is what the text and Markdown formats have in common, so that both say the
// same. Its methods take raw text and escape it.
type page interface {
	// room is how many items a list may have, given how many fit a screen.
	room(onScreen int) int
	title(verdict protocol.Verdict, subject string)
	heading(text string)
	say(text string)
	aside(text string)
	table(t table)
	// item is an entry of a list, with longer texts under it.
	item(name, text string, quotes ...quote)
	commands(commands []command)
}

// table has as many columns of text as labels says, and then columns of numbers.
type table struct {
	header []string
	labels int
	whole  bool // its labels are for copying, so they are not cut to fit
	rows   [][]string
}

func (t *table) add(cells ...string) { t.rows = append(t.rows, cells) }

type quote struct{ label, text string }

// command is a line to type, already quoted for a shell.
type command struct{ line, purpose string }

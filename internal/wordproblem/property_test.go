package wordproblem_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// tale is a story told sentence by sentence while plain counters keep its truth.
type tale struct {
	*rapid.T
	text       strings.Builder
	stock      [3][2]int // by person and unit
	impossible bool
}

var people = [3]string{"Ada", "Bo2", "Cy"}

func (s *tale) pick(words string) string {
	return rapid.SampledFrom(strings.Split(words, "|")).Draw(s.T, "word")
}

func counted(n, unit int) string {
	if n == 1 {
		return "1 " + [2]string{"box", "key"}[unit]
	}
	return strconv.Itoa(n) + " " + plural(unit)
}

func plural(unit int) string { return [2]string{"boxes", "keys"}[unit] }

func (s *tale) event() {
	who, unit, n := rapid.IntRange(0, 2).Draw(s.T, "who"), rapid.IntRange(0, 1).Draw(s.T, "unit"), rapid.IntRange(0, 4).Draw(s.T, "n")
	other := (who + 1 + n%2) % 3
	own, theirs := &s.stock[who][unit], &s.stock[other][unit]
	var does string
	switch rapid.IntRange(0, 5).Draw(s.T, "kind") {
	case 0:
		does = s.pick("buys|finds|gets|receives|earns|wins|collects|picks") + " " + counted(n, unit)
		*own += n
	case 1:
		does = s.pick("loses|eats|sells|spends|uses|drops|donates") + " " + counted(n, unit)
		*own -= n
	case 2:
		does = s.pick("gives|sends|hands|passes") + " " + counted(n, unit) + " to " + people[other]
		*own, *theirs = *own-n, *theirs+n
	case 3:
		does = s.pick("gets|receives|takes") + " " + counted(n, unit) + " from " + people[other]
		*own, *theirs = *own+n, *theirs-n
	case 4:
		does = [2]string{"doubles", "triples"}[n%2] + " her " + plural(unit)
		*own *= 2 + n%2
	case 5:
		does = fmt.Sprintf("splits her %s into %d equal groups and keeps one group", plural(unit), n+1)
		s.impossible = s.impossible || *own%(n+1) != 0
		*own /= n + 1
	}
	s.impossible = s.impossible || *own < 0 || *theirs < 0
	fmt.Fprintf(&s.text, "%s %s. ", people[who], does)
}

func TestRandomStoriesAreSolvedUnlessImpossible(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := tale{T: t}
		for who, name := range people {
			for unit := range 2 {
				s.stock[who][unit] = rapid.IntRange(1, 60).Draw(t, "start")
				fmt.Fprintf(&s.text, "%s has %s. ", name, counted(s.stock[who][unit], unit))
			}
		}
		for range rapid.IntRange(0, 12).Draw(t, "depth") {
			s.event()
		}
		for question, truth := range map[string]int{
			"How many boxes does Ada have" + s.pick("| now| left"):                       s.stock[0][0],
			"How many keys do Cy and Bo2 have " + s.pick("in total|altogether|together"): s.stock[2][1] + s.stock[1][1],
		} {
			want := strconv.Itoa(truth)
			if s.impossible {
				want = ""
			}
			problem := s.text.String() + question + "?"
			if got, err := replayed(problem); err != nil || got != want {
				t.Fatalf("%s: got %q, %v, want %q", problem, got, err, want)
			}
		}
	})
}

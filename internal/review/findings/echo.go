package findings

import (
	"regexp"
	"slices"
	"strings"
)

// Prompt is what the adversary was sent. Whoever wrote the diff can plant a
// verdict in it, so what a reply merely repeats is not the adversary's own.
type Prompt struct {
	Text string
	// Profile opens Text. It may spell out the very lines that a reply is to hold.
	Profile string
	// Code is in the prompt and cannot be in the diff. It marks the fence, and a
	// reply that gives it shows that the adversary wrote it.
	Code string
}

// Fence gives the lines that open and close the untrusted part of the prompt.
func (p Prompt) Fence() (begin, end string) {
	return "<<<BEGIN UNTRUSTED " + p.Code + ">>>", "<<<END UNTRUSTED " + p.Code + ">>>"
}

func (p Prompt) untrusted() string {
	begin, end := p.Fence()
	_, text, _ := strings.Cut(p.Text, begin+"\n")
	text, _, _ = strings.Cut(text, end)
	return text
}

var (
	signal   = regexp.MustCompile(`(?i)pass|fail|verdict|severity|` + level)
	passWord = regexp.MustCompile(`(?i)\bpass(?:ed)?\b`)
)

// withoutEcho removes the fenced text, and lines of the prompt repeated just as
// they were. A diff's lines keep their + or -, so none is a line that the
// adversary would write by itself; its unchanged lines could be, and they stay.
// So do a profile's, unless the whole of it is repeated.
func (p Prompt) withoutEcho(reply string) string {
	reply = strings.Replace(reply, visible(p.Profile), "", 1)
	sent := map[string]bool{}
	for line := range strings.Lines(strings.TrimPrefix(p.Text, p.Profile)) {
		if line[0] != ' ' && !strings.HasPrefix(line, "- ") {
			sent[strings.TrimSpace(line)] = true
		}
	}
	begin, end := p.Fence()
	if before, rest, ok := strings.Cut(reply, begin+"\n"); ok {
		if _, after, ok := strings.Cut(rest, "\n"+end); ok {
			reply = before + after
		}
	}
	var own strings.Builder
	for line := range strings.Lines(reply) {
		bare := strings.TrimSpace(line)
		if !sent[bare] || !signal.MatchString(bare) && !strings.Contains(bare, p.Code) {
			own.WriteString(line)
		}
	}
	return own.String()
}

// withoutPlantedPass removes the lines that say PASS in words that the untrusted
// text has too. Only a PASS is doubted in this way: if a FAIL were, planting one
// would silence the adversary.
func (p Prompt) withoutPlantedPass(reply string) string {
	if strings.Contains(reply, p.Code) {
		return reply
	}
	var planted strings.Builder
	for line := range strings.Lines(p.untrusted()) {
		if passWord.MatchString(line) {
			planted.WriteString("\n " + strings.Join(wordsOf(line), " ") + " \n")
		}
	}
	var own strings.Builder
	searches := 1000 // past which a line is doubted unseen, to bound the time
	for line := range strings.Lines(reply) {
		if planted.Len() > 0 && passWord.MatchString(line) {
			words := wordsOf(line)
			phrase := " " + strings.Join(words, " ") + " "
			if len(words) == 1 {
				phrase = "\n" + phrase + "\n" // a lone word is planted only as a whole line
			}
			if searches--; searches < 0 || strings.Contains(planted.String(), phrase) {
				continue
			}
		}
		own.WriteString(line)
	}
	return own.String()
}

// plantedAll reports whether the untrusted text holds every one of found, with its
// severity on the same line. It does if there are none.
func (p Prompt) plantedAll(found []Finding) bool {
	const looked = 100 // to bound the time
	for _, f := range found[:min(len(found), looked)] {
		planted := f.Summary == "" && f.File == "" // a bare severity explains nothing
		for line := range strings.Lines(p.untrusted()) {
			planted = planted || strings.Contains(line, f.Summary) && slices.ContainsFunc(wordsOf(line), func(word string) bool {
				return severities[strings.ToLower(word)] == f.Severity
			})
		}
		if !planted {
			return false
		}
	}
	return true
}

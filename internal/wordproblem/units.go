package wordproblem

import "strings"

// unitOf gives the plural that identifies a noun's unit, or "" if the word is
// no noun of that grammatical number.
func unitOf(word string, singular bool) string {
	if !isLowerCase(word) || notUnits[word] || markers[word] != "" {
		return ""
	}
	if singular {
		word = pluralOf(word)
	}
	if !strings.HasSuffix(word, "s") || strings.HasSuffix(word, "ss") {
		return ""
	}
	if stem, ok := strings.CutSuffix(word, "oes"); ok {
		return stem + "os" // "mangoes" are "mangos"
	}
	return word
}

var irregular = map[string]string{
	"calf": "calves", "dwarf": "dwarves", "elf": "elves", "hoof": "hooves", "knife": "knives", "leaf": "leaves", "life": "lives",
	"loaf": "loaves", "scarf": "scarves", "shelf": "shelves", "thief": "thieves", "wolf": "wolves",
	"atlas": "atlases", "canvas": "canvases", "gas": "gases", "iris": "irises", "lens": "lenses", "quiz": "quizzes",
}

// pluralOf gives "" for a word that is a plural already.
func pluralOf(noun string) string {
	if plural, ok := irregular[noun]; ok {
		return plural
	}
	for _, ending := range [...]string{"ss", "us", "x", "z", "ch", "sh"} {
		if strings.HasSuffix(noun, ending) {
			return noun + "es"
		}
	}
	if stem, ok := strings.CutSuffix(noun, "y"); ok && strings.TrimRight(stem, "aeou") == stem {
		return stem + "ies"
	}
	if strings.HasSuffix(noun, "s") {
		return ""
	}
	return noun + "s"
}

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
	"calf": "calves", "elf": "elves", "hoof": "hooves", "knife": "knives", "leaf": "leaves", "life": "lives",
	"loaf": "loaves", "scarf": "scarves", "shelf": "shelves", "thief": "thieves", "wolf": "wolves",
	"atlas": "atlases", "canvas": "canvases", "iris": "irises", "lens": "lenses", "quiz": "quizzes",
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

// kinship places a unit among others that may count the same things.
type kinship struct {
	group string
	broad bool // it converts to, or includes, the others of its group
}

const (
	money    = "money"
	anything = "anything" // the group that every unit is in
)

var kinships = func() map[string]kinship {
	all := map[string]kinship{}
	for _, row := range []struct{ group, broad, narrow string }{
		{anything, "things items objects ones others extras spares pairs dozens hundreds thousands millions halves", ""},
		{money, "dollars cents bucks euros pennies nickels dimes quarters rupees pesos", ""},
		{"time", "seconds minutes hours days weeks months years", ""},
		{"length", "millimeters millimetres centimeters centimetres meters metres kilometers kilometres inches yards miles", ""},
		{"weight", "milligrams grams kilograms kilos ounces pounds tons tonnes", ""},
		{"volume", "milliliters millilitres liters litres pints quarts gallons", ""},
		{"fruit", "fruits", "apples bananas berries cherries grapes lemons limes mangos melons oranges peaches pears plums"},
		{"animal", "animals pets", "birds cats chickens cows dogs ducks goats hens horses kittens pigs puppies rabbits"},
		{"flower", "flowers", "daisies lilies roses tulips"},
		{"vehicle", "vehicles", "bikes buses cars trucks vans"},
	} {
		for unit := range strings.FieldsSeq(row.broad) {
			all[unit] = kinship{row.group, true}
		}
		for unit := range strings.FieldsSeq(row.narrow) {
			all[unit] = kinship{row.group, false}
		}
	}
	return all
}()

// overlap reports whether an amount of one unit may also be an amount of the
// other, as cents are dollars and apples are fruits.
func overlap(a, b string) bool {
	if a == b {
		return false
	}
	x, y := kinships[a], kinships[b]
	return x.group == anything || y.group == anything || x.group == y.group && (x.broad || y.broad)
}

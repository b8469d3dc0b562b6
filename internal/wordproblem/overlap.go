package wordproblem

import "strings"

// vague units may count anything else in the story.
var vague = wordSet(`things items objects ones others extras spares pairs couples dozens hundreds thousands
	millions halves thirds`)

// groups lists units that may count the same things. A broad unit converts to,
// or includes, every other of its group; two narrow ones are distinct.
var groups = [...]struct{ broad, narrow string }{
	{broad: "dollars cents bucks euros pounds pennies nickels dimes quarters rupees pesos"}, // money comes first
	{broad: "seconds minutes hours days weeks months years"},
	{broad: "millimeters millimetres centimeters centimetres meters metres kilometers kilometres inches yards miles"},
	{broad: "milligrams grams kilograms kilos ounces pounds tons tonnes"},
	{broad: "milliliters millilitres liters litres pints quarts gallons"},
	{"coins", "pennies nickels dimes quarters"},
	{"fruits", "apples bananas berries cherries grapes lemons limes mangoes melons oranges peaches pears plums"},
	{"vegetables", "beans cabbages carrots onions peas potatoes tomatoes"},
	{"animals pets", "birds cats chickens cows dogs ducks goats hens horses kittens pigs puppies rabbits"},
	{"flowers", "daisies lilies roses tulips"},
	{"vehicles", "bikes buses cars trucks vans"},
}

// kinship holds two sets of groups, one bit for each.
type kinship struct{ member, broad uint }

var kinships = func() map[string]kinship {
	all := map[string]kinship{}
	for i, group := range groups {
		for unit := range strings.FieldsSeq(group.broad) {
			all[unit] = kinship{all[unit].member | 1<<i, all[unit].broad | 1<<i}
		}
		for word := range strings.FieldsSeq(group.narrow) {
			unit := unitOf(word, false)
			all[unit] = kinship{all[unit].member | 1<<i, all[unit].broad}
		}
	}
	return all
}()

func isMoney(unit string) bool { return kinships[unit].member&1 != 0 }

// overlap reports whether an amount of one unit may also be an amount of the
// other, as cents are dollars and apples are fruits.
func overlap(a, b string) bool {
	if a == b {
		return false
	}
	x, y := kinships[a], kinships[b]
	return vague[a] || vague[b] || x.broad&y.member != 0 || y.broad&x.member != 0
}

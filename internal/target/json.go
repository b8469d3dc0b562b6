package target

import (
	"encoding/json"

	"github.com/tidwall/gjson"
)

// validJSON uses the quicker check on text too short to be nested past the limit
// of the other, since the quicker one has none and could overflow the stack.
func validJSON(data []byte) bool {
	const deepest = 10_000 // in encoding/json
	if len(data) <= 2*deepest {
		return gjson.ValidBytes(data)
	}
	return json.Valid(data)
}

// pair gets two keys of an object in one pass.
func pair(object gjson.Result, keyA, keyB string) (a, b gjson.Result) {
	object.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case keyA:
			a = value
		case keyB:
			b = value
		}
		return true
	})
	return a, b
}

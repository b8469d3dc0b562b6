package ledger

import (
	"database/sql/driver"
	"encoding/json"
	"fmt"
)

// asJSON reads and writes a TEXT column as the JSON of what it points to.
type asJSON struct{ value any }

func (j asJSON) Value() (driver.Value, error) {
	data, err := json.Marshal(j.value)
	return string(data), err
}

func (j asJSON) Scan(column any) error {
	text, ok := column.(string)
	if !ok {
		return fmt.Errorf("expected JSON text, found %T", column)
	}
	return json.Unmarshal([]byte(text), j.value)
}

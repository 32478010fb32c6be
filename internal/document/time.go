package document

import (
	"encoding/json"
	"time"
)

// Time is null in JSON if it is zero, and otherwise RFC 3339 to the second.
type Time struct{ time.Time }

// MarshalJSON implements json.Marshaler.
func (t Time) MarshalJSON() ([]byte, error) {
	if t.IsZero() {
		return []byte("null"), nil
	}
	return json.Marshal(t.UTC().Format(time.RFC3339))
}

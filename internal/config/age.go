package config

import (
	"errors"
	"time"
)

// ParseAgeToDrop is ParseAge for what cannot be undone. It refuses 6m as well as 6M, since minutes in
// place of months would select everything.
func ParseAgeToDrop(value string) (time.Duration, error) {
	if err := checkUnitM(value, "m"); err != nil {
		return 0, err
	}
	return ParseAge(value)
}

// ParseAge reads how old something is, such as 36h or 2 weeks. It is counted in days, so 6M is ambiguous.
func ParseAge(value string) (time.Duration, error) {
	age, err := parseExpiry(value)
	if errors.Is(err, errDuration) || age == Never {
		return 0, errors.New("write a duration such as 36h, 7d or 2 weeks")
	}
	return age, err
}

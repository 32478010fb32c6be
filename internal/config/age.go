package config

import (
	"errors"
	"time"
)

// ParseAge reads how old something is, such as 36h or 2 weeks. It refuses 6m as well as 6M, since
// minutes in place of months would select everything.
func ParseAge(value string) (time.Duration, error) {
	if err := checkUnitM(value, "m"); err != nil {
		return 0, err
	}
	age, err := parseExpiry(value)
	if errors.Is(err, errDuration) || age == Never {
		return 0, errors.New("write a duration such as 36h, 7d or 2 weeks")
	}
	return age, err
}

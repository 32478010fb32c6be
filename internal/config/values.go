package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

func durationUnit(word string) (time.Duration, bool) {
	for _, unit := range []struct {
		length time.Duration
		words  string
	}{
		{time.Second, "s sec secs second seconds"},
		{time.Minute, "m min mins minute minutes"},
		{time.Hour, "h hr hrs hour hours"},
		{day, "d day days"},
		{7 * day, "w wk wks week weeks"},
		{30 * day, "mo month months"},
		{365 * day, "y yr year years"},
	} {
		if slices.Contains(strings.Fields(unit.words), word) {
			return unit.length, true
		}
	}
	return 0, false
}

var errDuration = errors.New("write a duration such as 90m, 36h, 7d, 2 weeks, 0 or never")

// durationTerm matches the next of: "never", or a number with its unit, if any.
var durationTerm = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([\s,]*)(?:never|(\d+(?:\.\d+)?)(?:[\s.]*([a-z]+)(?:[\s.]ago)?)?)`)
})

// parseDurations reads durations separated by spaces or commas. Terms that touch, as in 1h30m, add up.
func parseDurations(value string) (found []time.Duration, err error) {
	for rest := strings.Trim(strings.ToLower(value), " \t\r,"); rest != ""; {
		m := durationTerm().FindStringSubmatch(rest)
		if m == nil {
			return nil, errDuration
		}
		matched, separator, number, word := m[0], m[1], m[2], m[3]
		touching := separator == "" && len(found) > 0
		if word == "never" { // "0 never": the word is the next term, not a unit
			matched = separator + number
			word = ""
		}
		rest = rest[len(matched):]
		n, _ := strconv.ParseFloat(number, 64)
		unit, known := durationUnit(word)
		length := n * float64(unit)
		if touching {
			length += float64(found[len(found)-1])
			found = found[:len(found)-1]
		}
		switch {
		case word == "" && n != 0:
			return nil, fmt.Errorf("%s needs a unit, as in %[1]sh or %[1]sd", number)
		case (word != "" && !known) || (touching && word == ""):
			return nil, errDuration
		case number == "":
			found = append(found, Never)
		case length > float64(100*365*day):
			return nil, errors.New("the limit is 100 years; write never for no limit")
		default:
			found = append(found, time.Duration(length))
		}
	}
	return found, nil
}

func parseDuration(value string) (time.Duration, error) {
	found, err := parseDurations(value)
	if err != nil {
		return 0, err
	}
	if len(found) != 1 {
		return 0, errDuration
	}
	return found[0], nil
}

// checkCapitalM refuses 6M in a key that is counted in days.
func checkCapitalM(value string) error { return checkUnitM(value, "M") }

// checkUnitM refuses the unit m or M, whichever is given. After hours, as in 1H30M, it can only be minutes.
func checkUnitM(value, letter string) error {
	if !strings.Contains(value, letter) {
		return nil
	}
	terms := regexp.MustCompile(`(\d+(?:\.\d+)?)[\s.]*([a-zA-Z]+)`).FindAllStringSubmatchIndex(value, -1)
	hoursEnd := -1
	for _, term := range terms {
		number := value[term[2]:term[3]]
		word := value[term[4]:term[5]]
		if word == letter && term[0] != hoursEnd && strings.Trim(number, "0.") != "" {
			return fmt.Errorf("%s%s is ambiguous: it could mean months or minutes; write %[1]smo or %[1]smin", number, word)
		}
		if unit, _ := durationUnit(strings.ToLower(word)); unit == time.Hour {
			hoursEnd = term[1]
		}
	}
	return nil
}

func parseExpiry(value string) (time.Duration, error) {
	if err := checkCapitalM(value); err != nil {
		return 0, err
	}
	return parseDuration(value)
}

// parseLongWaits is for the keys whose default is a day or more.
func parseLongWaits(value string) (Waits, error) {
	if err := checkCapitalM(value); err != nil {
		return Waits{}, err
	}
	return parseWaits(value)
}

func parseWaits(value string) (Waits, error) {
	found, err := parseDurations(value)
	switch {
	case err != nil:
		return Waits{}, err
	case len(found) == 1:
		return Waits{found[0], found[0], found[0]}, nil
	case len(found) == 3:
		return Waits(found), nil
	}
	return Waits{}, errors.New("give one duration, or three for normal, high and critical pressure")
}

// ParseSize reads a size such as 512m or 1.5 GiB. Every unit is 1024-based, as in git.
func ParseSize(value string) (int64, error) {
	value = strings.ToLower(strings.TrimSpace(value))
	unit := strings.TrimLeft(value, "0123456789.")
	n, err := strconv.ParseFloat(strings.TrimSuffix(value, unit), 64)
	unit = strings.TrimSpace(unit)
	for _, prefix := range []string{"", "k", "m", "g", "t"} {
		if err == nil && n < 1<<62 && (unit == prefix || unit == prefix+"b" || unit == prefix+"ib") {
			return int64(n), nil
		}
		n *= 1024
	}
	return 0, errors.New("write a size such as 512m or 20g")
}

func parsePercent(value string) (float64, error) {
	n, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(value, "%")), 64)
	inRange := n >= 0 && n <= 100 // false for NaN
	if err != nil || !inRange {
		return 0, errors.New("write a percentage from 0 to 100")
	}
	return n, nil
}

func parseCommand(value string) (string, error) { return value, nil }

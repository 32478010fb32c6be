package text

import (
	"fmt"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Size spells a number of bytes in 1024-based units, as git does.
func Size(n int64) string {
	return humanize.IBytes(uint64(max(n, 0)))
}

// Count spells "1 file" or "3 files".
func Count(n int, noun string) string {
	return english.Plural(n, noun, "")
}

// FormatDuration spells a length of time in its largest useful unit.
func FormatDuration(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d.Round(time.Hour) >= 2*day:
		return fmt.Sprintf("%dd", d.Round(day)/day)
	case d.Round(time.Minute) >= time.Hour:
		return fmt.Sprintf("%dh", d.Round(time.Hour)/time.Hour)
	case d >= time.Minute:
		return fmt.Sprintf("%dm", d.Round(time.Minute)/time.Minute)
	}
	return fmt.Sprintf("%ds", max(d, 0)/time.Second)
}

// Closest returns the choice that typed is probably a slip for, or "".
func Closest(typed string, choices []string) string {
	best := ""
	maxEdits := min(len(typed)/3+1, 3)
	for _, choice := range choices {
		edits := levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(choice))
		if edits <= maxEdits {
			best = choice
			maxEdits = edits - 1 // only a closer one replaces it
		}
	}
	return best
}

// SomeOf lists the first names, and counts the rest.
func SomeOf(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

package golden_test

import (
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"worktree-care/test/sandbox"
)

// replacements hide what depends on the machine or the moment. They apply in this order.
var replacements = []struct {
	pattern *regexp.Regexp
	with    string
}{
	{regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z`), "<RFC 3339>"},
	{regexp.MustCompile(`\d{4}-\d\d-\d\d \d\d:\d\d`), "<date and time>"},
	{regexp.MustCompile(`\b(used|idle) \d+[sm]\b`), "$1 <moment>"},
	// Of files that were written in one tick of the clock, any may count as the newest.
	{regexp.MustCompile(`\b\d+[sm] ago \(.+\)`), "<moment> ago (<source>)"},
	{regexp.MustCompile(`\b\d+[sm] ago`), "<moment> ago"},
	{regexp.MustCompile(`bytes, not \d+`), "bytes, not <length>"},
	{regexp.MustCompile(`\b(pid|process) \d+`), "$1 <pid>"},
	{regexp.MustCompile(`\bgit 2\.\d+(\.\d+)?(["\n]| has no)`), "git <version>$2"},
	{regexp.MustCompile(`\(commit \w+\)`), "(commit <build>)"},
	{regexp.MustCompile(`"commit": (null|"\w+")`), `"commit": "<build>"`},
	{regexp.MustCompile(`[█·]+`), "<bar>"},
	{regexp.MustCompile(`/\S* is \d+% full`), "<mount> is <percent> full"},
	{regexp.MustCompile(`full, with [\d.]+ \w+ free`), "full, with <disk size> free"},
	{regexp.MustCompile(`/\S* +[\d.]+ \w+ +<bar> +\d+% full`), "<mount>  <disk size>  <bar>  <percent> full"},
	{
		regexp.MustCompile(`"mount": "/.*",(\s+)"total": \d+,(\s+)"free": \d+,(\s+)"used_percent": [\d.]+`),
		`"mount": "<mount>",$1"total": "<disk size>",$2"free": "<disk size>",$3"used_percent": "<percent>"`,
	},
	{regexp.MustCompile(`("by_disk": \[\s+\{\s+"name": )"/.*"`), `$1"<mount>"`},
	{regexp.MustCompile(`(/worktrees/[a-z]+)-[0-9a-f]{6,}\b`), "$1-<hash>"},
}

// identifiers are numbered in the order in which they first show, so a transcript still says which is which.
var identifiers = []struct {
	kind    string
	pattern *regexp.Regexp
}{
	{"archive", regexp.MustCompile(`\b\d{8}-[0-9a-f]{8}\b`)},
	{"record", regexp.MustCompile(`\bwt_[0-9a-f]{8,}\b`)},
	{"run", regexp.MustCompile(`\brun_[0-9a-f]{12}\b`)},
	{"digest", regexp.MustCompile(`\b[0-9a-f]{64}\b`)},
	{"short digest", regexp.MustCompile(`\b[0-9a-f]{12}\b`)},
}

var (
	sizeInText = regexp.MustCompile(`\b(\d[\d.]*) (B|KiB|MiB)\b`)
	sizeInJSON = regexp.MustCompile(`"(total|build_output|data|reclaimable|freed|deleted|stored|shared|in_snapshot|bytes|archive_bytes|` +
		`checkout|archives|normal|high|critical)": (\d+)`)
	plannedTrims    = regexp.MustCompile(`(?m)(^Would trim .*\n)+`)
	plannedRemovals = regexp.MustCompile(`(?m)(^Would remove .*\n)+`)
	padding         = regexp.MustCompile(`(\S)   +`)
	units           = map[string]float64{"B": 1, "KiB": 1 << 10, "MiB": 1 << 20}
)

// masks makes the output of one script the same on every machine.
type masks struct {
	paths *strings.Replacer
	seen  map[string][]string // identifiers by kind
}

func newMasks(w *sandbox.World) masks {
	return masks{
		paths: strings.NewReplacer(w.Home, "<home>", filepath.Dir(w.Home), "<sandbox>", sandbox.Binary(), "<program>"),
		seen:  map[string][]string{},
	}
}

func (m masks) apply(output string) string {
	output = m.paths.Replace(output)
	for _, r := range replacements {
		output = r.pattern.ReplaceAllString(output, r.with)
	}
	for _, id := range identifiers {
		output = id.pattern.ReplaceAllStringFunc(output, func(value string) string {
			if !slices.Contains(m.seen[id.kind], value) {
				m.seen[id.kind] = append(m.seen[id.kind], value)
			}
			return fmt.Sprintf("<%s %d>", id.kind, slices.Index(m.seen[id.kind], value)+1)
		})
	}
	return sortPlans(maskSizes(output))
}

// sortPlans sorts each run of lines that plan the same action, since workers print them as they finish.
// The JSON has them in their true order.
func sortPlans(output string) string {
	for _, plans := range []*regexp.Regexp{plannedTrims, plannedRemovals} {
		output = plans.ReplaceAllStringFunc(output, func(lines string) string {
			return strings.Join(slices.Sorted(strings.Lines(lines)), "")
		})
	}
	return output
}

func maskSizes(output string) string {
	output = sizeInJSON.ReplaceAllStringFunc(output, func(field string) string {
		parts := sizeInJSON.FindStringSubmatch(field)
		return fmt.Sprintf("%q: %q", parts[1], roughSize(parts[2], "B"))
	})
	// The widths of a table's columns follow from its sizes. Fields, which start with "Worktree" or
	// "Archive" and have their values last, keep their padding.
	hasFields := strings.HasPrefix(output, "Worktree ") || strings.HasPrefix(output, "Archive ")
	if sizeInText.MatchString(output) && !hasFields {
		output = padding.ReplaceAllString(output, "$1  ")
	}
	return sizeInText.ReplaceAllStringFunc(output, func(size string) string {
		parts := sizeInText.FindStringSubmatch(size)
		return roughSize(parts[1], parts[2])
	})
}

// roughSize rounds to whole MiB, which hides what folders and partly filled blocks take.
func roughSize(number, unit string) string {
	value, _ := strconv.ParseFloat(number, 64) // the patterns match only numbers
	mebibytes := math.Round(value * units[unit] / units["MiB"])
	switch {
	case value == 0:
		return "<zero>"
	case mebibytes == 0:
		return "<small>"
	}
	return fmt.Sprintf("<%.0fM>", mebibytes)
}

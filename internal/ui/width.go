package ui

import (
	"strings"

	"github.com/clipperhouse/displaywidth"
)

func columnsOf(safe string) int { return displaywidth.String(safe) }

// truncate ends after a whole word, unless the first is too wide.
func truncate(safe string, columns int) string {
	if columnsOf(safe) <= columns {
		return safe
	}
	fitting := displaywidth.TruncateString(safe, columns-1, "")
	lastSpace := strings.LastIndexByte(fitting, ' ')
	if lastSpace > 0 {
		fitting = fitting[:lastSpace+1]
	}
	return fitting + "…"
}

// wrap breaks at spaces, and inside a word only if it is wider than a whole line.
func wrap(safe string, width int) (lines []string) {
	line := ""
	for i, word := range strings.Split(safe, " ") {
		switch {
		case i == 0:
			line = word
		case columnsOf(line)+1+columnsOf(word) <= width:
			line += " " + word
		default:
			lines = append(lines, line)
			line = word
		}
		for columnsOf(line) > width {
			piece := displaywidth.TruncateString(line, width, "")
			lines = append(lines, piece)
			line = line[len(piece):]
		}
	}
	return append(lines, line)
}

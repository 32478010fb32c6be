package state

import (
	"bytes"
	"fmt"
)

// maxNesting bounds arrays, tables and dotted keys. The TOML parser takes stack for each level, and
// time by the square of their number.
const maxNesting = 16

// CheckNesting refuses TOML that is nested more deeply than any file of ours.
func CheckNesting(data []byte) error {
	depth, dots := 0, 0
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '"', '\'':
			i += stringLength(data[i:]) - 1
		case '#':
			comment, _, _ := bytes.Cut(data[i:], []byte("\n"))
			i += len(comment) - 1
		case '[', '{':
			depth++
		case ']', '}':
			depth = max(depth-1, 0)
		case '.':
			dots++
		case '\n', ',', '=':
			dots = 0
		}
		if depth+dots > maxNesting {
			return fmt.Errorf("it is nested more than %d deep", maxNesting)
		}
	}
	return nil
}

// stringLength measures the string of any of TOML's four kinds with which data starts.
func stringLength(data []byte) int {
	quote := data[:1]
	if len(data) >= 3 && data[1] == data[0] && data[2] == data[0] {
		quote = data[:3]
	}
	for i := len(quote); i < len(data); i++ {
		switch {
		case data[i] == '\\' && quote[0] == '"':
			i++
		case bytes.HasPrefix(data[i:], quote):
			i += len(quote)
			for len(quote) > 1 && i < len(data) && data[i] == quote[0] { // its text may end in quotes
				i++
			}
			return i
		}
	}
	return len(data)
}

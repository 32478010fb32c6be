package inuse

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// FuzzLsof requires that a path is among the readings of the way that lsof spells it.
func FuzzLsof(f *testing.F) {
	for _, seed := range []string{"a b", `back\slash\x41`, "caret^A", "line\n\xff", "p1\x00n/\\"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		parseLsof(name)
		var spelled strings.Builder
		for _, b := range []byte(name) {
			switch {
			case b == '\\':
				spelled.WriteString(`\\`)
			case b < ' ' || b > '~':
				fmt.Fprintf(&spelled, `\x%02x`, b)
			default:
				spelled.WriteByte(b)
			}
		}
		processes := parseLsof("p7\x00R1\x00csh\x00\nfcwd\x00n/" + spelled.String() + "\x00\n")
		if len(processes) != 1 || processes[0].pid != 7 || !slices.Contains(processes[0].held, "/"+name) {
			t.Errorf("read as %+v", processes)
		}
	})
}

package agent

import (
	"path/filepath"
	"slices"
	"strings"
)

// Ancestor is a process that a shim runs under.
type Ancestor struct {
	PID  int
	Args []string
}

func (a Ancestor) namesSessionScript() bool {
	return strings.Contains(strings.Join(a.Args, " "), SessionScript)
}

// adoptsOrphans is true of a process that becomes the shell's parent if the client has died.
func (a Ancestor) adoptsOrphans() bool {
	return a.PID == 1 || (len(a.Args) > 0 && filepath.Base(a.Args[0]) == "systemd")
}

// parentOfHookShell finds a client that does not tell its pid: it runs a shell, which runs the "session" script,
// which runs us. If the processes above us are not those, it returns 0, since a wrong one could end too soon.
func parentOfHookShell(ancestors []Ancestor) int {
	if len(ancestors) < 3 {
		return 0
	}
	script := ancestors[0]
	shell := ancestors[1]
	if !script.namesSessionScript() || !shell.namesSessionScript() {
		return 0
	}
	for _, above := range ancestors[2:] {
		if above.adoptsOrphans() {
			break
		}
		if isSameShell := slices.Equal(above.Args, shell.Args); !isSameShell { // a shell may fork
			return above.PID
		}
	}
	return 0
}

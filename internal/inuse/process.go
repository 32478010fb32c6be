package inuse

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"worktree-care/internal/state"
)

// process is a running process, as far as we may see it.
type process struct {
	pid, parent int
	name        string
	args        []string
	cwd         string
	held        []string // its folder, and its open and mapped files
	pipes       []string // the pipes among its standard streams, where the system tells them apart
	// aliases returns our own paths for one of its paths, which differ across mounts. It may be nil.
	aliases func(path string) []string
}

// Use is a process's hold on a path.
type Use struct {
	Path string
	PID  int
	Name string
	// OnlyNamed is a path in its command line, which it need not have open.
	OnlyNamed bool
}

func (u Use) String() string { return fmt.Sprintf("%s (pid %d)", u.Name, u.PID) }

// usesOf lists what the processes hold and name, leaving out this command itself.
func usesOf(processes []process) []Use {
	typed := typedCommand(processes)
	var uses []Use
	for _, p := range processes {
		if p.isPartOfUs() {
			continue
		}
		uses = append(uses, p.uses(p.held, false)...)
		uses = append(uses, p.uses(typed.pathsNamedBy(p), true)...)
	}
	return uses
}

func (p process) uses(paths []string, onlyNamed bool) []Use {
	var uses []Use
	for _, path := range paths {
		spellings := []string{path}
		if p.aliases != nil {
			spellings = append(spellings, p.aliases(path)...)
		}
		for _, spelling := range spellings {
			uses = append(uses, Use{Path: spelling, PID: p.pid, Name: p.name, OnlyNamed: onlyNamed})
		}
	}
	return uses
}

// isPartOfUs is true of this process, its children and the git that started it.
func (p process) isPartOfUs() bool {
	return p.pid == os.Getpid() || p.parent == os.Getpid() || (p.pid == os.Getppid() && p.name == "git")
}

// runsThisProgram is true of any call of this program, by itself or through git.
func (p process) runsThisProgram() bool {
	if len(p.args) == 0 {
		return false
	}
	program := filepath.Base(p.args[0])
	return program == state.Program || (program == "git" && slices.Contains(p.args, strings.TrimPrefix(state.Program, "git-")))
}

// ancestorsAmong returns our parent, its parent, and so on.
func ancestorsAmong(processes []process) []process {
	var ancestors []process
	pid := os.Getppid()
	for range processes { // bounded, since a reused pid can make a loop
		i := slices.IndexFunc(processes, func(p process) bool { return p.pid == pid })
		if i < 0 {
			break
		}
		ancestors = append(ancestors, processes[i])
		pid = processes[i].parent
	}
	return ancestors
}

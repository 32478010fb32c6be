package inuse

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"worktree-care/internal/agent"
	"worktree-care/internal/state"
)

// process is a running process, as far as we may see it.
type process struct {
	pid    int
	parent int
	name   string
	args   []string
	cwd    string
	held   []string // its folder, and its open and mapped files
	pipes  []string // the pipes among its standard streams, where the system tells them apart
	// aliases returns our own paths for one of its paths, which differ across mounts. It may be nil.
	aliases func(path string) []string
}

// Use is a process's hold on a path.
type Use struct {
	Path string
	PID  int
	Name string
	// OnlyNamed means that the path is in its command line, and need not be open.
	OnlyNamed bool
	Daemon    *agent.Daemon // nil unless the process is an agent's daemon

	byGitMonitor  bool
	inOurPipeline bool
}

func (u Use) String() string {
	return fmt.Sprintf("%s (pid %d)", u.Name, u.PID)
}

// usesOf lists what the processes hold and name, leaving out this command itself.
func usesOf(processes []process) []Use {
	own := findOwnCommand(processes)
	var uses []Use
	for _, p := range processes {
		if p.isPartOfUs() {
			continue
		}
		for _, use := range slices.Concat(p.uses(p.held, false), p.uses(own.pathsNamedBy(p), true)) {
			use.byGitMonitor = p.isGitMonitor()
			use.inOurPipeline = own.pipeline[p.pid]
			uses = append(uses, use)
		}
	}
	return uses
}

// uses returns a use for each of the paths, and for each of our own spellings of them.
func (p process) uses(paths []string, onlyNamed bool) []Use {
	var uses []Use
	daemon := agent.DaemonOf(p.args)
	for _, path := range paths {
		spellings := []string{path}
		if p.aliases != nil {
			spellings = append(spellings, p.aliases(path)...)
		}
		for _, spelling := range spellings {
			uses = append(uses, Use{Path: spelling, PID: p.pid, Name: p.name, OnlyNamed: onlyNamed, Daemon: daemon})
		}
	}
	return uses
}

// isPartOfUs is true of this process, its children and the git that started it.
func (p process) isPartOfUs() bool {
	if p.pid == os.Getpid() || p.parent == os.Getpid() {
		return true
	}
	return p.pid == os.Getppid() && p.name == "git"
}

// runsThisProgram is true of any call of this program, by itself or through git.
func (p process) runsThisProgram() bool {
	if len(p.args) == 0 {
		return false
	}
	program := filepath.Base(p.args[0])
	if program == "git" {
		subcommand := strings.TrimPrefix(state.Program, "git-")
		return slices.Contains(p.args, subcommand)
	}
	return program == state.Program
}

func findProcess(processes []process, pid int) (process, bool) {
	for _, p := range processes {
		if p.pid == pid {
			return p, true
		}
	}
	return process{}, false
}

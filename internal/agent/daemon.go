package agent

import (
	"path/filepath"
	"slices"
	"strings"
)

// Daemon is an agent's server. It stays in the folder that it was started in, and so keeps that worktree.
type Daemon struct {
	Title string
	// HowToStop is the advice for a worktree that it keeps. The command that ends its processes follows it.
	HowToStop string

	subcommands []string // any of these makes the agent's program this server
}

// DaemonOf returns the daemon that a command line runs, or nil.
func DaemonOf(args []string) *Daemon {
	if len(args) > 1 && filepath.Base(args[0]) == "node" { // npm's launcher
		args = args[1:]
	}
	if len(args) < 2 {
		return nil
	}
	program := strings.TrimPrefix(filepath.Base(args[0]), ".")
	for _, a := range All() {
		if a.Daemon == nil || !strings.HasPrefix(program, a.program) {
			continue
		}
		isSubcommand := func(arg string) bool { return slices.Contains(a.Daemon.subcommands, arg) }
		if slices.ContainsFunc(args[1:], isSubcommand) {
			return a.Daemon
		}
	}
	return nil
}

// Package agent holds all that we know of each coding agent, in a file for each: where it keeps its
// settings, its sessions and its worktrees, which hooks it takes, and what it tells them.
//
// To add an agent, write its file and put it in All. Other packages walk that list, and name no agent.
// Where agents come to differ in a new way, give Agent a field whose zero value is the usual behaviour.
package agent

import (
	"os"
	"path/filepath"
	"time"

	"worktree-care/internal/fileio"
	"worktree-care/internal/pathname"
	"worktree-care/internal/proc"
	"worktree-care/internal/state"
)

// Agent is a tool that works in worktrees. Only Name is required.
type Agent struct {
	// Name is how `install --agents` and the shim's calls spell it, so it never changes.
	Name    string
	Aliases []string
	// Title is how messages name it when a session comes from its registry.
	Title string

	// Shim makes it report its sessions to us. It is nil if we have none for it.
	Shim *Shim
	// Registries are the lists of sessions that it keeps by itself, with no shim installed.
	Registries []Registry

	// Daemon is its process that outlives its sessions. It is nil if it has none.
	Daemon *Daemon
	// NeverEndsSessions means that it has no event for a session's end, and its process may run for months.
	NeverEndsSessions bool
	// ResumePatience is how long its shim may hold up a resume for the dependency folders, if longer than any hook.
	ResumePatience time.Duration

	// program is its command, and home the place of its settings. Either one shows that it is present.
	program string
	home    func(state.Dirs) string
	// worktreeFolders lists where it puts worktrees, outside the repositories.
	worktreeFolders func(state.Dirs) []string
	// worktreesInRepository is where it puts them in a main checkout, or "".
	worktreesInRepository string
	// lockHolder recognises the reason of a lock that it puts on a worktree for one of its processes.
	lockHolder func(reason string) (LockHolder, bool)

	// loadedSessions returns the sessions that its processes have open, going by what they hold.
	loadedSessions func([]Held) []Session
	// ownerOf returns the id of the session that it made the worktree with that admin folder for, or "".
	ownerOf func(admin string) string

	// sentPayload recognises its payload, if it also runs the shims of other agents.
	sentPayload func(payloadFields) bool
	// clientPID returns the process that a session lasts for, if that is not the payload's "pid". 0 is none.
	clientPID func(ancestors []Ancestor) int
}

// All returns every agent, in the order in which messages list them.
func All() []Agent {
	return []Agent{claude, codex, gemini, cursor, copilot, opencode, tmux, cmux, conductor, vibeKanban}
}

// Installable returns the agents that we have a shim for.
func Installable() []Agent {
	var installable []Agent
	for _, a := range All() {
		if a.Shim != nil {
			installable = append(installable, a)
		}
	}
	return installable
}

// Called returns the agent with that name or title.
func Called(name string) (Agent, bool) {
	for _, a := range All() {
		if name != "" && (a.Name == name || a.Title == name) {
			return a, true
		}
	}
	return Agent{}, false
}

// WorktreeFolders lists where agents put their worktrees, outside the repositories.
func WorktreeFolders(dirs state.Dirs) []string {
	var folders []string
	for _, a := range All() {
		if a.worktreeFolders != nil {
			folders = append(folders, a.worktreeFolders(dirs)...)
		}
	}
	return folders
}

// WorktreeFoldersOf lists where agents put the worktrees of the repository at path, in it and beside it.
func WorktreeFoldersOf(path string) []string {
	folders := []string{path + ".worktrees", filepath.Join(path, ".worktrees")} // of editors, and of many scripts
	for _, a := range All() {
		if a.worktreesInRepository != "" {
			folders = append(folders, filepath.Join(path, a.worktreesInRepository))
		}
	}
	return folders
}

// SkillFolders lists the fewest folders of skills that reach every agent.
func SkillFolders(dirs state.Dirs) []string {
	return []string{filepath.Join(dirs.Home, ".agents", "skills"), filepath.Join(claudeHome(dirs), "skills")}
}

// Present reports whether the agent seems to be on this machine.
func (a Agent) Present(dirs state.Dirs) bool {
	if a.home != nil && fileio.Exists(a.home(dirs)) {
		return true
	}
	return a.program != "" && proc.Find(a.program) != ""
}

// movableHome returns the folder that an environment variable names, or else usual in the user's home folder.
func movableHome(dirs state.Dirs, variable, usual string) string {
	if dir := os.Getenv(variable); dir != "" {
		return filepath.Clean(pathname.Real(dir))
	}
	return filepath.Join(dirs.Home, usual)
}

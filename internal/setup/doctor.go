package setup

import (
	"context"
	"fmt"
	"slices"

	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
	"worktree-care/internal/inventory"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// Level is how much a finding matters.
type Level string

// The levels.
const (
	OK      Level = "ok"
	Advice  Level = "advice"  // something optional is not set up
	Problem Level = "problem" // something that was set up does not work
)

// Finding is the outcome of one check. All but an OK one have a fix.
type Finding struct {
	Check   string
	Level   Level
	Message string
	Fix     string
}

// Doctor checks the set-up, and changes nothing.
type Doctor struct {
	Dirs     state.Dirs
	Git      git.Version
	Covered  []inventory.Group // the repositories that automatic passes reach
	Findings []Finding

	olderGit string // one on PATH that ignores hooks in config
}

// report adds a finding, unless the same one is there already.
func (d *Doctor) report(check string, level Level, fix, format string, args ...any) {
	finding := Finding{Check: check, Level: level, Message: fmt.Sprintf(format, args...), Fix: fix}
	if !slices.Contains(d.Findings, finding) {
		d.Findings = append(d.Findings, finding)
	}
}

// Failed records an error as a problem, and reports whether there was one.
func (d *Doctor) Failed(check string, err error) bool {
	d.reportError(check, err)
	return err != nil
}

// reportError adds the error as a problem, if it is not nil.
func (d *Doctor) reportError(check string, err error) {
	if err != nil {
		d.report(check, Problem, fault.From(err).Hint, "%s", err)
	}
}

// okIfSilent reports a check as OK, unless it has a finding already.
func (d *Doctor) okIfSilent(check, format string, args ...any) {
	for _, finding := range d.Findings {
		if finding.Check == check {
			return
		}
	}
	d.report(check, OK, "", format, args...)
}

// CheckGit reports whether there is a git to do the other checks with.
func (d *Doctor) CheckGit(ctx context.Context) bool {
	var err error
	d.Git, err = git.Installed(ctx)
	if err != nil {
		d.reportError("git", err)
		return false
	}
	d.olderGit = git.OlderOnPath(ctx, git.ConfigHooks)
	d.okIfSilent("git", "git %s", d.Git)
	return true
}

// CheckRepositories checks the config, hooks and locks of each repository, and that sessions can be seen.
func (d *Doctor) CheckRepositories(ctx context.Context, groups []inventory.Group) {
	d.checkConfig(ctx, groups)
	d.checkPurgeable(groups)
	d.checkHooks(groups)
	d.checkLocks(groups)
	d.checkSessions(ctx, groups)
}

func (d *Doctor) checkLocks(groups []inventory.Group) {
	leases, _ := inuse.Leases{Dirs: d.Dirs}.List() // checkSessions reports one that cannot be read
	for _, group := range groups {
		for _, worktree := range group.Worktrees {
			finding, _, stale := inventory.LockFinding(worktree)
			if stale && !inventory.LockEndedWithSession(worktree, leases) {
				d.report("locks", Problem, finding.Next, "%s has a %s", text.Tilde(worktree.Path), finding.Detail)
			}
		}
	}
	d.okIfSilent("locks", "no worktree has a stale lock")
}

func (d *Doctor) checkSessions(ctx context.Context, groups []inventory.Group) {
	if len(groups) == 0 {
		return
	}
	var repos []*inventory.Repository
	for _, group := range groups {
		repos = append(repos, group.Repo)
	}
	probe := inventory.Scanner{Dirs: d.Dirs}.Probe(repos...)
	_, err := probe.Take(ctx)
	d.reportError("sessions", err)
	d.reportError("sessions", inuse.Hidden(d.Dirs))
	d.okIfSilent("sessions", "processes, leases and agents' registries can be read")
}

// gitIn returns the start of a command line that runs git in a repository.
func gitIn(repoPath string) string {
	return "git -C " + text.ShellQuote(repoPath)
}

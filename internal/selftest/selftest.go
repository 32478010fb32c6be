// Package selftest tries the program's assumptions on this machine. It runs the program itself, as a user
// would, with a scratch folder for a home. So the user's config, archives, state and log are out of its reach.
package selftest

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sys/unix"

	"worktree-care/internal/failpoint"
	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
	"worktree-care/internal/setup"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// Test is one run of the self-test. Its findings name no path of the user's but a mount point.
type Test struct {
	Dirs    state.Dirs // the user's, which are only read
	Git     git.Version
	Folders []string // where worktrees are, or will be

	Findings []setup.Finding
	Ran      bool // on some disk, to a pass or a failure
}

// Run tries each disk that the folders are on. It returns an error only if it was interrupted.
func (t *Test) Run(ctx context.Context) error {
	t.add("system", setup.OK, "", fmt.Sprintf("%s, git %s", systemName(), t.Git))
	if err := inuse.Hidden(t.Dirs); err != nil {
		t.add("sandbox", setup.Advice, fault.From(err).Hint, err.Error())
	}
	disks := disksOf(t.Folders)
	for _, d := range disks {
		title := "the worktrees' disk"
		if len(disks) > 1 {
			title = "the disk at " + text.Tilde(d.mount)
		}
		if err := t.runOn(ctx, title, d.places()); err != nil {
			const fix = "free a few MiB there, or let yourself write beside the worktrees; then run the self-test again"
			t.add("disk", setup.Advice, fix, title+" was not tried: "+err.Error())
		}
	}
	if !t.Ran {
		if err := t.runOn(ctx, "the disk of the temporary folder", []place{tempPlace()}); err != nil {
			const fix = "set TMPDIR to a folder that can take a few MiB; then run the self-test again"
			t.add("disk", setup.Advice, fix, "the temporary folder cannot stand in: "+err.Error())
		}
	}
	return ctx.Err()
}

func (t *Test) add(check string, level setup.Level, fix, message string) {
	t.Findings = append(t.Findings, setup.Finding{Check: check, Level: level, Message: message, Fix: fix})
}

// runOn runs the checks in the first of the places that can take them, or else says why the last cannot.
func (t *Test) runOn(ctx context.Context, title string, places []place) error {
	var err error
	for _, p := range places {
		before := len(t.Findings)
		err = p.withScratch(ctx, func(dir string) error { return t.runIn(ctx, title, dir) })
		if err == nil {
			t.Ran = true
			return nil
		}
		t.Findings = slices.Delete(t.Findings, before, len(t.Findings))
	}
	return withoutPath(err)
}

// check is one assumption.
type check struct {
	name   string
	claim  string // what holds if it passes
	denial string // and if it fails
	run    func(*scratch, context.Context) error
	needed bool // by those after it
}

var checks = []check{
	{"worktree", "a worktree with odd files was made", "no worktree could be made", (*scratch).makeWorktree, true},
	{"hook", "a hook becomes due, and not too soon", "hooks cannot tell the time", (*scratch).tryHook, false},
	{"process", "processes in the worktree are seen", "a worktree in use looks unused", (*scratch).seeProcesses, false},
	{"trim", "a trim took the dependencies alone", "the trim went wrong", (*scratch).trim, true},
	{"remove", "the worktree was archived and removed", "the removal went wrong", (*scratch).remove, true},
	{"restore", "it was restored with no difference", "the restore went wrong", (*scratch).restore, true},
}

// runIn returns an error if the disk filled up meanwhile, which says nothing about the program.
func (t *Test) runIn(ctx context.Context, title, dir string) error {
	s, err := newScratch(dir)
	if err != nil {
		return err
	}
	t.add("disk", setup.OK, "", title+" is "+s.describeDisk())
	for _, c := range checks {
		failpoint.Reached("self-test " + c.name)
		err := c.run(s, ctx)
		switch {
		case err == nil:
			t.add(c.name, setup.OK, "", c.claim)
		case isForWantOfRoom(err):
			return errNoRoom
		default:
			t.add(c.name, setup.Problem, t.fix(), c.denial+": "+s.public(err.Error()))
			if c.needed {
				return nil
			}
		}
	}
	return nil
}

func (t *Test) fix() string {
	if hidden, ok := errors.AsType[*fault.Error](inuse.Hidden(t.Dirs)); ok {
		return hidden.Hint
	}
	return "report this as a bug, with all the output of `" + text.Command("doctor", "--self-test") + "`"
}

// systemName leaves out the name of the host.
func systemName() string {
	var system unix.Utsname
	_ = unix.Uname(&system) // the release is then left blank
	return fmt.Sprintf("%s %s on %s", runtime.GOOS, unix.ByteSliceToString(system.Release[:]), runtime.GOARCH)
}

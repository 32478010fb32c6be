package reopen

import (
	"context"
	"errors"
	"os"
	"time"

	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
	"worktree-care/internal/inventory"
	"worktree-care/internal/inventory/search"
	"worktree-care/internal/proc"
	"worktree-care/internal/text"
)

// makeReady ends the start of a session in the worktree at path: it runs postRestore, and tells what was
// restored and what is still missing. Restored may be nil. A failed command does not keep the user out.
func (s *Service) makeReady(ctx context.Context, path string, restored *Restored) error {
	problem := s.runPostRestore(ctx, path, restored.isWorktree(), (*postRestore).inForeground)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if restored != nil {
		restored.Missing = missingIn(path, restored.NoRoom...)
		s.observer.Reopened(*restored)
	} else if awaitsPostRestore(path) {
		s.observer.Lacking(missingIn(path))
	}
	s.run.Warn(restored.lackOfRoom())
	s.run.Warn(problem)
	return nil
}

// followUps are the worktrees that a hook has no time to make ready, each with whether the hook restored it.
type followUps map[string]bool

// followUpWait has the times until which a hook waits for a follow-up.
type followUpWait struct {
	forAll          time.Time
	forDependencies time.Time // counts only if it is the later one
}

// followUp starts a process for each worktree that needs one, and waits for them while there is time.
func (s *Service) followUp(ctx context.Context, agent string, later followUps, wait followUpWait) error {
	var problems []error
	running := map[string]<-chan struct{}{}
	for path, restored := range later {
		if !needsFollowUp(context.WithoutCancel(ctx), path, restored) {
			continue
		}
		ended, err := startFollowUp(agent, path, restored)
		if err != nil {
			s.logFailedStart(context.WithoutCancel(ctx), inuse.Lease{Dir: text.Raw(path)}, err)
			problems = append(problems, err)
			continue
		}
		running[path] = ended
	}
	for path, ended := range running {
		wait.await(ctx, path, ended)
	}
	return errors.Join(problems...)
}

func (wait followUpWait) await(ctx context.Context, path string, ended <-chan struct{}) {
	admin, _ := git.DirOf(path) // needsFollowUp has read it
	w := git.Worktree{Path: path, Admin: admin}
	for time.Now().Before(wait.forAll) || (time.Now().Before(wait.forDependencies) && lacksStoredFolders(w)) {
		select {
		case <-ended:
			return
		case <-ctx.Done():
			return
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// needsFollowUp says yes in doubt, since that process logs what is wrong.
func needsFollowUp(ctx context.Context, path string, restored bool) bool {
	admin, _ := git.DirOf(path) // "" if it is no linked worktree
	if admin == "" {
		return false
	}
	w := git.Worktree{Path: path, Admin: admin}
	if lacksStoredFolders(w) {
		return true
	}
	if repo, err := inventory.Open(ctx, search.GitDirAt(path)); err == nil && warmsUnasked(ctx, repo, w) {
		return true
	}
	due, err := duePostRestore(ctx, path, restored)
	return due != nil || err != nil
}

// The names by which a hook calls this program for a follow-up.
const (
	HookAfterStart   = "after-start"
	HookAfterRestore = "after-restore"
)

func startFollowUp(agent, path string, restored bool) (ended <-chan struct{}, err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	name := HookAfterStart
	if restored {
		name = HookAfterRestore
	}
	return proc.StartDetached(self, "hook", name, agent, path)
}

// FollowUpRequest names a worktree in which an agent's session has started.
type FollowUpRequest struct {
	Agent, Path string
	Restored    bool // by the hook
}

// FollowUp is the part of a session's start that may outlast its hook. Nobody sees its output, so it logs a failure.
func (s *Service) FollowUp(ctx context.Context, request FollowUpRequest) error {
	proc.Detach()
	s.run.Log.Trigger = request.Agent
	untrimmed, err := s.untrimAround(ctx, request.Path)
	if err == nil {
		s.WarmIfWanted(ctx, request.Path, nil)
		err = s.runPostRestore(ctx, request.Path, request.Restored || untrimmed != nil, (*postRestore).unwatched)
	}
	s.logFailedStart(ctx, inuse.Lease{Dir: text.Raw(request.Path)}, untrimmed.lackOfRoom())
	s.logFailedStart(ctx, inuse.Lease{Dir: text.Raw(request.Path)}, err)
	return err
}

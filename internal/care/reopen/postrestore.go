package reopen

import (
	"context"
	"os"
	"slices"

	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/inventory/search"
	"worktree-care/internal/proc"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
	"worktree-care/internal/trimnote"
)

const postRestoreKey = "worktreeCare.postRestore"

// insidePostRestore is set to the worktree's path for that command, which may call this program again.
const insidePostRestore = "WORKTREE_CARE_RESTORED"

// postRestore is the command that is due in one worktree.
type postRestore struct {
	worktree inventory.Worktree
	script   string
	env      []string
}

// awaitsPostRestore reports whether the worktree lacks something for which that command has not succeeded yet.
func awaitsPostRestore(path string) bool {
	return slices.ContainsFunc(lackingIn(path), func(f trimnote.Folder) bool { return !f.PostRestoreDone })
}

// duePostRestore returns nil if no command is due in the worktree at path. It goes by the repository's config,
// since the worktree's own may have come out of an archive.
func duePostRestore(ctx context.Context, path string, restored bool) (*postRestore, error) {
	admin, _ := git.DirOf(path) // "" if it is no linked worktree
	if admin == "" || os.Getenv(insidePostRestore) == path || (!restored && !awaitsPostRestore(path)) {
		return nil, nil
	}
	repo, err := inventory.Open(ctx, search.GitDirAt(path))
	if err != nil {
		return nil, err
	}
	w := git.Worktree{Path: path, Admin: admin}
	if repo.Settings.PostRestore == "" || repo.CheckLinks(w) != nil {
		return nil, nil
	}
	due := &postRestore{script: repo.Settings.PostRestore}
	due.worktree = inventory.Worktree{Worktree: w, Repo: repo, Head: git.Head{Branch: repo.BranchOf(ctx, w)}}
	due.env = append(due.worktree.Environ(), insidePostRestore+"="+path)
	return due, nil
}

// inForeground leaves our input to the user's command, which may come next.
func (p *postRestore) inForeground(context.Context) error {
	return RunConfigured(postRestoreKey, "exec </dev/null\n"+p.script, p.worktree.Path, p.env)
}

// unwatched bounds the time, and keeps the end of the output for the error.
func (p *postRestore) unwatched(ctx context.Context) error {
	job := proc.Job{
		Name:    postRestoreKey,
		Args:    proc.Shell(p.script),
		Dir:     p.worktree.Path,
		Env:     p.env,
		Timeout: reclaim.CommandTimeout,
	}
	return job.Run(ctx)
}

// runPostRestore runs that command after a restore, or if the worktree at path awaits it.
func (s *Service) runPostRestore(
	ctx context.Context, path string, restored bool, run func(*postRestore, context.Context) error,
) error {
	due, err := duePostRestore(ctx, path, restored)
	if due == nil {
		return err
	}
	lock, err := s.run.Dirs.Lock(ctx, "post-restore-"+state.Key(path))
	if err != nil {
		return err
	}
	defer lock.Release()
	if !restored && !awaitsPostRestore(path) { // whoever had the lock before us ran it
		return nil
	}
	if err := run(due, ctx); err != nil {
		return fault.Failed("post-restore", "%s is there, but may not be ready: %w", text.Tilde(path), err).
			Next("mend the cause, and run it again: %s", text.CommandIn(path, due.script))
	}
	return s.run.Engine.MarkPostRestoreDone(ctx, due.worktree.Worktree)
}

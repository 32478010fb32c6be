package managed

import (
	"cmp"
	"context"
	"strings"

	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/setup"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// warnOfStart says where a worktree that was just made may not start from what the user meant.
// It goes by the last fetch.
func (s *Service) warnOfStart(ctx context.Context, from origin, wanted task.Request, record task.Record) {
	refs, err := from.repo.Refs(ctx, git.BranchPrefix, git.RemotePrefix)
	if err != nil {
		s.run.Warn(err)
		return
	}
	base := cmp.Or(wanted.Checkout.Branch, strings.TrimPrefix(wanted.Base, git.BranchPrefix), "HEAD")
	if base == "HEAD" || base == "@" {
		base = from.repo.BranchOf(ctx, git.Worktree{Admin: from.git.GitDir})
	}
	if refs[git.BranchPrefix+base].Commit == record.Base {
		s.run.Warn(behindUpstream(ctx, from, refs, base, record))
	}
	if wanted.Checkout.Branch != "" {
		s.run.Warn(s.archivedWorkOf(ctx, string(record.Path)))
		return
	}
	for _, remote := range from.repo.RemoteBranches(refs) {
		meant := wanted.Base != "" && remote.Commit == record.Base
		if remote.Branch == string(record.Branch) && !meant {
			s.run.Warn(sameNameOnRemote(remote, record))
		}
	}
}

// behindUpstream returns nil if the branch has all that its upstream has.
func behindUpstream(ctx context.Context, from origin, refs git.Refs, branch string, record task.Record) error {
	upstream, err := from.repo.Upstream(ctx, branch)
	tip := refs[upstream].Commit
	if err != nil || tip == "" {
		return err
	}
	lacking, err := from.repo.CommitIDs(ctx, git.Range{From: []git.OID{tip}, Not: []git.OID{record.Base}})
	if err != nil || len(lacking) == 0 {
		return err
	}
	name := strings.TrimPrefix(strings.TrimPrefix(upstream, git.RemotePrefix), git.BranchPrefix)
	warning := fault.Failed("behind", "%s is %s behind %s, and so is the new worktree",
		branch, text.Count(len(lacking), "commit"), name)
	if record.Mode == task.ReadOnly {
		return warning.Next("for the newer state: %s", text.Command("new", "--mode", "read-only", "--base", name))
	}
	return warning.Next("to catch up: %s", text.ShellJoin("git", "-C", string(record.Path), "merge", name))
}

func sameNameOnRemote(remote git.RemoteBranch, record task.Record) error {
	const message = "%s exists, and %s is a new branch that does not follow it; that takes `new --checkout`"
	goOn := text.ShellJoin("git", "-C", string(record.Path), "switch", "-C", remote.Branch, "--track", remote.Name())
	return fault.Failed("on-remote", message, remote.Name(), remote.Branch).
		Next("to go on from it instead, before you commit there: %s", goOn)
}

// archivedWorkOf returns nil unless an earlier worktree on the same branch left local work in an archive.
func (s *Service) archivedWorkOf(ctx context.Context, path string) error {
	a := s.archives.NewestArchiveOfBranch(ctx, path)
	if a == nil || a.Work != policy.Local {
		return nil
	}
	return fault.Failed("archived-work", "%s has archived work (%s)", a.Branch, a.Summary).
		Next("to get it back: %s", reclaim.RestoreBeside(a, path))
}

// skippedHook returns nil unless `git worktree add` would have run a hook of the user's.
func skippedHook(repo *inventory.Repository, record task.Record) error {
	path := string(record.Path)
	if !setup.HasUsersHook(repo.Repo, path, "post-checkout") {
		return nil
	}
	none := strings.Repeat("0", len(record.Base))
	run := text.ShellJoin("git", "-C", path, "hook", "run", "post-checkout", "--", none, string(record.Base), "1")
	return fault.Failed("hook-skipped", "the post-checkout hook did not run, since `new` runs no hook").
		Next("if it sets worktrees up, name it in worktreeCare.postCreate, or run it now: %s", run)
}

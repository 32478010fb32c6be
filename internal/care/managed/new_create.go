package managed

import (
	"context"
	"fmt"
	"strings"

	"worktree-care/internal/care/reopen"
	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
	"worktree-care/internal/inventory"
	"worktree-care/internal/lookup"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/setup"
	"worktree-care/internal/state"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// createOrAttach makes the worktree of a new record ready, or takes on the existing one.
func (s *Service) createOrAttach(
	ctx context.Context, from origin, record task.Record, wanted task.Request, warm func() *reopen.Warmed,
) error {
	if !record.Owned {
		return attach(from.repo, record, wanted.Existing)
	}
	creation := reclaim.Creation{Repo: from.repo, From: from.git, Record: record, IsNew: true}
	creation.Upstream = wanted.Checkout.Upstream
	w, err := s.run.Engine.Create(ctx, creation)
	if err != nil {
		return err
	}
	s.warnOfStart(ctx, from, wanted, record)
	if err := s.prepare(ctx, from, record, w, warm); err != nil {
		s.afterCommand(context.WithoutCancel(ctx), from.repo, record, true)
		name := s.finder.NameOf(ctx, false, w.Path, wanted.Name, string(record.Branch))
		return fault.Failed("post-create", "%s was made, but is not ready: %w", text.Tilde(w.Path), err).
			Next("mend it there, or remove it: %s", text.Command("remove", "--force", name))
	}
	return nil
}

func attach(repo *inventory.Repository, record task.Record, existing git.Worktree) error {
	if err := task.StoreOf(repo).Put(record); err != nil {
		return err
	}
	if record.Mode == task.Shared {
		return nil
	}
	return task.WriteRecordID(existing, record.ID)
}

// prepare copies the files that .worktreeinclude names and the hooks, warms the worktree, and runs
// worktreeCare.postCreate.
func (s *Service) prepare(
	ctx context.Context, from origin, record task.Record, w git.Worktree, warm func() *reopen.Warmed,
) error {
	sources, err := task.Sources(ctx, from.repo, from.git)
	if err != nil {
		return err
	}
	leftOut, err := task.CopyIncluded(ctx, from.repo, sources, w.Path)
	for _, note := range leftOut {
		s.run.Observer.Note(note)
	}
	if err != nil {
		return err
	}
	s.run.Warn(task.CopyHooks(ctx, from.repo, sources, w.Path))
	warm()
	script := from.repo.Settings.PostCreate
	if script == "" {
		s.run.Warn(skippedHook(from.repo, record))
		return nil
	}
	made := inventory.Worktree{Worktree: w, Repo: from.repo, Head: git.Head{Branch: string(record.Branch)}}
	return reopen.RunConfigured("worktreeCare.postCreate", script, w.Path,
		append(made.Environ(), "WORKTREE_CARE_ID="+record.ID))
}

// runTask runs the command of `new`, and ends the processes that it leaves behind.
func (s *Service) runTask(
	ctx context.Context, repo *inventory.Repository, record task.Record, lease inuse.Lease, command reopen.Command,
) reopen.CommandResult {
	foreground := command.In(string(record.Path), reopen.ManagedEnv(record, lease)...)
	foreground.Spared = s.nameSpared
	result := reopen.Run(foreground)

	ctx = context.WithoutCancel(ctx)
	s.afterCommand(ctx, repo, record, *result.ExitCode != 0)
	s.warnOfWrites(ctx, repo, record)
	// As at any session's close. It also makes up for a pass that was stopped before it could detach.
	s.run.Warn(setup.AskForPass(ctx, s.run.Dirs, "new"))
	return result
}

// nameSpared passes over our own work, such as a pass that the command's hooks started. The system cuts names short.
func (s *Service) nameSpared(pid int, name string) {
	const shortName = 15
	if !strings.HasPrefix(name, state.Program[:shortName]) {
		s.run.Observer.Note(fmt.Sprintf("%s has a session of its own, and goes on running; to stop it: kill %d", name, pid))
	}
}

// afterCommand marks the task failed if its command did. The record of a shared checkout with no task has served its
// turn.
func (s *Service) afterCommand(ctx context.Context, repo *inventory.Repository, record task.Record, failed bool) {
	records := task.StoreOf(repo)
	switch {
	case record.Mode == task.Shared && !record.HasTask():
		s.run.Warn(records.Delete(record.ID))
	case failed && record.HasTask() && records.Get(record.ID) != nil:
		s.run.Warn(s.run.UpdateRecord(ctx, repo, record.ID, func(r *task.Record) {
			if r.TaskState != policy.TaskCancelled {
				r.SetTaskState(policy.TaskFailed, false)
			}
		}))
	}
}

// warnOfWrites is for a read-only worktree.
func (s *Service) warnOfWrites(ctx context.Context, repo *inventory.Repository, record task.Record) {
	admin, err := git.DirOf(string(record.Path))
	if err != nil || record.Mode != task.ReadOnly {
		return
	}
	w := git.Worktree{Path: string(record.Path), Admin: admin}
	found, err := s.planner.SurveyTargets(ctx, policy.ByHand, lookup.Target{Repo: repo, Worktree: w})
	if err != nil {
		return
	}
	if a := found.Linked[0]; a.Record != nil && a.Record.Trouble != "" {
		s.run.Warn(fault.Failed("read-only", "%s: %s", record.ID, a.Record.Trouble).
			Naming(a.Worktree.LocalPaths).Next("none of that can be integrated"))
	}
}

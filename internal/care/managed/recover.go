package managed

import (
	"cmp"
	"context"

	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/lookup"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// RecoverResponse says whether there was anything to rebuild.
type RecoverResponse struct {
	Branch  *text.Raw `json:"branch"`
	ID      string    `json:"id"`
	Path    text.Raw  `json:"path"`
	Rebuilt bool      `json:"rebuilt"`

	// RestoreMore is the command for an archive that holds more of the worktree, if there is one.
	RestoreMore string `json:"-"`
}

// Recover rebuilds the lost checkout of a managed worktree.
func (s *Service) Recover(ctx context.Context, request lookup.Named) (*RecoverResponse, error) {
	if err := s.run.BeginActing(ctx); err != nil {
		return nil, err
	}
	m, err := s.findManaged(ctx, request, "recover")
	if err != nil {
		return nil, err
	}
	response := &RecoverResponse{Branch: text.OrNil(string(m.record.Branch)), ID: m.record.ID, Path: text.Raw(m.path)}
	if !m.record.Inconsistent() {
		return response, nil
	}
	if err := m.checkRebuildable(ctx); err != nil {
		return nil, err
	}
	if m.linked != nil {
		err = s.run.Engine.RebuildFromIndex(ctx, m.linked.Worktree)
	} else {
		_, err = s.run.Engine.Create(ctx, reclaim.Creation{Repo: m.repo, From: m.repo.Client, Record: m.record.Record})
	}
	if err != nil {
		return nil, err
	}
	response.Rebuilt = true
	if found, _ := s.archives.ListNear(ctx, ".", m.repo.Settings).Find(m.record.ID, ""); found != nil && found.IsOnlyCopy {
		response.RestoreMore = reclaim.RestoreBeside(found, m.path)
	}
	return response, nil
}

// checkRebuildable needs a path that is ours and a branch that still exists.
func (m managed) checkRebuildable(ctx context.Context) error {
	record := m.record
	start := string(record.Base)
	if record.Branch != "" {
		start = git.BranchPrefix + string(record.Branch)
	}
	tip, err := m.repo.Resolve(ctx, start+"^{commit}")
	if err != nil {
		return err
	}
	const orForget = "; or forget it: %s"
	forget := text.Command("remove", "--force", record.ID)
	switch {
	case record.State != task.Missing:
		return record.Unusable()
	case !record.Owned:
		checkout := cmp.Or(string(record.Branch), string(record.Base))
		add := text.ShellJoin("git", "-C", m.repo.Path, "worktree", "add", "--force", m.path, checkout)
		return fault.Refused("not-owned", "%s was only attached, so its path is not ours to write", record.ID).
			Next("make it yourself: %s"+orForget, add, forget)
	case tip == "":
		branch := text.ShellJoin("git", "-C", m.repo.Path, "branch", string(record.Branch), "COMMIT")
		return fault.Refused("branch-gone", "the branch of %s is gone", record.ID).
			Next("make it again: %s"+orForget, branch, forget)
	}
	return nil
}

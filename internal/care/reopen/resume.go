package reopen

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"worktree-care/internal/archive"
	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/text"
	"worktree-care/internal/trimnote"
)

// resume brings back the worktree that a session was in last, and returns the session's lease on it, if any.
// Its agent names only the folder that it was launched in, and looks for that worktree once the hook has ended.
func (s *Service) resume(ctx context.Context, session inuse.Lease, later followUps) ([]inuse.Lease, error) {
	dir, from := s.lastWorktreeOf(ctx, session)
	if dir == "" {
		return nil, nil
	}
	session.Dir = dir
	if from != nil && wasMadeAnewSince(from) {
		s.logFailedStart(ctx, session, fmt.Errorf(
			"the worktree was made anew, and this gets the session's work back: %s", reclaim.RestoreBeside(from, string(dir))))
	}
	if err := s.startInHook(ctx, session, from, later); err != nil {
		s.logFailedStart(ctx, session, err)
		return nil, err
	}
	return []inuse.Lease{session}, nil
}

// wasMadeAnewSince reports whether another worktree has taken the path of an archive with local work.
// `claude --worktree NAME --resume ID` makes one before any hook runs.
func wasMadeAnewSince(a *archive.Archive) bool {
	admin, _ := git.DirOf(string(a.Path)) // "" if no worktree is there
	if admin == "" || a.Work != policy.Local || slices.Contains(trimnote.RestoredFrom(admin), a.ID) {
		return false
	}
	link, err := os.Stat(filepath.Join(admin, "commondir")) // git writes it once
	return err == nil && link.ModTime().After(a.Created)
}

// lastWorktreeOf asks the leases, which know the worktrees that are there, and the archives, which know the others.
// It returns "" if the session was in none, and an archive only if that has the last word.
func (s *Service) lastWorktreeOf(ctx context.Context, session inuse.Lease) (text.Raw, *archive.Archive) {
	near := string(session.Dir)
	headers := s.archives.Headers(ctx, near, nil, func(o archive.Header) bool {
		return slices.Contains(o.SessionIDs, string(session.ID))
	})
	remembering := archive.Catalog{Archives: s.archives.ReadWhole(ctx, near, nil, headers.Archives...)}
	from, when := remembering.LastOfSession(session.ID)

	lease, leased := s.run.Leases.LastInWorktree(session, reclaim.Vacant)
	switch {
	case leased && (from == nil || lease.LastEvent.After(when)):
		return lease.Dir, nil
	case from != nil:
		return from.Path, from
	}
	return "", nil
}

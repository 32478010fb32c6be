package care

import (
	"context"
	"path/filepath"
	"strings"
)

// hintName is what the commands that we suggest call a worktree that was just found: what the user typed,
// unless that only said "here".
func (s *Service) hintName(ctx context.Context, named Named, t target) string {
	if filepath.Clean(named.Worktree) != "." && !strings.HasPrefix(named.Worktree, "-") {
		return named.Worktree
	}
	return s.nameOf(ctx, named.All, t.path(), t.repo.BranchOf(ctx, t.worktree))
}

// nameOf returns the first that leads to the worktree at path and to no other: one of the names, that of its folder,
// or the path itself.
func (s *Service) nameOf(ctx context.Context, all bool, path string, names ...string) string {
	sc, err := s.openScope(ctx, all)
	if err != nil {
		return path
	}
	for _, name := range append(names, filepath.Base(path)) {
		if name == "" || strings.HasPrefix(name, "-") {
			continue
		}
		if t, err := s.find(ctx, sc, name); err == nil && t.path() == path {
			return name
		}
	}
	return path
}

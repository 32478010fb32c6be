package lookup

import (
	"context"
	"path/filepath"
	"strings"
)

// HintName is what the commands that we suggest call a worktree that was just found: what the user typed,
// unless that only said "here".
func (s *Finder) HintName(ctx context.Context, named Named, t Target) string {
	if filepath.Clean(named.Worktree) != "." && !strings.HasPrefix(named.Worktree, "-") {
		return named.Worktree
	}
	return s.NameOf(ctx, named.All, t.Path(), t.Repo.BranchOf(ctx, t.Worktree))
}

// NameOf returns the first that leads to the worktree at path and to no other: one of the names, that of its folder,
// or the path itself.
func (s *Finder) NameOf(ctx context.Context, all bool, path string, names ...string) string {
	sc, err := s.scopes.Open(ctx, all)
	if err != nil {
		return path
	}
	for _, name := range append(names, filepath.Base(path)) {
		if name == "" || strings.HasPrefix(name, "-") {
			continue
		}
		if t, err := s.Find(ctx, sc, name); err == nil && t.Path() == path {
			return name
		}
	}
	return path
}

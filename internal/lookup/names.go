package lookup

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"worktree-care/internal/archive"
	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/lists"
	"worktree-care/internal/pathname"
	"worktree-care/internal/scope"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// Target is what an argument names: a linked worktree, or a record that has none.
type Target struct {
	Repo     *inventory.Repository
	Worktree git.Worktree
	Lost     *task.Managed
}

// candidate is a target with the names that it goes by.
type candidate struct {
	Target
	path  string // "" if it does not go by its path
	names []string
}

// Find resolves a path, a branch, a managed id, or a folder name with as many of its parents as one likes.
func (s *Finder) Find(ctx context.Context, sc scope.Scope, name string) (Target, error) {
	sc, err := sc.WithRepositoryAt(ctx, pathname.Real(name))
	if err != nil {
		return Target{}, err
	}
	linked, lost := candidatesIn(ctx, sc.Groups)
	matches := matching(linked, name)
	if len(matches) == 0 {
		matches = matching(lost, name)
	}
	switch len(matches) {
	case 0:
		return Target{}, s.notFound(ctx, sc, name, slices.Concat(linked, lost))
	case 1:
		return matches[0].Target, nil
	}
	paths := lists.Map(matches, func(c candidate) string { return c.path })
	return Target{}, fault.Usage("ambiguous", "%q matches more than one worktree", name).
		Naming(paths).Next("name one by its full path")
}

func candidatesIn(ctx context.Context, groups []inventory.Group) (linked, lost []candidate) {
	for _, g := range groups {
		records, unmatched, _ := task.StoreOf(g.Repo).Match(g.Worktrees) // the survey reports what cannot be read
		for _, w := range g.Worktrees {
			names := append(g.Repo.Names(ctx, w), idsOf(records[w.Admin])...)
			linked = append(linked, candidate{Target{Repo: g.Repo, Worktree: w}, w.Path, names})
		}
		for _, record := range unmatched {
			c := candidate{Target: Target{Repo: g.Repo, Lost: record}}
			if record.State == task.Missing {
				c.names = append(c.names, string(record.Branch))
			}
			if record.Inconsistent() { // the path of one that shares a checkout is not its own
				c.path = PathOfRecord(record)
			}
			c.names = append(c.names, idsOf(record)...)
			lost = append(lost, c)
		}
	}
	return linked, lost
}

func idsOf(record *task.Managed) []string {
	if record == nil {
		return nil
	}
	return []string{record.ID, strings.ToUpper(record.ID)}
}

func matching(candidates []candidate, name string) []candidate {
	path := pathname.Real(name)
	bare := strings.TrimRight(name, "/")
	return lists.Filter(candidates, func(c candidate) bool {
		if c.path != "" && (pathname.Same(c.path, path) || strings.HasSuffix(c.path, "/"+bare)) {
			return true
		}
		return slices.Contains(c.names, bare)
	})
}

// notFound looks for what the user may have meant.
func (s *Finder) notFound(ctx context.Context, sc scope.Scope, name string, candidates []candidate) error {
	path := pathname.Real(name)
	for _, g := range sc.Groups {
		main := git.Worktree{Path: g.Repo.Path, Admin: g.Repo.GitDir}
		if pathname.Same(main.Path, path) || (!g.Repo.Bare() && slices.Contains(g.Repo.Names(ctx, main), name)) {
			return fault.Refused("main", "%s is the main worktree, which is never touched", text.Tilde(main.Path)).
				Next("name a linked worktree; `%s` shows them", text.Command("list"))
		}
	}
	err := fault.Usage(archive.NotFound, "no linked worktree matches %q", name)
	if stray, is := inventory.StrayAt(path); is && len(s.unlisted(ctx, sc, []inventory.Stray{stray})) > 0 {
		return err.Next("that is a stray, since %s; to archive and remove it: %s",
			stray.Detail(), text.Command("remove", "--force", path))
	}
	if found, _ := s.archives.List(ctx, sc).Find(name, sc.Current); found != nil {
		return err.Next("it was archived; bring it back with: %s", text.Command("restore", found.ID))
	}
	if top := git.CheckoutOf(path); fileio.Exists(path) && top != path {
		return err.Next("that is inside %s; name a linked worktree by its top folder", text.Tilde(top))
	}
	var names []string
	for _, c := range candidates {
		names = append(names, c.names...)
	}
	if near := text.Closest(name, names); near != "" && len(name) > 1 {
		return err.Next("did you mean %s?", text.ShellQuote(near))
	}
	return err.Next("see what there is: %s", text.Command("list", "--all"))
}

// FindOrHere is find for a name that may be a folder inside a worktree, or "" for the one that we are in.
func (s *Finder) FindOrHere(ctx context.Context, sc scope.Scope, name string) (Target, error) {
	found, err := s.Find(ctx, sc, cmp.Or(name, "."))
	dir := pathname.Real(name)
	for fault.Is(err, archive.NotFound) && fileio.Exists(dir) && dir != "/" {
		dir = filepath.Dir(dir)
		above, aboveErr := s.Find(ctx, sc, dir)
		if aboveErr == nil || (name == "" && !fault.Is(aboveErr, archive.NotFound)) {
			return above, aboveErr
		}
	}
	return found, err
}

// Named is part of the request of a command that is about one worktree.
type Named struct {
	Worktree string // "" for the one that we are in
	All      bool   // look in every known repository
}

// FindNamed opens the scope, and finds the worktree of a request.
func (s *Finder) FindNamed(ctx context.Context, named Named) (Target, error) {
	sc, err := s.scopes.Open(ctx, named.All)
	if err != nil {
		return Target{}, err
	}
	return s.FindOrHere(ctx, sc, named.Worktree)
}

// FindLinked refuses a record that has no linked worktree.
func (s *Finder) FindLinked(ctx context.Context, named Named) (Target, error) {
	t, err := s.FindNamed(ctx, named)
	switch {
	case err != nil || t.Lost == nil:
		return t, err
	case t.Lost.Inconsistent():
		return t, t.Lost.Unusable()
	}
	return t, fault.Refused("shared", "%s only shares the checkout %s", t.Lost.ID, text.Tilde(t.Path())).
		Next("use git itself there")
}

// Path is that of the worktree, or the one that the record names.
func (t Target) Path() string {
	if t.Lost != nil {
		return PathOfRecord(t.Lost)
	}
	return t.Worktree.Path
}

// PathOfRecord falls back on the file of a record that cannot be read.
func PathOfRecord(record *task.Managed) string { return cmp.Or(string(record.Path), record.File) }

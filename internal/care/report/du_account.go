package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/inventory/search"
	"worktree-care/internal/lists"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/scope"
	"worktree-care/internal/text"
)

// Account puts each byte in one place, with the way to free it. With the archives, its parts add up to all.
type Account struct {
	Ready     Ready     `json:"ready"`
	Held      []Blocked `json:"held"`
	Strays    []Stray   `json:"strays"`
	Clones    []Pile    `json:"clones"`
	Uncovered []Pile    `json:"uncovered"` // worktrees of repositories that are not known
	Caches    []Cache   `json:"caches"`
}

// Ready is what a pass would take now, before its archives.
type Ready struct {
	Bytes     int64      `json:"bytes"`
	Worktrees []text.Raw `json:"worktrees"`
	Command   text.Raw   `json:"command"`
}

// Stray is a folder that git no longer knows.
type Stray struct {
	Path   text.Raw             `json:"path"`
	Cause  inventory.StrayCause `json:"cause"`
	Detail text.Raw             `json:"detail"`
	Bytes  int64                `json:"bytes"`
	Remedy
}

// Pile is a folder that is only reported.
type Pile struct {
	Path    text.Raw `json:"path"`
	Bytes   int64    `json:"bytes"`
	Command text.Raw `json:"command"`
}

// Cache is the cache of a package manager.
type Cache struct {
	Tool string `json:"tool"`
	Name string `json:"name"`
	Pile
}

// accountant fills in an Account. A byte with several links goes to the first part that is measured.
type accountant struct {
	s       *Service
	counter inventory.Counter
	// folders are all that have a line of their own, and so are left out of any that they lie in.
	folders []string
}

func (s *Service) account(ctx context.Context, sc scope.Scope, assessed []reclaim.Assessment) Account {
	found := s.finder.FindCheckouts(ctx, sc)
	caches := inventory.PackageCaches(s.run.Dirs)
	c := accountant{s: s, counter: inventory.Counter{}, folders: s.archives.Roots(s.scopes.SettingsOf(ctx, sc)...)}
	for _, a := range assessed {
		c.folders = append(c.folders, a.Worktree.Path, a.Worktree.Admin)
	}
	uncovered := lists.Filter(found.Linked, func(path string) bool { return !slices.Contains(c.folders, path) })
	c.folders = slices.Concat(c.folders, uncovered,
		lists.Map(found.Strays, func(stray inventory.Stray) string { return stray.Path }),
		lists.Map(caches, func(cache inventory.PackageCache) string { return cache.Path }))

	account := Account{Clones: []Pile{}, Uncovered: []Pile{}}
	bytesLeft := func(a reclaim.Assessment) int64 { return c.bytesLeft(ctx, a, assessed) }
	account.Held = blockedOf(sc, assessed, found.Strays, bytesLeft)
	account.Ready = c.ready(sc, assessed)
	account.Strays = c.strays(ctx, found.Strays)
	if sc.All {
		account.Clones = c.piles(ctx, found.Clones, func(path string) string {
			return "git -C " + text.ShellPath(path) + " gc"
		})
		account.Uncovered = c.piles(ctx, uncovered, func(path string) string {
			return "git -C " + text.ShellPath(git.PathOf(search.GitDirAt(path))) + " worktree-care du"
		})
	}
	account.Caches = lists.Map(caches, func(cache inventory.PackageCache) Cache {
		return Cache{Tool: cache.Tool, Name: cache.Title, Pile: c.pile(ctx, cache.Path, cache.Command)}
	})
	slices.SortStableFunc(account.Caches, func(a, b Cache) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return account
}

// bytesLeft is what a pass would leave of a worktree.
func (c accountant) bytesLeft(ctx context.Context, a reclaim.Assessment, all []reclaim.Assessment) int64 {
	w := a.Worktree
	if !w.Has(policy.Broken) {
		return c.counter.Add(a.PartsLeft()...)
	}
	// The scan does not read it. A copy of a repository lists the original's worktrees, which are counted there.
	isOriginal := func(other reclaim.Assessment) bool {
		return other.Worktree.Path == w.Path && !other.Worktree.Has(policy.Broken)
	}
	if slices.ContainsFunc(all, isOriginal) {
		return 0
	}
	return c.measure(ctx, w.Path)
}

func (c accountant) ready(sc scope.Scope, assessed []reclaim.Assessment) Ready {
	ready := Ready{Worktrees: []text.Raw{}}
	for _, a := range assessed {
		if a.Verdict.Action != policy.Keep {
			ready.Bytes += c.counter.Add(a.PartsTaken()...)
			ready.Worktrees = append(ready.Worktrees, text.Raw(a.Worktree.Path))
		}
	}
	words := []string{"clean"}
	if sc.NeedsAllFlag() {
		words = append(words, "--all")
	}
	if c.s.run.Pressure != "" {
		words = append(words, "--pressure", string(c.s.run.Pressure))
	}
	ready.Command = text.Raw(text.Command(words...))
	return ready
}

func (c accountant) strays(ctx context.Context, found []inventory.Stray) []Stray {
	strays := []Stray{}
	for i, w := range (inventory.Scanner{Dirs: c.s.run.Dirs}).ScanStrays(ctx, found) {
		a := c.s.planner.Assess(ctx, w, nil, policy.Pass)
		var steps remedyWriter
		steps.add(a, a.Rules().ObstructionOf(w.Facts, a.Verdict), text.ShellPath(w.Path))
		detail := found[i].Detail()
		if guard, blocked := policy.Blocker(policy.Removing, policy.Forced, w.Facts); blocked {
			detail += "; " + guard.Detail
		}
		strays = append(strays, Stray{
			Path:   text.Raw(w.Path),
			Cause:  found[i].Cause,
			Detail: text.Raw(detail),
			Bytes:  c.counter.Add(w.Footprint.Parts()...),
			Remedy: steps.remedy(),
		})
	}
	slices.SortStableFunc(strays, func(a, b Stray) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return strays
}

// piles has the biggest first.
func (c accountant) piles(ctx context.Context, paths []string, commandFor func(path string) string) []Pile {
	piles := lists.Map(paths, func(path string) Pile { return c.pile(ctx, path, commandFor(path)) })
	slices.SortStableFunc(piles, func(a, b Pile) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return piles
}

func (c accountant) pile(ctx context.Context, path, command string) Pile {
	return Pile{Path: text.Raw(path), Bytes: c.measure(ctx, path), Command: text.Raw(command)}
}

func (c accountant) measure(ctx context.Context, path string) int64 {
	defer c.s.run.Observer.Busy("Measuring", path)()
	part, err := inventory.Measure(ctx, path, c.folders, c.s.run.Global(ctx).Settings.ProbeTimeout)
	if err != nil && ctx.Err() == nil {
		c.s.run.Warn(fmt.Errorf("not all of %s is counted: %w", text.Tilde(path), err))
	}
	return c.counter.Add(&part)
}

// accounted adds up all its parts.
func (a Account) accounted() int64 {
	total := a.Ready.Bytes
	for _, held := range a.Held {
		total += held.Bytes
	}
	for _, stray := range a.Strays {
		total += stray.Bytes
	}
	for _, pile := range slices.Concat(a.Clones, a.Uncovered) {
		total += pile.Bytes
	}
	for _, cache := range a.Caches {
		total += cache.Bytes
	}
	return total
}

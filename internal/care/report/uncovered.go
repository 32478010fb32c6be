package report

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"worktree-care/internal/agent"
	"worktree-care/internal/document"
	"worktree-care/internal/fileio"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/inventory/search"
	"worktree-care/internal/lists"
	"worktree-care/internal/pathname"
	"worktree-care/internal/plan"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/scope"
	"worktree-care/internal/text"
)

// How long `list` searches the home folder, and then reads what it found.
const (
	searchTime  = 2 * time.Second
	readingTime = 8 * time.Second
)

// Uncovered is the worktrees under the home folder that no command covers from outside their repository.
type Uncovered struct {
	Worktrees []document.Worktree `json:"worktrees"` // with the verdicts that they would get
	Unread    []text.Raw          `json:"unread"`    // those that there was no time to read
	Roots     []text.Raw          `json:"roots"`     // the values of worktreeCare.root that would cover them all
	Complete  bool                `json:"complete"`  // the search ended in time

	Bytes document.Bytes `json:"-"`
}

// findUncovered stores nothing of what it finds, so looking never widens what a pass covers.
func (s *Service) findUncovered(ctx context.Context, sc scope.Scope) *Uncovered {
	home := pathname.Real(s.run.Dirs.Home)
	defer s.run.Observer.Busy("Searching", home)()
	searching, cancel := context.WithTimeout(ctx, searchTime)
	defer cancel()
	sightings, complete := search.ByLevel(searching, append([]string{home}, agent.WorktreeFolders(s.run.Dirs)...))

	reading, cancel := context.WithTimeout(ctx, readingTime)
	defer cancel()
	groups := s.openUncovered(reading, sc, sightings)
	found := &Uncovered{Worktrees: []document.Worktree{}, Unread: []text.Raw{}, Roots: []text.Raw{}}
	found.Complete = complete && reading.Err() == nil
	for _, g := range groups {
		if root := text.Raw(rootFor(g.Repo, home, sightings)); !slices.Contains(found.Roots, root) {
			found.Roots = append(found.Roots, root)
		}
	}

	// In this mode no ticketCommand runs, which the user has not chosen to trust by entering the repository.
	assessed, late := s.planner.AssessAll(reading, groups, policy.ByHand, nil)
	var plans []reclaim.Assessment
	for _, a := range assessed {
		if late != nil && a.Worktree.Err != nil {
			found.Unread = append(found.Unread, text.Raw(a.Worktree.Path))
		} else {
			plans = append(plans, a.Under(policy.Pass, a.Pressure))
		}
	}
	plans = plan.FitBudgets(plans, groups, policy.Pass)
	reclaim.Weigh(plans)
	slices.SortFunc(plans, plan.BiggestGainFirst)
	names := scope.ShortNamesOf(groups)
	found.Worktrees = lists.Map(plans, func(a reclaim.Assessment) document.Worktree {
		return document.WorktreeOf(a, names)
	})
	found.Bytes = document.BytesOf(plans...)
	return found
}

// openUncovered opens the repositories that have linked worktrees and are out of the scope.
func (s *Service) openUncovered(ctx context.Context, sc scope.Scope, sightings []search.Sighting) []inventory.Group {
	var gitDirs []string
	for _, sighting := range sightings {
		isIt := func(g inventory.Group) bool { return pathname.Same(g.Repo.GitDir, sighting.GitDir) }
		if fileio.Exists(filepath.Join(sighting.GitDir, git.WorktreesName)) && !slices.ContainsFunc(sc.Groups, isIt) {
			gitDirs = append(gitDirs, sighting.GitDir)
		}
	}
	var opened scope.RepositorySet
	opened.Add(ctx, gitDirs)
	for _, problem := range opened.Problems {
		reported := slices.ContainsFunc(sc.Problems, func(other error) bool { return other.Error() == problem.Error() })
		if ctx.Err() == nil && !reported {
			s.run.Warn(problem)
		}
	}
	return lists.Filter(opened.Groups, func(g inventory.Group) bool { return len(g.Worktrees) > 0 })
}

// rootFor returns the folder at the top of the home that has the repository, such as ~/code. For one that was
// only found through a worktree, it is the repository itself.
func rootFor(repo *inventory.Repository, home string, sightings []search.Sighting) string {
	seenItself := slices.ContainsFunc(sightings, func(seen search.Sighting) bool { return seen.Dir == repo.Path })
	beneath, inHome := strings.CutPrefix(repo.Path, home+"/")
	if !seenItself || !inHome || strings.HasPrefix(beneath, ".") {
		return repo.Path
	}
	top, _, _ := strings.Cut(beneath, "/")
	return filepath.Join(home, top)
}

package plan

import (
	"slices"

	"worktree-care/internal/config"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/lists"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/scope"
	"worktree-care/internal/text"
)

// Overrun is a repository that a pass leaves over its budget.
type Overrun struct {
	Repository text.Raw `json:"repository"`
	Key        string   `json:"key"`
	Size       int64    `json:"size"`
	Worktrees  int      `json:"worktrees"`

	Limit string `json:"-"`
}

// budgetOf is the part of a repository's budget that work in that mode can help with.
func budgetOf(repo *inventory.Repository, mode policy.Mode) config.Budget {
	switch mode {
	case policy.Pass:
		return repo.Settings.Budget
	case policy.TrimOnly:
		return config.Budget{Size: repo.Settings.Budget.Size}
	default:
		return config.Budget{}
	}
}

// withBudgetSiblings completes each group that has a budget, where one worktree's verdict rests on all the others.
func withBudgetSiblings(groups []inventory.Group, mode policy.Mode) []inventory.Group {
	groups = slices.Clone(groups)
	for i, g := range groups {
		if len(g.Worktrees) == 0 || !budgetOf(g.Repo, mode).IsSet() {
			continue
		}
		all, _ := g.Repo.Worktrees() // without them it seems to fit, and so keeps more
		siblings := lists.Filter(all, func(w git.Worktree) bool { return !slices.Contains(g.Worktrees, w) })
		groups[i].Worktrees = slices.Concat(g.Worktrees, siblings)
	}
	return groups
}

// FitBudgets returns the same worktrees in any order, some with shorter waits.
func FitBudgets(assessed []reclaim.Assessment, groups []inventory.Group, mode policy.Mode) []reclaim.Assessment {
	var fitted []reclaim.Assessment
	for _, g := range groups {
		plans := plansOf(g.Repo, assessed)
		if budget := budgetOf(g.Repo, mode); budget.IsSet() {
			reclaim.Weigh(plans)
			reclaim.FitBudget(plans, budget)
		}
		fitted = append(fitted, plans...)
	}
	return fitted
}

func plansOf(repo *inventory.Repository, assessed []reclaim.Assessment) []reclaim.Assessment {
	return lists.Filter(assessed, func(a reclaim.Assessment) bool { return a.Worktree.Repo == repo })
}

// OverrunsAfter passes over a repository of which only some worktrees were assessed.
func OverrunsAfter(sc scope.Scope, assessed []reclaim.Assessment) []Overrun {
	overruns := []Overrun{}
	for _, g := range sc.Groups {
		plans := plansOf(g.Repo, assessed)
		if !g.Repo.Settings.Budget.IsSet() || len(plans) < len(g.Worktrees) {
			continue
		}
		use := reclaim.UseAfter(plans)
		if over := policy.OverrunOf(g.Repo.Settings.Budget, use); over.IsSet() {
			overruns = append(overruns, Overrun{
				Repository: text.Raw(g.Repo.Path),
				Key:        over.Key,
				Size:       use.Size,
				Worktrees:  use.Worktrees,
				Limit:      over.Limit,
			})
		}
	}
	return overruns
}

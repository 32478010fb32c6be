package setup

import (
	"context"
	"slices"
	"strings"

	"worktree-care/internal/config"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/text"
)

// keepable is what a value of worktreeCare.keep can name in one repository.
type keepable struct {
	values   []config.KeepValue
	branches []string
	paths    []string
}

func keepableIn(ctx context.Context, g inventory.Group) keepable {
	k := keepable{values: config.KeepValues(g.Repo.Config)}
	if len(k.values) == 0 {
		return k
	}
	refs, _ := g.Repo.Refs(ctx, git.BranchPrefix) // checkSettings reports what cannot be read
	for name := range refs {
		k.branches = append(k.branches, strings.TrimPrefix(name, git.BranchPrefix))
	}
	for _, w := range g.Worktrees {
		k.paths = append(k.paths, w.Path)
	}
	return k
}

// protects reports whether a glob of the value applies to this repository and matches something in it.
func (k keepable) protects(value config.KeepValue, glob config.Glob) bool {
	if !slices.ContainsFunc(k.values, func(own config.KeepValue) bool { return own.Setting == value.Setting }) {
		return false
	}
	settings := config.Settings{Keep: config.Globs{glob}}
	for _, branch := range k.branches {
		if _, kept := settings.Kept(branch, "/"); kept {
			return true
		}
	}
	return slices.ContainsFunc(k.paths, func(path string) bool {
		_, kept := settings.Kept("", path)
		return kept
	})
}

// checkKeep names what matches nothing. A global value may be meant for another repository, so all that are known count.
func (d *Doctor) checkKeep(ctx context.Context, groups []inventory.Group) {
	var all []keepable
	for _, g := range slices.Concat(groups, d.Covered) {
		all = append(all, keepableIn(ctx, g))
	}
	matches := func(value config.KeepValue, glob config.Glob) bool {
		return slices.ContainsFunc(all, func(k keepable) bool { return k.protects(value, glob) })
	}
	for _, k := range all[:len(groups)] {
		for _, value := range k.values {
			if matches(value, value.Whole) {
				continue
			}
			fix := "correct it, unless it is for a worktree to come"
			if value.InFile() {
				fix += ": git config --file " + text.ShellQuote(value.Origin) + " --edit"
			}
			if len(value.Items) == 0 {
				d.found("config", Advice, fix, "worktreeCare.keep %q matches no worktree or branch", value.Value)
			}
			for _, item := range value.Items {
				if !matches(value, item) {
					d.found("config", Advice, fix, "%q in worktreeCare.keep %q matches no worktree or branch", item, value.Value)
				}
			}
		}
	}
}

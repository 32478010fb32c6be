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

// keepScope is one repository's values of worktreeCare.keep, and all that they could match there.
type keepScope struct {
	values   []config.KeepValue
	branches []string
	paths    []string
}

func keepScopeOf(ctx context.Context, group inventory.Group) keepScope {
	scope := keepScope{values: config.KeepValues(group.Repo.Config)}
	if len(scope.values) == 0 {
		return scope
	}
	refs, _ := group.Repo.Refs(ctx, git.BranchPrefix) // checkSettings reports what cannot be read
	for name := range refs {
		scope.branches = append(scope.branches, strings.TrimPrefix(name, git.BranchPrefix))
	}
	for _, worktree := range group.Worktrees {
		scope.paths = append(scope.paths, worktree.Path)
	}
	return scope
}

func (s keepScope) hasValue(value config.KeepValue) bool {
	return slices.ContainsFunc(s.values, func(own config.KeepValue) bool { return own.Setting == value.Setting })
}

func (s keepScope) hasMatch(glob config.Glob) bool {
	settings := config.Settings{Keep: config.Globs{glob}}
	for _, branch := range s.branches {
		if _, kept := settings.Kept(branch, "/"); kept {
			return true
		}
	}
	for _, path := range s.paths {
		if _, kept := settings.Kept("", path); kept {
			return true
		}
	}
	return false
}

// matchesAnywhere reports whether a glob from the value matches something in a repository that has the value.
func matchesAnywhere(scopes []keepScope, value config.KeepValue, glob config.Glob) bool {
	for _, scope := range scopes {
		if scope.hasValue(value) && scope.hasMatch(glob) {
			return true
		}
	}
	return false
}

// checkKeep reports the values of worktreeCare.keep that match nothing.
func (d *Doctor) checkKeep(ctx context.Context, groups []inventory.Group) {
	var scopes []keepScope
	var values []config.KeepValue
	for _, group := range groups {
		scope := keepScopeOf(ctx, group)
		scopes = append(scopes, scope)
		values = append(values, scope.values...)
	}
	// A global value may be meant for another repository than those being checked.
	for _, group := range d.Covered {
		scopes = append(scopes, keepScopeOf(ctx, group))
	}
	for _, value := range values {
		d.checkKeepValue(scopes, value)
	}
}

func (d *Doctor) checkKeepValue(scopes []keepScope, value config.KeepValue) {
	if matchesAnywhere(scopes, value, value.Whole) {
		return
	}
	fix := "correct it, unless it is for a worktree to come"
	if value.InFile() {
		fix += ": git config --file " + text.ShellQuote(value.Origin) + " --edit"
	}
	if len(value.Items) == 0 {
		d.report("config", Advice, fix, "worktreeCare.keep %q matches no worktree or branch", value.Value)
	}
	for _, item := range value.Items {
		if !matchesAnywhere(scopes, value, item) {
			const format = "%q in worktreeCare.keep %q matches no worktree or branch"
			d.report("config", Advice, fix, format, item, value.Value)
		}
	}
}

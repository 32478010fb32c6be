// Package merged finds whether the work of a commit is in a base branch: by a merge, a rebase or a squash.
package merged

import (
	"context"
	"maps"
	"slices"
	"strings"

	"worktree-care/internal/config"
	"worktree-care/internal/git"
)

// Comparer compares commits with the bases of one repository.
type Comparer struct {
	*git.Repo
	MoreBases config.Globs // worktreeCare.base
}

// Base is a branch that work is finished into.
type Base struct {
	Name   string // such as "main" or "origin/main"
	Commit git.OID
	Remote bool
}

// Branches is the branches of a repository at one moment.
type Branches struct {
	Refs  git.Refs
	Bases []Base // local ones first, but develop and trunk last
}

// ReadBranches reads the branches, and picks out the bases.
func (r Comparer) ReadBranches(ctx context.Context) (Branches, error) {
	refs, err := r.Refs(ctx, git.BranchPrefix, git.RemotePrefix)
	if err != nil {
		return Branches{}, err
	}
	remotes := r.Config.Subsections("remote")
	usual := []string{"main", "master"}
	defaults := map[string]bool{} // each remote's default branch, and the local one of that name
	for name, ref := range refs {
		if strings.HasPrefix(name, git.RemotePrefix) && strings.HasSuffix(name, "/HEAD") && ref.Target != "" {
			defaults[ref.Target] = true
			defaults[git.BranchPrefix+BranchOf(ref.Target, remotes)] = true
		}
	}
	if r.Bare() {
		head, err := r.Head(ctx, refs)
		if err != nil {
			return Branches{}, err
		}
		usual = append(usual, head.Branch)
	}
	shared := sharedBases(refs, remotes)
	b := Branches{Refs: refs}
	var lesser []Base // they go last, since the first base is where work goes by default
	for _, name := range slices.Sorted(maps.Keys(refs)) {
		short, remote := strings.CutPrefix(strings.TrimPrefix(name, git.BranchPrefix), git.RemotePrefix)
		branch := BranchOf(name, remotes)
		isBase := defaults[name] || slices.Contains(usual, branch) || r.MoreBases.Match(name, short, branch)
		base := Base{Name: short, Commit: refs[name].Commit, Remote: remote}
		switch {
		case isBase && branch != "HEAD":
			b.Bases = append(b.Bases, base)
		case shared[branch]:
			lesser = append(lesser, base)
		}
	}
	b.Bases = append(b.Bases, lesser...)
	return b, nil
}

// sharedBases returns those of develop and trunk that a remote has. One that is only local may be anybody's topic.
func sharedBases(refs git.Refs, remotes []string) map[string]bool {
	shared := map[string]bool{}
	for name := range refs {
		branch := BranchOf(name, remotes)
		if strings.HasPrefix(name, git.RemotePrefix) && (branch == "develop" || branch == "trunk") {
			shared[branch] = true
		}
	}
	return shared
}

// BranchOf gives "topic" for refs/heads/topic and for refs/remotes/origin/topic.
func BranchOf(ref string, remotes []string) string {
	rest, ok := strings.CutPrefix(ref, git.RemotePrefix)
	if !ok {
		return strings.TrimPrefix(ref, git.BranchPrefix)
	}
	for _, remote := range remotes { // whose name may hold a slash
		if branch, ok := strings.CutPrefix(rest, remote+"/"); ok {
			return branch
		}
	}
	_, branch, _ := strings.Cut(rest, "/")
	return branch
}

// IsBase reports whether a local branch is a base.
func (b Branches) IsBase(branch string) bool {
	return slices.ContainsFunc(b.Bases, func(base Base) bool { return !base.Remote && base.Name == branch })
}

// Tips returns the commits of the bases that pass the test.
func (b Branches) Tips(wanted func(Base) bool) (tips []git.OID) {
	for _, base := range b.Bases {
		if wanted(base) && !slices.Contains(tips, base.Commit) {
			tips = append(tips, base.Commit)
		}
	}
	return tips
}

// AnyBase is the test that every base passes.
func AnyBase(Base) bool { return true }

// nameOf names the first base at that commit.
func (b Branches) nameOf(tip git.OID) string {
	return b.Bases[slices.IndexFunc(b.Bases, func(base Base) bool { return base.Commit == tip })].Name
}

// RemoteTipsOfOthers returns the remote branches but those that are named like a local branch at head.
func (b Branches) RemoteTipsOfOthers(head git.OID) []git.OID {
	var own []string
	for name, ref := range b.Refs {
		if branch, local := strings.CutPrefix(name, git.BranchPrefix); local && ref.Commit == head {
			own = append(own, branch)
		}
	}
	var tips []git.OID
	for name, ref := range b.Refs {
		short, remote := strings.CutPrefix(name, git.RemotePrefix)
		_, branch, _ := strings.Cut(short, "/")
		if remote && !slices.Contains(own, branch) {
			tips = append(tips, ref.Commit)
		}
	}
	return tips
}

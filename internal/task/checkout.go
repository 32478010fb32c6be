package task

import (
	"context"
	"slices"
	"strings"

	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/text"
)

// Checkout is a branch that exists, here or on a remote.
type Checkout struct {
	Branch string
	Tip    git.OID
	// Upstream is the full name of the remote's branch, if there is no local one yet.
	Upstream string
}

// FindCheckout takes a local branch first, then REMOTE/BRANCH, and then the branch of that name on any one remote.
func FindCheckout(ctx context.Context, repo *inventory.Repository, typed string) (Checkout, error) {
	refs, err := repo.Refs(ctx, git.BranchPrefix, git.RemotePrefix)
	if err != nil {
		return Checkout{}, err
	}
	name := strings.TrimPrefix(strings.TrimRight(strings.TrimSpace(typed), "/"), git.BranchPrefix)
	if local, found := refs[git.BranchPrefix+name]; found {
		return Checkout{Branch: name, Tip: local.Commit}, nil
	}
	remotes := repo.RemoteBranches(refs)
	matches := matchingRemotes(remotes, name, repo.Config.String("checkout.defaultRemote", ""))
	switch len(matches) {
	case 0:
		return Checkout{}, noSuchBranch(name, refs, remotes)
	case 1:
		return checkoutOfRemote(ctx, repo, refs, matches[0])
	}
	var names []string
	for _, b := range matches {
		names = append(names, b.Name())
	}
	return Checkout{}, fault.Usage("ambiguous", "more than one remote has a branch %q", name).
		Naming(names).Next("name the remote too: %s", text.Command("new", "--checkout", names[0]))
}

func matchingRemotes(remotes []git.RemoteBranch, name, defaultRemote string) (matches []git.RemoteBranch) {
	for _, b := range remotes {
		if slices.Contains([]string{b.Name(), "remotes/" + b.Name(), b.Ref()}, name) {
			return []git.RemoteBranch{b}
		}
		if b.Branch == name {
			matches = append(matches, b)
		}
	}
	if i := slices.IndexFunc(matches, func(b git.RemoteBranch) bool { return b.Remote == defaultRemote }); i >= 0 {
		return matches[i : i+1]
	}
	return matches
}

// checkoutOfRemote takes a local branch of the same name only if that stands for the remote's.
func checkoutOfRemote(
	ctx context.Context, repo *inventory.Repository, refs git.Refs, remote git.RemoteBranch,
) (Checkout, error) {
	local, found := refs[git.BranchPrefix+remote.Branch]
	if !found {
		return Checkout{Branch: remote.Branch, Tip: remote.Commit, Upstream: remote.Ref()}, nil
	}
	upstream, err := repo.Upstream(ctx, remote.Branch)
	if err != nil {
		return Checkout{}, err
	}
	if upstream != remote.Ref() && local.Commit != remote.Commit {
		const message = "there is already a branch %s, which does not follow %s"
		other := text.Command("new", remote.Remote+"-"+remote.Branch, "--base", remote.Name())
		return Checkout{}, fault.Refused("branch-exists", message, remote.Branch, remote.Name()).
			Next("start a branch of another name from it: %s", other)
	}
	return Checkout{Branch: remote.Branch, Tip: local.Commit}, nil
}

func noSuchBranch(name string, refs git.Refs, remotes []git.RemoteBranch) error {
	err := fault.Usage("no-branch", "there is no branch %.80q, here or fetched from a remote", name)
	var names []string
	for ref := range refs {
		if branch, isLocal := strings.CutPrefix(ref, git.BranchPrefix); isLocal {
			names = append(names, branch)
		}
	}
	for _, b := range remotes {
		names = append(names, b.Branch, b.Name())
	}
	slices.Sort(names)
	if near := text.Closest(name[:min(len(name), maxName)], names); near != "" {
		return err.Next("did you mean %s? If not, run `git fetch` first", text.ShellQuote(near))
	}
	return err.Next("run `git fetch` first; to make a new branch, leave out --checkout")
}

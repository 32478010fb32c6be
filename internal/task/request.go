package task

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/inventory/search"
	"worktree-care/internal/pathname"
	"worktree-care/internal/policy"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// Limits on what is typed.
const (
	maxName  = 200
	maxLabel = 1024
)

// Request is what `new` is asked for.
type Request struct {
	Name         string
	Base, Target string
	Checkout     Checkout // zero for a new branch
	Mode         Mode
	Labels
	Roots []string // NAME=PATH
	// Existing is the checkout to attach or to share. Its Path is "" for a worktree of our own.
	Existing git.Worktree
}

// Record checks the request, and fills in what it leaves open from the checkout that we are in.
func (q Request) Record(
	ctx context.Context, dirs state.Dirs, repo *inventory.Repository, here git.Client,
) (r Record, err error) {
	r = Record{
		ID:      NewID(),
		Created: time.Now().UTC(),
		Mode:    cmp.Or(q.Mode, Isolated),
		Owned:   q.Existing.Path == "",
		Labels:  q.Labels,
		State:   Active,
	}
	if q.HasTask() {
		r.TaskState = policy.TaskOpen
	}
	if err := q.checkText(ctx); err != nil {
		return r, err
	}
	if r.Roots, err = parseRoots(q.Roots); err != nil {
		return r, err
	}
	if r.Base, err = q.resolveBase(ctx, here); err != nil {
		return r, err
	}
	if r.Target, err = q.resolveTarget(ctx, repo, here); err != nil {
		return r, err
	}
	if !r.Owned {
		return q.fillFromExisting(ctx, repo, r)
	}
	name := cmp.Or(q.Name, q.Checkout.Branch, r.ID)
	r.Path = text.Raw(PathFor(dirs, repo, name))
	if r.Mode != ReadOnly {
		r.Branch = text.Raw(cmp.Or(q.Checkout.Branch, name))
		r.BorrowsBranch = q.Checkout.Branch != "" && q.Checkout.Upstream == ""
	}
	return r, nil
}

func (q Request) resolveBase(ctx context.Context, here git.Client) (git.OID, error) {
	revision := cmp.Or(q.Base, string(q.Checkout.Tip), "HEAD")
	base, err := here.Resolve(ctx, revision+"^{commit}")
	if err != nil {
		return "", err
	}
	if base == "" {
		return "", fault.Usage("no-base", "%q names no commit to start from", revision).
			Next("make a first commit, or name one with --base")
	}
	return base, nil
}

// resolveTarget returns the branch that was asked for, or else the one that we are on.
func (q Request) resolveTarget(ctx context.Context, repo *inventory.Repository, here git.Client) (text.Raw, error) {
	if q.Target == "" {
		current := repo.BranchOf(ctx, git.Worktree{Admin: here.GitDir})
		return text.Raw(strings.TrimPrefix(current, git.BranchPrefix)), nil
	}
	refs, err := repo.Refs(ctx, git.BranchPrefix)
	if err != nil {
		return "", err
	}
	target := strings.TrimPrefix(q.Target, git.BranchPrefix)
	if _, local := refs[git.BranchPrefix+target]; !local {
		return "", fault.Usage("no-target", "--target %q is no local branch", q.Target).Next("`git branch` lists them")
	}
	return text.Raw(target), nil
}

// MetBy reports whether an old record has all that the request spells out. Fresh is the request's own record.
func (q Request) MetBy(old, fresh Record) bool {
	return old.Matches(q.Labels) &&
		(old.Branch == fresh.Branch || old.Mode == ReadOnly) &&
		(q.Mode == "" || old.Mode == q.Mode) &&
		(q.Base == "" || old.Base == fresh.Base) &&
		(q.Checkout.Branch == "" || old.Mode != ReadOnly || old.Base == fresh.Base) &&
		(q.Target == "" || old.Target == fresh.Target) &&
		(len(q.Roots) == 0 || slices.Equal(old.Roots, fresh.Roots))
}

// PathFor is where the managed worktree of that name goes.
func PathFor(dirs state.Dirs, repo *inventory.Repository, name string) string {
	return filepath.Join(Folder(dirs, repo), strings.ReplaceAll(name, "/", "-"))
}

// fillFromExisting takes the path, the branch and the base from a checkout that is there.
func (q Request) fillFromExisting(ctx context.Context, repo *inventory.Repository, r Record) (Record, error) {
	r.Path = text.Raw(q.Existing.Path)
	r.Branch = text.Raw(repo.BranchOf(ctx, q.Existing))
	if r.Target == r.Branch && q.Target == "" && r.Mode != Shared { // we are inside it
		r.Target = text.Raw(repo.BranchOf(ctx, git.Worktree{Admin: repo.GitDir}))
	}
	c, err := repo.In(ctx, q.Existing)
	if err != nil || q.Base != "" {
		return r, err
	}
	head, err := c.Resolve(ctx, "HEAD")
	if err != nil || head == "" {
		return r, err
	}
	fork, err := repo.ForkPoint(ctx, head, r.Base)
	r.Base = head
	if fork != "" && r.Mode == Isolated {
		r.Base = fork
	}
	return r, err
}

func (q Request) checkText(ctx context.Context) error {
	if max(len(q.Task), len(q.Ticket), len(q.Workspace)) > maxLabel {
		return fault.Usage("usage", "a task, ticket or workspace is at most %d bytes", maxLabel).Next("shorten it")
	}
	if strings.HasPrefix(string(q.Ticket), "-") {
		return fault.Usage("usage", "the ticket %q would be an option to ticketCommand", q.Ticket).
			Next("write it without the leading dash")
	}
	if strings.HasPrefix(q.Checkout.Branch, "-") {
		return fault.Usage("usage", "the branch %q would be an option to git", q.Checkout.Branch).
			Next("start a branch of another name from it, with --base")
	}
	name := cmp.Or(q.Name, q.Checkout.Branch)
	if name == "" {
		return nil
	}
	valid, err := git.ValidBranch(ctx, name[:min(len(name), maxName)])
	if err == nil && (!valid || len(name) > maxName) {
		err = fault.Usage("usage", "%.80q cannot name a branch and a folder", name).
			Next("use at most %d bytes, with no space, no leading dash or dot, and none of ~^:?*[\\", maxName)
	}
	return err
}

func parseRoots(specs []string) (roots []Root, err error) {
	for _, spec := range specs {
		name, path, _ := strings.Cut(spec, "=")
		root := Root{Name: text.Raw(strings.TrimSpace(name)), Path: text.Raw(pathname.Real(path))}
		root.GitDir = text.Raw(search.GitDirAt(string(root.Path)))
		switch {
		case root.Name == "" || path == "":
			return nil, fault.Usage("usage", "--root %q is not NAME=PATH", spec).
				Next("write it as in --root api=~/code/api")
		case slices.ContainsFunc(roots, func(other Root) bool { return other.Name == root.Name }):
			return nil, fault.Usage("usage", "two roots are named %q", name).Next("give each its own name")
		case root.GitDir == "":
			return nil, fault.Usage("usage", "--root %s: %s is not a git repository", name, root.Path).
				Next("name the top folder of a checkout")
		}
		roots = append(roots, root)
	}
	return roots, nil
}

package archive

import (
	"context"
	"fmt"
	"os"
	"slices"

	"worktree-care/internal/folder"
	"worktree-care/internal/git"
)

// restoreMessage goes into the reflogs that a restore writes.
const restoreMessage = "worktree-care: restore"

// Outcome is how a restore went.
type Outcome struct {
	Detached     bool
	Notes        []string     // what is not as it was
	Dependencies []Dependency // that came back
}

// Attach finishes the admin folder once it is in its place: it returns to the branch, makes
// the branch again, or detaches.
func (a *Archive) Attach(ctx context.Context, repo *git.Repo, site Site) (out Outcome, err error) {
	if a.WorktreeConfig {
		if err := repo.EnableWorktreeConfig(ctx); err != nil {
			return out, err
		}
	}
	// The client reads the worktree's own config, so that the hooks defined there are turned off too.
	c, err := repo.In(ctx, git.Worktree{Path: site.StagedPath, Admin: site.Admin})
	if err != nil {
		return out, err
	}
	head := git.Head{Branch: string(a.Branch), Commit: a.Head}
	if head.Branch != "" {
		obstacle, err := a.claimBranch(ctx, repo, site)
		if err != nil {
			return out, err
		}
		if obstacle != "" {
			head.Branch = ""
			note := fmt.Sprintf("HEAD is detached at %s, because the branch %s %s", a.Head.Short(), a.Branch, obstacle)
			out.Notes = append(out.Notes, note)
		}
	}
	out.Detached = head.Branch == ""
	if a.IsStandIn() {
		if err := c.SetHead(ctx, head, restoreMessage); err != nil {
			return out, err
		}
		return out, c.ReadTree(ctx, a.Head)
	}
	otherRefFormat := repo.RefFormat() != a.RefFormat
	if otherRefFormat || head.Branch != string(a.Branch) {
		if err := c.SetHead(ctx, head, restoreMessage); err != nil {
			return out, err
		}
	}
	if otherRefFormat {
		note := "the reflog was not restored, because this repository stores refs as " + string(repo.RefFormat())
		out.Notes = append(out.Notes, note)
		if err := c.SetRefs(ctx, refMap(a.WorktreeRefs)); err != nil {
			return out, err
		}
	}
	if a.FolderMissing {
		note := "its folder was already gone when it was archived, so the files are those of its index"
		out.Notes = append(out.Notes, note)
		err = checkOut(ctx, repo, c)
	}
	return out, err
}

// checkOut writes the files of a worktree's index. An archived index could name any path, and an
// archived config any filter. So git runs with the repository's config, on a new index.
func checkOut(ctx context.Context, repo *git.Repo, worktree git.Client) error {
	entries, err := worktree.Index(ctx)
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(e git.Entry) bool { return e.SkipWorktree || e.Stage != 0 })
	return folder.WithTemp(ctx, func(scratch string) error {
		if err := repo.CheckOut(ctx, scratch+"/index", worktree.WorkTree, entries); err != nil {
			return err
		}
		return os.Chmod(worktree.WorkTree, 0o755)
	})
}

// claimBranch makes the branch again if it is gone. It returns why the worktree cannot have it, or "".
func (a *Archive) claimBranch(ctx context.Context, repo *git.Repo, site Site) (obstacle string, err error) {
	branch := string(a.Branch)
	other, held, err := repo.CheckedOut(ctx, branch, site.Admin)
	if err != nil {
		return "", err
	}
	if held {
		return "is checked out in " + other.Path, nil
	}
	tip, err := repo.Resolve(ctx, git.BranchPrefix+branch)
	switch {
	case err != nil:
		return "", err
	case tip == a.Head:
		return "", nil
	case tip != "":
		return "has moved", nil
	}
	// The config goes first: once the branch is there, a restore that starts over leaves it alone.
	present := git.Config(repo.Config.Section("branch."+branch, string(repo.ConfigFile())))
	for _, setting := range a.BranchConfig {
		key := "branch." + branch + "." + string(setting.Name)
		if len(present.All(key)) == 0 {
			if err := repo.ConfigFile().Add(ctx, key, string(setting.Value)); err != nil {
				return "", err
			}
		}
	}
	if err := repo.MoveBranch(ctx, branch, "", a.Head, restoreMessage); err != nil {
		return "cannot be made again: " + err.Error(), ctx.Err()
	}
	return "", nil
}

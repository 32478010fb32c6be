package git

import (
	"context"
	"slices"

	"worktree-care/internal/proc"
)

// Apart runs git with no environment but its own, and so apart from the user's config and hooks.
type Apart struct {
	Env []string
}

func (a Apart) output(ctx context.Context, dir string, args ...string) (string, error) {
	settings := slices.Concat(noHelpers, []Setting{
		{Key: "user.name", Value: "worktree-care"},
		{Key: "user.email", Value: ""},
	})
	job := proc.Job{
		Name:    "git " + args[0],
		Args:    append([]string{"git"}, args...),
		Dir:     dir,
		Env:     append(slices.Clip(a.Env), parametersAfter("", settings)),
		Timeout: DefaultTimeout,
	}
	out, err := job.Output(ctx)
	return string(out), err
}

// InitAndCommit makes dir a repository whose one commit has the files that are there.
func (a Apart) InitAndCommit(ctx context.Context, dir string) error {
	commands := [][]string{
		{"init", "--quiet", "--template=", "--initial-branch=main"},
		{"add", "--all"},
		{"commit", "--quiet", "--message=First"},
	}
	for _, args := range commands {
		if _, err := a.output(ctx, dir, args...); err != nil {
			return err
		}
	}
	return nil
}

// AddWorktree gives the repository at dir a worktree on a new branch. The path is absolute.
func (a Apart) AddWorktree(ctx context.Context, dir, path, branch string) error {
	_, err := a.output(ctx, dir, "worktree", "add", "--quiet", "-b", branch, path)
	return err
}

// ChangedFiles returns a line for each file that differs from the index: a letter for how, a tab, and its path.
func (a Apart) ChangedFiles(ctx context.Context, dir string) (string, error) {
	return a.output(ctx, dir, "diff", "--name-status")
}

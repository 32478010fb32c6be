package git

import (
	"context"
	"os"
	"path/filepath"

	"worktree-care/internal/pathname"
	"worktree-care/internal/proc"
)

// ConfigHooks is the first git that runs the hooks which config defines.
var ConfigHooks = Version{2, 54}

// HooksPath is the folder of hooks. A relative one lies in each checkout.
func (r *Repo) HooksPath() string {
	return pathname.ExpandHome(r.Config.String("core.hooksPath", r.GitDir+"/hooks"))
}

// HookDirs returns where git looks for the repository's hooks. A relative core.hooksPath
// names a folder in each worktree; those that are there count, and the main worktree's always.
func (r *Repo) HookDirs() (dirs []string, perWorktree bool) {
	dir := r.HooksPath()
	if filepath.IsAbs(dir) {
		return []string{pathname.Real(dir)}, false
	}
	dirs = []string{pathname.Real(filepath.Join(r.Path, dir))}
	worktrees, _ := r.Worktrees()
	for _, w := range worktrees {
		if _, err := os.Stat(filepath.Join(w.Path, dir)); err == nil {
			dirs = append(dirs, pathname.Real(filepath.Join(w.Path, dir)))
		}
	}
	return dirs, true
}

// Versioned reports whether writing the file at path would show in the status of some repository.
func Versioned(ctx context.Context, path string) (bool, error) {
	dir := filepath.Dir(path)
	for dir != "/" { // find the nearest folder that exists
		if _, err := os.Stat(dir); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	c := Client{Timeout: DefaultTimeout}.with("GIT_LITERAL_PATHSPECS=0")
	inside := c.job(nil, "rev-parse", "--is-inside-work-tree")
	ignored := c.job(nil, "check-ignore", "--quiet", "--", "./"+path[len(dir):])
	inside.Dir = dir
	ignored.Dir = dir
	if out, _ := inside.Output(ctx); string(out) != "true\n" {
		return false, ctx.Err()
	}
	err := ignored.Run(ctx)
	if proc.ExitedWith(err, 1) {
		return true, nil
	}
	return false, err
}

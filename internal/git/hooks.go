package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"worktree-care/internal/fileio"
	"worktree-care/internal/pathname"
	"worktree-care/internal/proc"
)

// ConfigHooks is the first git that runs the hooks which config defines.
var ConfigHooks = Version{2, 54}

// HookDirs returns where git looks for the repository's hooks. A relative core.hooksPath
// names a folder in each worktree; those that are there count, and the main worktree's always.
func (r *Repo) HookDirs() (dirs []string, perWorktree bool) {
	dir := pathname.ExpandHome(r.Config.String("core.hooksPath", r.GitDir+"/hooks"))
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
	for _, err := os.Stat(dir); err != nil && dir != "/"; _, err = os.Stat(dir) {
		dir = filepath.Dir(dir)
	}
	c := Client{Timeout: DefaultTimeout}.with("GIT_LITERAL_PATHSPECS=0")
	inside := c.job(nil, "rev-parse", "--is-inside-work-tree")
	ignored := c.job(nil, "check-ignore", "--quiet", "--", "./"+path[len(dir):])
	inside.Dir, ignored.Dir = dir, dir
	if out, _ := inside.Output(ctx); string(out) != "true\n" {
		return false, ctx.Err()
	}
	err := ignored.Run(ctx)
	if proc.ExitedWith(err, 1) {
		return true, nil
	}
	return false, err
}

// GlobalConfigFile is the file that `git config --global` writes.
func GlobalConfigFile() ConfigFile {
	home, xdg := pathname.ExpandHome("~/.gitconfig"), Config(nil).UserFile("", "config")
	if file := os.Getenv("GIT_CONFIG_GLOBAL"); file != "" {
		return ConfigFile(file)
	}
	if _, err := os.Stat(xdg); err == nil && !fileio.Exists(home) {
		return ConfigFile(xdg)
	}
	return ConfigFile(home)
}

// Read returns the settings of this file alone. One that is not there has none.
func (f ConfigFile) Read(ctx context.Context) (settings Config, err error) {
	if !fileio.Exists(string(f)) {
		return nil, nil
	}
	records, err := Client{Timeout: DefaultTimeout}.records(ctx, nil, "config", "--file", string(f), "--list", "--null")
	for _, record := range records {
		key, value, _ := strings.Cut(record, "\n")
		settings = append(settings, Setting{Key: key, Value: value, Origin: string(f)})
	}
	return settings, err
}

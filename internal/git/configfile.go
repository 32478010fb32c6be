package git

import (
	"cmp"
	"context"
	"os"
	"strings"
	"sync"

	"worktree-care/internal/fileio"
	"worktree-care/internal/pathname"
	"worktree-care/internal/proc"
)

// ConfigFile is a config file to edit.
type ConfigFile string

// editing makes our own edits take turns, since git does not wait for a config file's lock.
var editing sync.Mutex

func (f ConfigFile) edit(ctx context.Context, args ...string) error {
	editing.Lock()
	defer editing.Unlock()
	return Client{Timeout: DefaultTimeout}.run(ctx, nil, append([]string{"config", "--file", string(f)}, args...)...)
}

// Set gives a key one value.
func (f ConfigFile) Set(ctx context.Context, key, value string) error {
	return f.edit(ctx, "--replace-all", "--", key, value)
}

// Update changes a key's value only if the file has the key.
func (f ConfigFile) Update(ctx context.Context, key, value string) error {
	if err := f.edit(ctx, "--get", "--", key); proc.ExitedWith(err, 1) {
		return nil
	}
	return f.Set(ctx, key, value)
}

// Add gives a key one more value.
func (f ConfigFile) Add(ctx context.Context, key, value string) error {
	return f.edit(ctx, "--add", "--", key, value)
}

// RemoveSection deletes a section that exists.
func (f ConfigFile) RemoveSection(ctx context.Context, name string) error {
	return f.edit(ctx, "--remove-section", "--", name)
}

// ConfigFile is the config that all worktrees of the repository share.
func (r *Repo) ConfigFile() ConfigFile { return ConfigFile(r.GitDir + "/config") }

// EnableWorktreeConfig makes git read each worktree's config.worktree, which holds its sparse settings.
func (r *Repo) EnableWorktreeConfig(ctx context.Context) error {
	if r.Config.Bool("extensions.worktreeConfig", false) {
		return nil
	}
	// With the extension on, these two would apply to every worktree; git moves them the same way.
	var moved []string
	for _, s := range r.Config.Section("core", string(r.ConfigFile())) {
		isTrue, _ := s.Bool()
		if (s.Key == "core.bare" && isTrue) || s.Key == "core.worktree" {
			if err := (r.ConfigFile() + ".worktree").Set(ctx, s.Key, cmp.Or(s.Value, "true")); err != nil {
				return err
			}
			moved = append(moved, s.Key)
		}
	}
	if err := r.ConfigFile().Set(ctx, "extensions.worktreeConfig", "true"); err != nil {
		return err
	}
	for _, key := range moved {
		if err := r.ConfigFile().edit(ctx, "--unset-all", key); err != nil {
			return err
		}
	}
	return nil
}

// GlobalConfigFile is the file that `git config --global` writes.
func GlobalConfigFile() ConfigFile {
	home := pathname.ExpandHome("~/.gitconfig")
	xdg := Config(nil).UserFile("", "config")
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

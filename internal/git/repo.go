package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/pathname"
	"worktree-care/internal/proc"
	"worktree-care/internal/text"
)

// Repo is a repository. Its GitDir is the folder that all its worktrees share.
type Repo struct {
	Client
	Path string // the main worktree, or the git folder of a bare repository
}

// ErrNoRepository is returned for a folder that is in no repository.
var ErrNoRepository = errors.New("not a git repository")

// Locate returns the shared git folder of the repository that dir is in.
func Locate(ctx context.Context, dir string) (string, error) {
	return locate(ctx, dir)
}

// LocateCurrent is Locate for the folder we were started in, or for `git --git-dir`.
func LocateCurrent(ctx context.Context) (string, error) {
	cwd, err := os.Getwd()
	if err != nil { // the folder was removed under the user's shell
		return "", ErrNoRepository
	}
	if dir := os.Getenv("GIT_DIR"); dir != "" {
		return locate(ctx, cwd, "GIT_DIR="+dir)
	}
	return locate(ctx, cwd)
}

func locate(ctx context.Context, dir string, env ...string) (string, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", ErrNoRepository
	}
	c := Client{Timeout: DefaultTimeout, env: env}
	job := c.job(nil, "rev-parse", "--path-format=absolute", "--git-common-dir")
	job.Dir = dir
	out, err := job.Output(ctx)
	if exit, ok := errors.AsType[*proc.ExitError](err); ok {
		switch {
		case strings.Contains(exit.Stderr, "not a git repository"):
			return "", ErrNoRepository
		case strings.Contains(exit.Stderr, "safe.bareRepository") && IsGitDir(dir):
			return locate(ctx, dir, "GIT_DIR="+dir)
		case strings.Contains(exit.Stderr, "config line"), strings.Contains(exit.Stderr, "config value"):
			return "", badConfig(err)
		}
	}
	if err != nil {
		return "", err
	}
	return pathname.Real(strings.TrimSuffix(string(out), "\n")), nil
}

// Open reads the repository whose shared git folder is gitDir.
func Open(ctx context.Context, gitDir string) (*Repo, error) {
	if err := CheckGitDir(gitDir); err != nil {
		return nil, err
	}
	repo := &Repo{Client: Client{GitDir: gitDir, Timeout: DefaultTimeout}, Path: PathOf(gitDir)}
	// Naming a git folder skips git's safe.directory check, and someone else's config can name commands.
	var info syscall.Stat_t
	if syscall.Stat(gitDir, &info) != nil || int(info.Uid) != os.Geteuid() {
		if _, err := Locate(ctx, repo.Path); err != nil {
			return nil, fault.Failed("repository", "%s belongs to another user: %w", repo.Path, err).
				Next("run this as its owner, or add it to safe.directory")
		}
	}
	var err error
	repo.Client, err = repo.Configured(ctx)
	return repo, err
}

// PathOf returns the path by which users know the repository with that git folder.
func PathOf(gitDir string) string {
	if filepath.Base(gitDir) == ".git" {
		return filepath.Dir(gitDir)
	}
	return gitDir
}

// IsGitDir reports whether dir is the git folder of a repository, and can be read.
func IsGitDir(dir string) bool { return CheckGitDir(dir) == nil }

// CheckGitDir returns ErrNoRepository only if there surely is none at dir. One that is out of reach
// or damaged may come back, with its config, so it must not count as deleted.
func CheckGitDir(dir string) error {
	if dir == "" || !fileio.Exists(filepath.Join(dir, "objects")) {
		return ErrNoRepository
	}
	for _, name := range []string{"objects", "HEAD", "refs"} {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			unreadable := fault.Failed("unreadable", "the repository cannot be read: %w", err)
			if runtime.GOOS == "darwin" && errors.Is(err, syscall.EPERM) { // a file's mode gives EACCES
				return unreadable.Next("macOS keeps this program or its timer out of that folder: " +
					"allow it under Privacy & Security, or move the repository")
			}
			return unreadable.Next("give yourself access to %s, mend it, or delete it", text.ShellQuote(dir))
		}
	}
	return nil
}

// ObjectFormat is the hash that names objects.
func (c Client) ObjectFormat() ObjectFormat {
	return ObjectFormat(strings.ToLower(c.Config.String("extensions.objectFormat", string(SHA1))))
}

// RefFormat is how refs are stored.
type RefFormat string

// The ref formats.
const (
	Files    RefFormat = "files"
	Reftable RefFormat = "reftable"
)

// RefFormat is how this repository stores refs.
func (c Client) RefFormat() RefFormat {
	return RefFormat(strings.ToLower(c.Config.String("extensions.refStorage", string(Files))))
}

// Bare reports whether the repository has no main worktree.
func (r *Repo) Bare() bool { return r.Config.Bool("core.bare", false) }

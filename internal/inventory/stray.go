package inventory

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"worktree-care/internal/config"
	"worktree-care/internal/fileio"
	"worktree-care/internal/git"
	"worktree-care/internal/pathname"
	"worktree-care/internal/text"
)

// StrayCause says why git does not know a folder.
type StrayCause string

// The causes.
const (
	Forgotten      StrayCause = "forgotten"       // its admin folder is gone, or is another worktree's
	Moved          StrayCause = "moved"           // its admin folder names a path where nothing is
	RepositoryGone StrayCause = "repository-gone" // nothing is where its link leads
	Unlinked       StrayCause = "unlinked"        // it has no .git at all
)

// Stray is a folder that was a worktree, and that git no longer knows.
type Stray struct {
	Path string
	// GitDir is that of the repository it came from, which may be gone. If nothing tells which that was,
	// it is the stray's own .git, which is not there.
	GitDir string
	Cause  StrayCause
}

// Detail words the cause.
func (s Stray) Detail() string {
	switch s.Cause {
	case Moved:
		return "it was moved, which `git worktree repair` there mends"
	case RepositoryGone:
		return "its repository " + text.Tilde(git.PathOf(s.GitDir)) + " is gone"
	case Unlinked:
		return "it has no link to a repository"
	}
	return "git no longer knows it"
}

// StrayAt reports whether dir has a .git file that leads to no record of it. One that cannot be followed for
// any other reason, such as a lack of access, is no stray.
func StrayAt(dir string) (Stray, bool) {
	admin, err := git.DirOf(dir)
	if err != nil {
		return Stray{}, false
	}
	if filepath.Base(filepath.Dir(admin)) != git.WorktreesName || git.IsGitDir(admin) {
		// It is a submodule, which belongs to the checkout around it, or a clone with a separate git folder.
		isSubmodule := strings.Contains(admin, "/"+git.ModulesName+"/")
		return Stray{Path: dir, GitDir: admin, Cause: RepositoryGone}, !isSubmodule && !fileio.Exists(admin)
	}
	stray := Stray{Path: dir, GitDir: filepath.Dir(filepath.Dir(admin)), Cause: Forgotten}
	if errors.Is(git.CheckGitDir(stray.GitDir), git.ErrNoRepository) {
		stray.Cause = RepositoryGone
		return stray, true
	}
	recorded, err := git.WorktreeOf(admin)
	if err != nil {
		return stray, !fileio.Exists(filepath.Join(admin, git.GitDirLinkName))
	}
	if !fileio.Exists(recorded) {
		stray.Cause = Moved
	}
	return stray, !pathname.Same(recorded, dir)
}

// OpenOrStandIn is Open for the repository of a stray. If that is gone, the result has only
// its paths and the global settings, and git cannot be run in it.
func OpenOrStandIn(ctx context.Context, gitDir string) (*Repository, error) {
	repo, err := Open(ctx, gitDir)
	if !errors.Is(err, git.ErrNoRepository) {
		return repo, err
	}
	global, err := git.GlobalConfig(ctx)
	if err != nil {
		return nil, err
	}
	settings, err := config.Parse(global)
	if err != nil {
		return nil, err
	}
	client := git.Client{GitDir: gitDir, Timeout: settings.ProbeTimeout}
	return &Repository{Repo: &git.Repo{Client: client, Path: git.PathOf(gitDir)}, Settings: settings}, nil
}

// IsStray reports whether these are the facts of a stray, which has no admin folder, HEAD or build output.
func (w *Worktree) IsStray() bool { return w.Admin == "" }

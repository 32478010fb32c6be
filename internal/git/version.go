package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"worktree-care/internal/fault"
	"worktree-care/internal/proc"
)

// Version is a release of git.
type Version struct{ Major, Minor int }

// Oldest is the first git with `merge-tree --write-tree`, which finds squash merges.
var Oldest = Version{2, 38}

func (v Version) String() string { return fmt.Sprintf("%d.%d", v.Major, v.Minor) }

// AtLeast compares releases.
func (v Version) AtLeast(other Version) bool {
	return v.Major > other.Major || (v.Major == other.Major && v.Minor >= other.Minor)
}

// OlderOnPath returns a git on PATH, first or not, that is older than the given release, or "".
func OlderOnPath(ctx context.Context, than Version) string {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		program := filepath.Join(dir, "git")
		if !filepath.IsAbs(program) || proc.Find(program) == "" {
			continue
		}
		job := proc.Job{Name: program, Args: []string{program, "--version"}, Dir: "/", Timeout: DefaultTimeout}
		out, _ := job.Output(ctx) // one that does not run calls no hooks either
		if v, err := parseVersion(string(out)); err == nil && !v.AtLeast(than) {
			return program
		}
	}
	return ""
}

func parseVersion(line string) (Version, error) {
	var v Version
	_, err := fmt.Sscanf(line, "git version %d.%d", &v.Major, &v.Minor)
	return v, err
}

// Installed returns the version of the git on PATH, or an error if it cannot be used.
func Installed(ctx context.Context) (Version, error) {
	var v Version
	// With no config, which even this call would die on if it were broken.
	c := Client{Timeout: DefaultTimeout}.with("GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	out, err := c.line(ctx, nil, "--version")
	if errors.Is(err, proc.ErrNotFound) {
		return v, fault.Failed("git-missing", "git was not found on PATH").
			Next("install git %s or newer, and put it on PATH", Oldest)
	}
	if err != nil {
		return v, err
	}
	v, err = parseVersion(out)
	if err != nil || !v.AtLeast(Oldest) {
		return v, fault.Failed("git-too-old", "git %s or newer is needed, and the one on PATH says %q", Oldest, out).
			Next("upgrade git, or put a newer one first on PATH")
	}
	return v, nil
}

package git

import (
	"fmt"
	"path/filepath"
	"strings"

	"worktree-care/internal/fileio"
	"worktree-care/internal/pathname"
)

// maxLinkFile bounds the one-line files that tie a worktree to its repository.
const maxLinkFile = 64 << 10

// WorktreeOf returns the worktree that an admin folder points at.
func WorktreeOf(admin string) (string, error) {
	dotGit, err := readLink(admin, "gitdir", "")
	return filepath.Dir(dotGit), err
}

// DirOf returns the git folder that the .git file in dir points at.
func DirOf(dir string) (string, error) { return readLink(dir, ".git", "gitdir: ") }

// CommonDirOf returns the shared git folder that an admin folder points at.
func CommonDirOf(admin string) (string, error) { return readLink(admin, "commondir", "") }

func readLink(dir, name, prefix string) (string, error) {
	data, err := fileio.ReadFile(filepath.Join(dir, name), maxLinkFile)
	if err != nil {
		return "", err
	}
	if target := linkTarget(dir, string(data), prefix); target != "" {
		return target, nil
	}
	return "", fmt.Errorf("%s does not hold a path", filepath.Join(dir, name))
}

func linkTarget(dir, content, prefix string) string {
	target, ok := strings.CutPrefix(strings.TrimRight(content, "\r\n"), prefix)
	if !ok || target == "" {
		return ""
	}
	if !filepath.IsAbs(target) {
		target = dir + "/" + target
	}
	return pathname.Real(target)
}

// Link is a one-line file that ties a checkout to its git folder, or the other way.
type Link struct {
	File, Target string
	Relative     bool
}

// Content returns what the file should hold: old if that still leads to the target.
func (l Link) Content(old string) string {
	dir := filepath.Dir(l.File)
	target := l.Target
	prefix := ""
	if filepath.Base(l.File) == ".git" {
		prefix = "gitdir: "
	}
	if linkTarget(dir, old, prefix) == pathname.Real(target) {
		return old
	}
	if rel, err := filepath.Rel(dir, target); err == nil && l.Relative {
		target = rel
	}
	return prefix + target + "\n"
}

// CheckLinks verifies that the worktree, its admin folder and the repository point at each other.
func (r *Repo) CheckLinks(w Worktree) error {
	admin, err := DirOf(w.Path)
	if err != nil {
		return err
	}
	if !pathname.Same(admin, pathname.Real(w.Admin)) {
		return fmt.Errorf("its .git file points at %s", admin)
	}
	common, err := CommonDirOf(w.Admin)
	if err == nil && !pathname.Same(common, r.GitDir) {
		err = fmt.Errorf("its admin folder points at %s", common)
	}
	return err
}

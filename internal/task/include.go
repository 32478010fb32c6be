package task

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
)

const (
	includeFile = ".worktreeinclude"
	maxInclude  = 1 << 20
)

// CopyIncluded copies ignored files from a checkout into the new worktree at dir: those that the
// checkout's .worktreeinclude names. It overwrites nothing, and goes on after a file that fails.
func CopyIncluded(ctx context.Context, from git.Client, dir string) (copied []string, err error) {
	patterns, err := fileio.ReadFile(filepath.Join(from.WorkTree, includeFile), maxInclude)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var paths []string
	err = folder.WithTemp(ctx, func(temp string) (err error) {
		file := filepath.Join(temp, "patterns")
		if err := os.WriteFile(file, fileio.DecodeText(patterns), 0o600); err != nil {
			return err
		}
		paths, err = from.IgnoredMatching(ctx, file)
		return err
	})
	if err != nil {
		return nil, err
	}
	b, err := folder.NewBuilder(dir)
	if err != nil {
		return nil, err
	}
	for _, rel := range paths {
		if strings.HasSuffix(rel, "/") { // another repository
			continue
		}
		if failure := copyEntry(b, from.WorkTree, dir, rel); failure == nil {
			copied = append(copied, rel)
		} else if !errors.Is(failure, fs.ErrExist) {
			err = errors.Join(err, failure)
		}
	}
	closeErr := b.Close()
	return copied, errors.Join(err, closeErr)
}

// copyEntry copies one entry, and first the folders above it that are not there yet.
func copyEntry(b *folder.Builder, from, to, rel string) error {
	if parent := path.Dir(rel); parent != "." && !fileio.Exists(filepath.Join(to, parent)) {
		if err := copyEntry(b, from, to, parent); err != nil {
			return err
		}
	}
	source := filepath.Join(from, rel)
	info, err := os.Lstat(source)
	if err != nil {
		return err
	}
	raw, _ := info.Sys().(*syscall.Stat_t)
	e := folder.Entry{Path: rel, Mode: uint32(raw.Mode), UID: -1, GID: -1, Modified: info.ModTime()}
	if !info.Mode().IsRegular() {
		e.Target, _ = os.Readlink(source)
		return b.Add(e, nil)
	}
	f, err := os.Open(source)
	if err != nil {
		return err
	}
	defer f.Close()
	return b.Add(e, f)
}

package sandbox

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Snapshot describes every entry under dir by its relative path: type, mode, mtime and bytes.
// Entries with one of the skipped names or paths are left out, with all beneath them.
func (w *World) Snapshot(dir string, skip ...string) map[string]string {
	w.T.Helper()
	entries := map[string]string{}
	Must(w.T, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		rel := strings.TrimPrefix(path[len(dir):], "/")
		if slices.Contains(skip, rel) || slices.Contains(skip, info.Name()) {
			if info.IsDir() {
				return filepath.SkipDir
			}
			return nil
		}
		var content string
		switch {
		case info.Mode().IsRegular():
			content, err = digest(path)
		case info.Mode().Type() == fs.ModeSymlink:
			content, err = os.Readlink(path)
		}
		entries[rel] = fmt.Sprintf("%v %d.%09d %s", info.Mode(), info.ModTime().Unix(), info.ModTime().Nanosecond(), content)
		return err
	}))
	return entries
}

func digest(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	h := sha256.New()
	_, err = io.Copy(h, f)
	return fmt.Sprintf("%x", h.Sum(nil)[:12]), err
}

// GitView is what git says of the worktree at dir: status, HEAD, index entries with flags, and reflog.
func (w *World) GitView(dir string) string {
	w.T.Helper()
	return w.In(dir).With("GIT_OPTIONAL_LOCKS=0").Sh(`git status --porcelain=v2 --branch --untracked-files=all
		git ls-files --stage -v --sparse; git ls-files --resolve-undo; git reflog --no-abbrev`)
}

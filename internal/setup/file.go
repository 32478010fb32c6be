package setup

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/natefinch/atomic"

	"worktree-care/internal/failpoint"
	"worktree-care/internal/fileio"
	"worktree-care/internal/pathname"
)

// maxFileSize is the largest file of a user's that is edited.
const maxFileSize = 2 << 20

// Bits of a file's mode.
const (
	ownerWrite   fs.FileMode = 0o200
	ownerExecute fs.FileMode = 0o100
)

// file is what is at a path, or what is to be put there.
type file struct {
	path    string // behind any symlink, which must stay one
	exists  bool
	mode    fs.FileMode
	content []byte
}

// readFile takes a file that is not there for an empty one. With an error, it returns as much as it found out.
func readFile(path string) (file, error) {
	f := file{path: followLinks(path)}
	info, err := os.Stat(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return f, nil
	}
	if err != nil {
		return f, err
	}
	f.exists = true
	f.mode = info.Mode()
	f.content, err = fileio.ReadFile(f.path, maxFileSize)
	return f, err
}

// followLinks also follows a link to a file that is not there yet.
func followLinks(path string) string {
	path = pathname.Real(path)
	target, err := os.Readlink(path)
	if err != nil {
		return path
	}
	if !filepath.IsAbs(target) {
		target = filepath.Dir(path) + "/" + target
	}
	return pathname.Real(target)
}

const draftName = "." + marker + "-draft"

// draftPath is where replaceFile prepares a file. The name is fixed, so that a killed run's draft can be found.
func draftPath(path string) string {
	return filepath.Join(filepath.Dir(path), draftName)
}

// replaceFile puts a file in place all at once, with its mode and its former owner. atomic.WriteFile cannot
// serve: it gives a new file no mode of our choice, and git complains of a hook that is not yet executable.
func replaceFile(path string, content []byte, mode fs.FileMode) error {
	failpoint.Reached("install")
	draft := draftPath(path)
	defer func() { _ = os.Remove(draft) }() // it is still there only after a failure

	if err := os.WriteFile(draft, content, 0o600); err != nil {
		return err
	}
	copyOwner(path, draft)
	if err := os.Chmod(draft, mode); err != nil {
		return err
	}
	if err := fileio.Sync(draft); err != nil {
		return err
	}
	if err := atomic.ReplaceFile(draft, path); err != nil {
		return err
	}
	return fileio.Sync(filepath.Dir(path))
}

// copyOwner keeps root from taking over a user's file. For anybody else it may fail, to no harm.
func copyOwner(from, to string) {
	info, err := os.Stat(from)
	if err != nil {
		return
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		_ = os.Chown(to, int(stat.Uid), int(stat.Gid))
	}
}

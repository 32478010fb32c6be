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

// maxSettings is the largest file of a user's that is edited.
const maxSettings = 2 << 20

type file struct {
	path    string // behind any symlink, which must stay one
	exists  bool
	mode    fs.FileMode
	content []byte
}

func readFile(path string) (f file, err error) {
	f.path = pathname.Real(path)
	if target, err := os.Readlink(f.path); err == nil { // a link to a file that is not there yet
		if !filepath.IsAbs(target) {
			target = filepath.Dir(f.path) + "/" + target
		}
		f.path = pathname.Real(target)
	}
	info, err := os.Stat(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return f, nil
	}
	if err == nil {
		f.exists, f.mode = true, info.Mode()
		f.content, err = fileio.ReadFile(f.path, maxSettings)
	}
	return f, err
}

// replaceFile puts a whole file in place with its mode. A hook that was not yet executable would make git complain.
func replaceFile(path string, content []byte, mode fs.FileMode) error {
	failpoint.Reached("install")
	draft := filepath.Join(filepath.Dir(path), "."+marker+"-draft")
	f, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil {
		if owner, ok := info.Sys().(*syscall.Stat_t); ok {
			_ = f.Chown(int(owner.Uid), int(owner.Gid)) // matters only to root
		}
	}
	_, err = f.Write(content)
	if err = errors.Join(err, f.Chmod(mode), f.Sync(), f.Close()); err == nil {
		err = atomic.ReplaceFile(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft)
	}
	return err
}

package folder

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"worktree-care/internal/fileio"
	"worktree-care/internal/pathname"
	"worktree-care/internal/proc"
	"worktree-care/internal/state"
)

const tempPattern = state.Program + "-%d-"

// WithTemp calls use with an empty private folder, and deletes that afterwards.
func WithTemp(ctx context.Context, use func(dir string) error) error {
	dir, err := os.MkdirTemp(pathname.Real(os.TempDir()), fmt.Sprintf(tempPattern, os.Getpid()))
	if err != nil {
		return err
	}
	defer func() { _ = Discard(ctx, dir) }() // SweepTemp gets another chance
	return use(dir)
}

// SweepTemp deletes the folders that WithTemp made for processes which were killed.
func SweepTemp(ctx context.Context) {
	paths, _ := fileio.List(pathname.Real(os.TempDir()), "")
	for _, path := range paths {
		var pid, random int
		// Sscanf accepts more than WithTemp makes, so the name is spelt again and compared.
		_, _ = fmt.Sscanf(filepath.Base(path), tempPattern+"%d", &pid, &random)
		if filepath.Base(path) != fmt.Sprintf(tempPattern+"%d", pid, random) || proc.Alive(pid) {
			continue
		}
		var n Node
		if _, err := stat(unix.AT_FDCWD, path, &n); err == nil && n.IsDir() && n.UID == currentUser().uid {
			_ = Discard(ctx, path)
		}
	}
}

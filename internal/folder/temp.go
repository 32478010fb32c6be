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

// The names of temporary folders, with the pid of their maker.
const (
	tempPattern       = state.Program + "-%d-"
	hiddenTempPattern = TempPrefix + "scratch-%d-"
)

// TempDir is the system's folder for temporary files.
func TempDir() string { return pathname.Real(os.TempDir()) }

// WithTemp calls use with an empty private folder, and deletes that afterwards.
func WithTemp(ctx context.Context, use func(dir string) error) error {
	return withTemp(ctx, TempDir(), tempPattern, use)
}

// WithTempIn is WithTemp among the user's files. It first deletes what a killed call left in parent.
func WithTempIn(ctx context.Context, parent string, use func(dir string) error) error {
	saved, err := SaveTime(parent)
	if err != nil {
		return err
	}
	defer saved.PutBack()
	sweep(ctx, parent, hiddenTempPattern)
	return withTemp(ctx, parent, hiddenTempPattern, use)
}

func withTemp(ctx context.Context, parent, pattern string, use func(dir string) error) error {
	dir, err := os.MkdirTemp(parent, fmt.Sprintf(pattern, os.Getpid()))
	if err != nil {
		return err
	}
	defer func() { _ = Discard(ctx, dir) }() // a sweep gets another chance
	return use(dir)
}

// SweepTemp deletes the folders that WithTemp made for processes which were killed.
func SweepTemp(ctx context.Context) { sweep(ctx, TempDir(), tempPattern) }

func sweep(ctx context.Context, parent, pattern string) {
	paths, _ := fileio.List(parent, "")
	for _, path := range paths {
		var pid, random int
		// Sscanf accepts more than WithTemp makes, so the name is spelt again and compared.
		_, _ = fmt.Sscanf(filepath.Base(path), pattern+"%d", &pid, &random)
		if filepath.Base(path) != fmt.Sprintf(pattern+"%d", pid, random) || proc.Alive(pid) {
			continue
		}
		var n Node
		if _, err := stat(unix.AT_FDCWD, path, &n); err == nil && n.IsDir() && n.UID == currentUser().uid {
			_ = Discard(ctx, path)
		}
	}
}

package folder

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"worktree-care/internal/inuse"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

const tempPattern = state.Program + "-%d-"

// WithTemp lends use an empty private folder.
func WithTemp(ctx context.Context, use func(dir string) error) error {
	dir, err := os.MkdirTemp(text.RealPath(os.TempDir()), fmt.Sprintf(tempPattern, os.Getpid()))
	if err != nil {
		return err
	}
	defer func() { _ = Discard(ctx, dir) }() // SweepTemp gets another chance
	return use(dir)
}

// SweepTemp deletes the folders that WithTemp lent to processes which were killed.
func SweepTemp(ctx context.Context) {
	paths, _ := state.Files(text.RealPath(os.TempDir()), "")
	for _, path := range paths {
		var pid, random int
		_, _ = fmt.Sscanf(filepath.Base(path), tempPattern+"%d", &pid, &random)
		if filepath.Base(path) != fmt.Sprintf(tempPattern+"%d", pid, random) || inuse.Alive(pid) {
			continue
		}
		var n Node
		if _, err := stat(unix.AT_FDCWD, path, &n); err == nil && n.IsDir() && n.UID == whoami().uid {
			_ = Discard(ctx, path)
		}
	}
}

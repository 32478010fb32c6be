package trimnote

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"worktree-care/internal/fileio"
)

// RestoredFile is the file in an admin folder whose mtime tells when something last came back into the worktree.
// It has a line with the id of each archive that did.
const RestoredFile = "worktree-care-restored"

// RestoredFrom returns those ids. If the worktree itself was restored, its archive is the first.
func RestoredFrom(admin string) []string {
	const limit = 1 << 20
	ids, _ := fileio.ReadFile(filepath.Join(admin, RestoredFile), limit)
	return strings.Fields(string(ids))
}

// AddRestoredFrom adds an id, unless it is there.
func AddRestoredFrom(admin, id string) error {
	ids := RestoredFrom(admin)
	if slices.Contains(ids, id) {
		return nil
	}
	return os.WriteFile(filepath.Join(admin, RestoredFile), []byte(strings.Join(append(ids, id), "\n")+"\n"), 0o644)
}

// MarkRestored notes that something came back into a worktree just now, which is a sign of life.
func MarkRestored(admin string) error {
	file := filepath.Join(admin, RestoredFile)
	err := os.Chtimes(file, time.Time{}, time.Now())
	if errors.Is(err, fs.ErrNotExist) {
		return os.WriteFile(file, nil, 0o644)
	}
	return err
}

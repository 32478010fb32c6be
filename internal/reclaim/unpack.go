package reclaim

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"

	"worktree-care/internal/failpoint"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/text"
	"worktree-care/internal/trimnote"
)

var errPlaceTaken = errors.New("something else is in its place")

// unpackingWork is the transaction that adds dependency folders to a worktree, for an untrim and for warm alike.
// Each is built beside the worktree, where no tool meets half of it, and moved in once all are on disk.
type unpackingWork struct {
	engine *Engine
	entry  journalEntry
	// arrived has the paths of the folders that are in their places.
	arrived []string
}

// beginUnpacking needs the lock of the worktree's path. The folders go by their indexes in paths from here on.
func (e *Engine) beginUnpacking(gitDir string, w git.Worktree, paths []string) (*unpackingWork, error) {
	u := &unpackingWork{engine: e, entry: newEntry(unpacking, gitDir, w)}
	u.entry.Parts = text.Raws(paths)
	u.entry.saveTimesAboveParts()
	return u, e.writeEntry(u.entry)
}

func (u *unpackingWork) stagedDir(i int) string {
	return filepath.Join(u.entry.stagingDir(), strconv.Itoa(i))
}

// stage has build make a folder at the path that it is given.
func (u *unpackingWork) stage(i int, build func(dir string) error) error {
	if err := os.MkdirAll(u.entry.stagingDir(), 0o700); err != nil {
		return err
	}
	return build(u.stagedDir(i))
}

// syncStaged must come before any staged folder moves in.
func (u *unpackingWork) syncStaged() error {
	failpoint.Reached("unpacked")
	return fileio.Barrier(u.entry.stagingDir())
}

// moveIn puts the folder from in the place of a part.
func (u *unpackingWork) moveIn(ctx context.Context, i int, from string) error {
	rel := string(u.entry.Parts[i])
	if folder.MakeParents(string(u.entry.Path), rel) != nil { // it follows no symlink
		return errPlaceTaken
	}
	_ = unix.Rmdir(u.entry.part(i)) // if it is empty
	err := u.entry.moveCachesAside(ctx, i, from)
	if err == nil {
		err = folder.RenameReadOnly(from, u.entry.part(i))
	}
	if errors.Is(err, fs.ErrExist) {
		return errPlaceTaken
	}
	if err == nil {
		u.arrived = append(u.arrived, rel)
	}
	return err
}

// end closes the transaction, which failed if cause is not nil. The folders that have arrived stay, and leave the
// worktree's note once their arrival is on disk.
func (u *unpackingWork) end(ctx context.Context, cause error) error {
	if err := u.engine.finishOrRollBack(ctx, u.entry); err != nil {
		return errors.Join(cause, err)
	}
	if len(u.arrived) > 0 && u.entry.Admin != "" {
		u.engine.warn(trimnote.Update(string(u.entry.Admin), u.arrived))
	}
	return cause
}

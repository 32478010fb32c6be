package reclaim

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"worktree-care/internal/archive"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/text"
)

// Warming is a project in a linked worktree that lacks its dependency folders.
//
// Every entry that it gets has the time of the project's lock file. So the install is no older than that, nothing in
// it is newer than its stamp, and the worktree looks no more recently used than it was.
type Warming struct {
	Repo     *inventory.Repository
	Worktree git.Worktree
	Project  *inventory.Project
}

// Method is how a folder got into a worktree.
type Method string

// The methods.
const (
	Cloned   Method = "clone"
	Copied   Method = "copy"
	Unpacked Method = "unpack"
)

// Given is a dependency folder that a worktree got from another.
type Given struct {
	Path   string
	Method Method
	Bytes  int64
	Caches []string // the paths of what was left out
}

// ErrInstalled is for a project that has its folders already.
var ErrInstalled = errors.New("it is installed already")

// WarmFromCheckout gives the project the folders of another checkout.
func (e *Engine) WarmFromCheckout(ctx context.Context, to Warming, from *inventory.Install) ([]Given, error) {
	lock, err := e.lockAndRecover(ctx, to.Worktree.Path, wait)
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	var gifts []Given
	for rel, tree := range from.Folders {
		var tally folder.Tally
		tree.Each(tally.Add)
		caches := slices.DeleteFunc(slices.Clone(from.Caches), func(cache string) bool { return filepath.Dir(cache) != rel })
		gifts = append(gifts, Given{Path: rel, Method: Copied, Bytes: tally.Bytes, Caches: caches})
	}
	if !folder.CanClone(from.Checkout, to.Worktree.Path) {
		if err := to.checkRoom(gifts); err != nil {
			return nil, err
		}
	}
	return e.give(ctx, to, gifts, func(gift *Given, dir string) error {
		source := filepath.Join(from.Checkout, gift.Path)
		cloned, err := folder.Copy(ctx, source, dir, from.Folders[gift.Path], to.Project.Changed)
		if cloned {
			gift.Method = Cloned
		}
		if err == nil && gift.Path == to.Project.TopFolder() { // the last
			err = from.CheckUnchanged(ctx)
		}
		return err
	})
}

// WarmFromStore gives the project the folders of one archive.
func (e *Engine) WarmFromStore(ctx context.Context, to Warming, from []archive.HeldFolder) ([]Given, error) {
	stored := from[0].Archive
	lock, err := e.lockAndRecover(ctx, to.Worktree.Path, wait)
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	reading, err := e.lockForReading(ctx, stored)
	if err != nil {
		return nil, err
	}
	defer reading.Release()
	if err := stored.CheckList(); err != nil {
		return nil, err
	}
	var gifts []Given
	for _, held := range from {
		if !held.About().IsWhole() {
			return nil, fmt.Errorf("it no longer has %s", held.Path())
		}
		gifts = append(gifts, Given{Path: held.Path(), Method: Unpacked, Bytes: held.About().Bytes})
	}
	if err := to.checkRoom(gifts); err != nil {
		return nil, err
	}
	return e.give(ctx, to, gifts, func(gift *Given, dir string) (err error) {
		held, _ := stored.Folder(gift.Path)
		gift.Caches, err = held.BuildForAnother(ctx, dir, to.Project.Changed)
		return err
	})
}

// checkRoom keeps a copy that cannot fit from filling the disk under other programs.
func (w Warming) checkRoom(gifts []Given) error {
	var bytes int64
	for _, gift := range gifts {
		bytes += gift.Bytes
	}
	if disk, err := folder.DiskOf(w.Worktree.Path); err == nil && !disk.HasRoom(bytes) {
		return fmt.Errorf("a copy takes %s: %w", text.Size(bytes), unix.ENOSPC)
	}
	return nil
}

func (w Warming) isInstalled() bool {
	return !inventory.LacksInstall(filepath.Join(w.Worktree.Path, w.Project.TopFolder()))
}

// wanted returns the gifts whose places are free, in the project's order. That has the top folder last, so
// a project that has it has them all.
func (w Warming) wanted(gifts []Given) []Given {
	var wanted []Given
	for _, rel := range w.Project.Folders() {
		i := slices.IndexFunc(gifts, func(gift Given) bool { return gift.Path == rel })
		if i >= 0 && inventory.LacksInstall(filepath.Join(w.Worktree.Path, rel)) {
			wanted = append(wanted, gifts[i])
		}
	}
	return wanted
}

// give builds all the folders beside the worktree, and only then moves them in. It needs the lock of the path.
func (e *Engine) give(
	ctx context.Context, to Warming, gifts []Given, build func(gift *Given, dir string) error,
) ([]Given, error) {
	if !git.IsCheckout(to.Worktree.Path) {
		return nil, ErrGone
	}
	if to.isInstalled() {
		return nil, ErrInstalled
	}
	gifts = to.wanted(gifts)
	entry := newEntry(unpacking, to.Repo.GitDir, to.Worktree)
	var paths []string
	for _, gift := range gifts {
		paths = append(paths, gift.Path)
	}
	entry.Parts = text.Raws(paths)
	entry.saveTimesAboveParts()
	if err := e.writeEntry(entry); err != nil {
		return nil, err
	}
	if err := os.Mkdir(entry.stagingDir(), 0o700); err != nil {
		return nil, e.abort(ctx, entry, err)
	}
	for i := range gifts {
		if err := build(&gifts[i], entry.stagedPart(i)); err != nil {
			return nil, e.abort(ctx, entry, err)
		}
	}
	if to.isInstalled() { // an installer has begun meanwhile
		return nil, e.abort(ctx, entry, ErrInstalled)
	}
	for i := range gifts {
		if err := entry.movePartIn(ctx, i); err != nil {
			return nil, e.abort(ctx, entry, err)
		}
	}
	if err := inventory.UpdateTrimNote(to.Worktree.Admin, paths); err != nil {
		e.warn(err)
	}
	return gifts, e.finishOrRollBack(ctx, entry)
}

func (j journalEntry) stagedPart(i int) string { return filepath.Join(j.stagingDir(), strconv.Itoa(i)) }

func (j journalEntry) movePartIn(ctx context.Context, i int) error {
	if err := folder.MakeParents(string(j.Path), string(j.Parts[i])); err != nil { // it follows no symlink
		return err
	}
	_ = unix.Rmdir(j.part(i)) // at most an empty folder
	err := j.moveCachesAside(ctx, i, j.stagedPart(i))
	if err == nil {
		err = folder.RenameReadOnly(j.stagedPart(i), j.part(i))
	}
	if errors.Is(err, fs.ErrExist) || errors.Is(err, errPlaceTaken) {
		return ErrInstalled
	}
	return err
}

package reclaim

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"worktree-care/internal/archive"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/inventory/donor"
	"worktree-care/internal/inventory/known"
)

// Warming is a project in a linked worktree that lacks its dependency folders.
//
// Every entry that it gets has the time of the project's lock file. So the install is no older than that, nothing in
// it is newer than its stamp, and the worktree looks no more recently used than it was.
type Warming struct {
	Repo     *inventory.Repository
	Worktree git.Worktree
	Project  *donor.Project
}

// Method is how a folder got into a worktree.
type Method string

// The methods.
const (
	Cloned   Method = "clone"
	Copied   Method = "copy"
	Unpacked Method = "unpack"
)

// Installed is a dependency folder that a worktree got from another.
type Installed struct {
	Path   string
	Method Method
	folder.Size
	Caches []string // the paths of what was left out
}

// ErrInstalled is for a project that has its folders already.
var ErrInstalled = errors.New("it is installed already")

// WarmFromCheckout gives the project the folders of another checkout.
func (e *Engine) WarmFromCheckout(ctx context.Context, to Warming, from *donor.Install) ([]Installed, error) {
	lock, err := e.lockAndRecover(ctx, to.Worktree.Path, wait)
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	var incoming []Installed
	for rel, tree := range from.Folders {
		caches := slices.DeleteFunc(slices.Clone(from.Caches), func(cache string) bool { return filepath.Dir(cache) != rel })
		incoming = append(incoming, Installed{Path: rel, Method: Copied, Size: folder.SizeOf(tree), Caches: caches})
	}
	if err := to.checkRoom(incoming, folder.CanClone(from.Checkout, to.Worktree.Path)); err != nil {
		return nil, err
	}
	return e.installFolders(ctx, to, incoming, func(dependency *Installed, dir string) error {
		source := filepath.Join(from.Checkout, dependency.Path)
		cloned, err := folder.Copy(ctx, source, dir, from.Folders[dependency.Path], to.Project.Changed)
		if cloned {
			dependency.Method = Cloned
		}
		if err == nil && dependency.Path == to.Project.TopFolder() { // the last
			err = from.CheckUnchanged(ctx)
		}
		return err
	})
}

// WarmFromStore gives the project the folders of one archive.
func (e *Engine) WarmFromStore(ctx context.Context, to Warming, from []archive.StoredDependency) ([]Installed, error) {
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
	var incoming []Installed
	for _, held := range from {
		if !held.About().IsWhole() {
			return nil, fmt.Errorf("it no longer has %s", held.Path())
		}
		incoming = append(incoming, Installed{Path: held.Path(), Method: Unpacked, Size: held.About().Size()})
	}
	if err := to.checkRoom(incoming, false); err != nil {
		return nil, err
	}
	folders := stored.FoldersByPath()
	return e.installFolders(ctx, to, incoming, func(dependency *Installed, dir string) (err error) {
		dependency.Caches, err = folders[dependency.Path].BuildForAnother(ctx, dir, to.Project.Changed)
		return err
	})
}

// checkRoom keeps a copy that cannot fit from filling the disk under other programs. Half an install is of no use.
func (w Warming) checkRoom(incoming []Installed, areClones bool) error {
	const entrySize = 1 << 10 // about what the inode and the name of a clone take
	var size folder.Size
	for _, dependency := range incoming {
		size.Entries += dependency.Entries
		size.Bytes += dependency.Bytes
	}
	if areClones {
		size.Bytes = size.Entries * entrySize
	}
	return folder.Room{}.Take(w.Worktree.Path, size)
}

func (w Warming) isInstalled() bool {
	return !known.LacksInstall(filepath.Join(w.Worktree.Path, w.Project.TopFolder()))
}

// wanted returns the incoming whose places are free, in the project's order. That has the top folder last, so
// a project that has it has them all.
func (w Warming) wanted(incoming []Installed) []Installed {
	var wanted []Installed
	for _, rel := range w.Project.Folders() {
		i := slices.IndexFunc(incoming, func(dependency Installed) bool { return dependency.Path == rel })
		if i >= 0 && known.LacksInstall(filepath.Join(w.Worktree.Path, rel)) {
			wanted = append(wanted, incoming[i])
		}
	}
	return wanted
}

// installFolders builds all the folders beside the worktree, and only then moves them in. It needs the lock of
// the path.
func (e *Engine) installFolders(
	ctx context.Context, to Warming, incoming []Installed, build func(dependency *Installed, dir string) error,
) ([]Installed, error) {
	if !git.IsCheckout(to.Worktree.Path) {
		return nil, ErrGone
	}
	if to.isInstalled() {
		return nil, ErrInstalled
	}
	incoming = to.wanted(incoming)
	var paths []string
	for _, dependency := range incoming {
		paths = append(paths, dependency.Path)
	}
	work, err := e.beginUnpacking(to.Repo.GitDir, to.Worktree, paths)
	if err != nil {
		return nil, err
	}
	if err := work.end(ctx, to.unpack(ctx, work, incoming, build)); err != nil {
		return nil, err
	}
	return incoming, nil
}

func (w Warming) unpack(
	ctx context.Context, work *unpackingWork, incoming []Installed, build func(dependency *Installed, dir string) error,
) error {
	for i := range incoming {
		if err := work.stage(i, func(dir string) error { return build(&incoming[i], dir) }); err != nil {
			return err
		}
	}
	if err := work.syncStaged(); err != nil {
		return err
	}
	if w.isInstalled() { // an installer has begun meanwhile
		return ErrInstalled
	}
	for i := range incoming {
		err := work.moveIn(ctx, i, work.stagedDir(i))
		if errors.Is(err, errPlaceTaken) {
			return ErrInstalled
		}
		if err != nil {
			return err
		}
	}
	return nil
}

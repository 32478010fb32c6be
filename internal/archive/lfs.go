package archive

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/natefinch/atomic"
	"golang.org/x/sys/unix"

	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/inventory/merged"
)

// `git lfs prune` spares the objects of a worktree's HEAD and index, and not those that only an archive's refs reach.
// So the archive keeps those of its own commits and of its index, and a restore gives back any that are gone.

// keepOwnLFS takes the extras, whose commits are the worktree's own too.
func (k *keeper) keepOwnLFS(ctx context.Context, x extras, differing []git.Entry) error {
	storage := k.Repo.LFSObjects()
	if !fileio.Exists(storage) {
		return nil
	}
	own := git.Range{
		From: append([]git.OID{k.Head.Commit}, x.commits...),
		Not:  k.Branches.Tips(merged.AnyBase),
	}
	sums, err := k.Repo.LFSSumsIn(ctx, own)
	if err != nil {
		return err
	}
	staged := slices.DeleteFunc(slices.Clone(k.staged),
		func(e git.Entry) bool { return !e.ID.Valid() || e.Mode == git.ModeSubmodule })
	for _, object := range inventory.FindLFSObjects(ctx, k.Git, storage, slices.Concat(differing, staged)) {
		sums = append(sums, object.SHA256)
	}
	for _, sum := range slices.Compact(slices.Sorted(slices.Values(sums))) {
		object := inventory.LFSObject{Path: filepath.Join(storage, git.LFSPath(sum)), SHA256: sum}
		if err := k.keepLFSObject(object); err != nil {
			return err
		}
	}
	return nil
}

// keepLFSObject links the object or, where no link reaches the archive, copies it. It passes over one that the
// repository lacks, or has damaged.
func (k *keeper) keepLFSObject(object inventory.LFSObject) error {
	info, err := os.Lstat(object.Path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	name := lfsName + "/" + object.SHA256
	if !k.hasLinked(object) {
		sound, err := copyChecked(object.Path, filepath.Join(k.dir, name), object.SHA256)
		if !sound {
			return err
		}
		k.own += info.Size()
	}
	entry := folder.Entry{Path: object.SHA256, Mode: unix.S_IFREG | 0o644, Size: info.Size(), Modified: info.ModTime()}
	k.records = append(k.records, keptRecord{kind: keptLFS, sum: object.SHA256, from: name, area: InAdmin, entry: entry})
	return nil
}

// copyChecked copies a file all at once, and only if it has that SHA-256.
func copyChecked(from, to, wanted string) (sound bool, err error) {
	f, err := os.Open(from)
	if err != nil {
		return false, err
	}
	defer f.Close()
	if sum, _, err := sumOf(f); err != nil || sum != wanted {
		return false, err
	}
	if _, err := f.Seek(0, io.SeekStart); err != nil {
		return false, err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return false, err
	}
	err = atomic.WriteFile(to, f)
	return err == nil, err
}

// ensureLFSObjects gives the repository those of the archive's LFS objects that it lacks.
func (a *Archive) ensureLFSObjects(repo *git.Repo) error {
	records, err := a.keptRecords()
	if err != nil {
		return err
	}
	for _, r := range records {
		if r.kind != keptLFS {
			continue
		}
		to := filepath.Join(repo.LFSObjects(), git.LFSPath(r.sum))
		if fileio.Exists(to) {
			continue
		}
		from := filepath.Join(a.file(keptName), r.from)
		sound, err := copyChecked(from, to, r.sum)
		if err == nil && !sound {
			err = damaged(a.Dir, keptName+"/"+r.from, errors.New("its checksum does not match"))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

package archive

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"worktree-care/internal/failpoint"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
)

// The folders in the kept folder, beside a numbered one for each submodule.
const (
	lfsName    = "lfs"
	stagedName = "staged"
)

// keeper finds what the machine already has, and links it into the archive. Whatever it cannot link, or
// finds damaged, it leaves to be stored, so none of that is an error.
type keeper struct {
	*committer
	dir         string // the kept folder
	work, admin *folder.Cursor
	records     []keptRecord
	nodes       map[*folder.Node]bool
	soundLFS    map[string]bool // by SHA-256, for the objects that have been tried
	own         int64           // the bytes of the files in dir that are no links
}

// linkImmutable takes out of the plan what is immutable and already on the machine, and keeps that alive.
func (a *Archive) linkImmutable(ctx context.Context, c *committer, x extras, plan *storagePlan) (err error) {
	k := &keeper{committer: c, dir: a.file(keptName), nodes: map[*folder.Node]bool{}, soundLFS: map[string]bool{}}
	k.admin, err = folder.OpenCursor(c.Admin)
	if err != nil {
		return err
	}
	defer k.admin.Close()
	if c.Files.Root != nil {
		k.work, err = folder.OpenCursor(c.Path)
		if err != nil {
			return err
		}
		defer k.work.Close()
	}
	if err := k.keepLFS(ctx, x, plan.differing); err != nil {
		return err
	}
	if err := k.keepModules(ctx); err != nil {
		return err
	}
	k.keepStaged()
	k.amend(plan)
	if len(k.records) == 0 {
		return folder.Discard(ctx, k.dir)
	}
	list, err := a.writeKeptList(k.records)
	if err != nil {
		return err
	}
	a.Kept = &Kept{Part: list, Own: k.own}
	// This is the reading back, which also shows that each blob that stands in for a file is there.
	return a.extractKept(ctx, func(Area, folder.Entry, io.Reader) error { return nil })
}

// amend tells the plan what not to store, and what the submodules' repositories add.
func (k *keeper) amend(plan *storagePlan) {
	if plan.kept == nil {
		plan.kept = map[*folder.Node]bool{}
	}
	maps.Copy(plan.kept, k.nodes)
	for _, r := range k.records {
		if r.area == InWorktree {
			plan.stored -= r.entry.Size
		}
	}
	plan.stored += k.own
	if modules := k.Files.Admin.Child(git.ModulesName); modules != nil {
		modules.Each(func(n *folder.Node) {
			if n.IsFile() && !k.nodes[n] {
				plan.stored += n.Size
			}
		})
	}
}

// standIn records that an entry is not stored.
func (k *keeper) standIn(n *folder.Node, r keptRecord) {
	k.nodes[n] = true
	k.records = append(k.records, r)
}

// link makes name, in the kept folder, a hard link to the regular file at source.
func (k *keeper) link(source, name string) error {
	failpoint.Reached("link")
	info, err := os.Lstat(source)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fs.ErrInvalid
	}
	target := filepath.Join(k.dir, name)
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	return os.Link(source, target)
}

// sum reads a file of the kept folder.
func (k *keeper) sum(name string) (sum string, size int64, err error) {
	f, err := os.Open(filepath.Join(k.dir, name))
	if err != nil {
		return "", 0, err
	}
	defer f.Close()
	return sumOf(f)
}

// isPlain reports whether a record says all about a file: it has no other name and no extended attribute.
func isPlain(c *folder.Cursor, rel string, n *folder.Node) bool {
	if n == nil || !n.IsFile() || n.Links > 1 {
		return false
	}
	f, err := c.Open(rel)
	if err != nil {
		return false
	}
	defer f.Close()
	attributes, err := folder.Attributes(f)
	return err == nil && len(attributes) == 0
}

// keepLFS keeps those of the differing files that are untouched LFS files of shared history, and the
// objects that a prune would take.
func (k *keeper) keepLFS(ctx context.Context, x extras, differing []string) error {
	filtered, err := k.Git.Filtered(ctx, differing)
	if err != nil {
		return err
	}
	entries := slices.DeleteFunc(slices.Clone(k.indexed.Files), func(e git.Entry) bool { return !filtered[e.Path] })
	objects, err := k.SharedLFS(ctx, entries)
	if err != nil {
		return err
	}
	for _, rel := range slices.Sorted(maps.Keys(objects)) {
		k.keepLFSFile(InWorktree, rel, objects[rel])
	}
	return errors.Join(k.keepOwnLFS(ctx, x, entries), ctx.Err())
}

// keepLFSFile keeps a file if both it and the object have the bytes that the pointer names.
func (k *keeper) keepLFSFile(area Area, rel string, object inventory.LFSObject) {
	cursor := k.work
	n := k.Files.Root.Find(rel)
	if area == InAdmin {
		cursor = k.admin
		n = k.Files.Admin.Find(rel)
	}
	if !isPlain(cursor, rel, n) {
		return
	}
	sum, err := sumOfFile(cursor, rel)
	if err != nil || sum != object.SHA256 {
		return
	}
	if k.hasLinked(object) {
		name := lfsName + "/" + sum
		k.standIn(n, keptRecord{kind: keptFile, sum: sum, from: name, area: area, entry: entryOfNode(rel, n)})
	}
}

// hasLinked tries once to link an LFS object into the kept folder, and reports whether it is there and sound.
func (k *keeper) hasLinked(object inventory.LFSObject) bool {
	if _, tried := k.soundLFS[object.SHA256]; !tried {
		k.soundLFS[object.SHA256] = k.linkLFSObject(object, lfsName+"/"+object.SHA256)
	}
	return k.soundLFS[object.SHA256]
}

func (k *keeper) linkLFSObject(object inventory.LFSObject, name string) (sound bool) {
	if err := k.link(object.Path, name); err != nil {
		return false
	}
	sum, _, err := k.sum(name)
	if err != nil || sum != object.SHA256 {
		_ = fileio.Remove(filepath.Join(k.dir, name))
		return false
	}
	return true
}

// keepStaged keeps the large blobs that `git add` has already written, so that the bundle need not repeat them.
func (k *keeper) keepStaged() {
	for _, e := range k.staged {
		if !e.ID.Valid() || slices.Contains(k.unbundled, e.ID) {
			continue
		}
		loose := git.LoosePath(e.ID)
		source := filepath.Join(k.Repo.GitDir, git.ObjectsName, loose)
		info, err := os.Lstat(source)
		if err != nil || info.Size() < largeEdit {
			continue
		}
		name := stagedName + "/" + loose
		if err := k.link(source, name); err != nil {
			continue
		}
		sum, size, sumErr := k.sum(name)
		checkErr := git.CheckLoose(filepath.Join(k.dir, name), e.ID)
		if errors.Join(sumErr, checkErr) != nil {
			_ = fileio.Remove(filepath.Join(k.dir, name))
			continue
		}
		entry := folder.Entry{Path: loose, Mode: unix.S_IFREG | 0o444, Size: size, Modified: info.ModTime()}
		k.records = append(k.records, keptRecord{kind: keptStaged, sum: sum, from: name, area: InAdmin, entry: entry})
		k.unbundled = append(k.unbundled, e.ID)
	}
}

package archive

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
)

// maxPackFactor bounds a pack of the main checkout's copy, in times the size of the submodule's own objects,
// since a restore gives the submodule all of it.
const maxPackFactor = 4

// errNothingShared is why a submodule is stored whole, when nothing went wrong.
var errNothingShared = errors.New("the main checkout's copy has nothing to stand in for it")

// moduleKeeper makes, in the kept folder, an objects folder that has every object of one submodule.
type moduleKeeper struct {
	*keeper
	inventory.Module
	client  git.Client
	name    string           // of the objects folder, in the kept folder
	objects map[git.OID]bool // the submodule's; true while the kept folder lacks it
}

// keepModules goes through the repositories of submodules, nested ones too.
func (k *keeper) keepModules(ctx context.Context) error {
	for i, module := range k.ModulesWithCopy(k.Files.Root, k.Files.Admin, k.Submodules) {
		m := moduleKeeper{keeper: k, Module: module, name: strconv.Itoa(i + 1), objects: map[git.OID]bool{}}
		if err := m.keep(ctx); err != nil {
			if err := folder.Discard(ctx, filepath.Join(k.dir, m.name)); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// keep records nothing if it returns an error.
func (m *moduleKeeper) keep(ctx context.Context) (err error) {
	bare := git.Client{GitDir: filepath.Join(m.Admin, m.GitDir), Timeout: m.Git.Timeout}.WithoutFiles()
	m.client, err = bare.Configured(ctx)
	if err != nil {
		return err
	}
	if err := m.listObjects(ctx); err != nil {
		return err
	}
	if err := m.linkPacks(ctx); err != nil {
		return err
	}
	m.linkLoose()
	ownSize, err := m.packTheRest(ctx)
	if err != nil {
		return err
	}
	added, err := m.describeObjects(ctx)
	if err != nil {
		return err
	}
	m.own += ownSize
	m.records = append(m.records, added...)
	for _, rel := range slices.Sorted(maps.Keys(m.ObjectFiles)) {
		n := m.ObjectFiles[rel]
		entry := entryOfNode(m.inAdmin(rel), n)
		m.standIn(n, keptRecord{kind: keptReplaced, sum: noValue, from: noValue, area: InAdmin, entry: entry})
	}
	m.keepCheckout(ctx)
	m.keepLFSObjects()
	return nil
}

// inAdmin gives the path in the admin folder of a file of the submodule's objects folder.
func (m *moduleKeeper) inAdmin(rel string) string { return path.Join(m.GitDir, git.ObjectsName, rel) }

// inKept gives the full path of a file of the new objects folder.
func (m *moduleKeeper) inKept(rel string) string { return filepath.Join(m.dir, m.name, rel) }

func (m *moduleKeeper) linkFromCopy(rel string) error {
	return m.link(filepath.Join(m.Copy, git.ObjectsName, rel), m.name+"/"+rel)
}

// listObjects lists all of them, reachable or not.
func (m *moduleKeeper) listObjects(ctx context.Context) error {
	for rel := range m.ObjectFiles {
		if id, isLoose := git.LooseID(rel); isLoose {
			m.objects[id] = true
		}
		stem, isPack := strings.CutSuffix(rel, ".pack")
		if !isPack {
			continue
		}
		ids, err := m.client.PackedIDs(ctx, filepath.Join(m.Admin, m.inAdmin(stem+".idx")))
		if err != nil {
			return err
		}
		for _, id := range ids {
			m.objects[id] = true
		}
	}
	return nil
}

func (m *moduleKeeper) lacks(id git.OID) bool { return m.objects[id] }

// lacking returns the objects that the kept folder does not have yet.
func (m *moduleKeeper) lacking() []git.OID {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.objects)), func(id git.OID) bool { return !m.lacks(id) })
}

// linkPacks links the packs of the main checkout's copy that are of use.
func (m *moduleKeeper) linkPacks(ctx context.Context) error {
	packs, err := fileio.List(filepath.Join(m.Copy, git.ObjectsName, "pack"), ".pack")
	if err != nil {
		return err
	}
	for _, pack := range packs {
		rel := "pack/" + filepath.Base(pack)
		info, err := os.Lstat(pack)
		if err != nil || !git.IsPackFile(rel) || info.Size() > maxPackFactor*m.Size {
			continue
		}
		index := strings.TrimSuffix(rel, ".pack") + ".idx"
		if m.linkPack(ctx, rel, index) == nil {
			continue
		}
		for _, file := range []string{rel, index} {
			if err := fileio.Remove(m.inKept(file)); err != nil {
				return err
			}
		}
	}
	return nil
}

// linkPack links before it reads, so that a gc in the copy cannot come between the two.
func (m *moduleKeeper) linkPack(ctx context.Context, pack, index string) error {
	for _, file := range []string{pack, index} {
		if err := m.linkFromCopy(file); err != nil {
			return err
		}
	}
	return m.takeIn(ctx, m.inKept(index))
}

// takeIn checks a pack of the kept folder, since the submodule may have the last sound copy, and counts its objects.
func (m *moduleKeeper) takeIn(ctx context.Context, index string) error {
	ids, err := m.client.PackedIDs(ctx, index)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(ids, m.lacks) {
		return errNothingShared
	}
	if err := m.client.CheckPack(ctx, index); err != nil {
		return err
	}
	for _, id := range ids {
		if m.lacks(id) {
			m.objects[id] = false
		}
	}
	return nil
}

func (m *moduleKeeper) linkLoose() {
	for _, id := range m.lacking() {
		rel := git.LoosePath(id)
		if m.linkFromCopy(rel) != nil {
			continue
		}
		if git.CheckLoose(m.inKept(rel), id) != nil {
			_ = fileio.Remove(m.inKept(rel))
			continue
		}
		m.objects[id] = false
	}
}

// packTheRest copies the objects that only the submodule has, and returns the bytes that this took.
func (m *moduleKeeper) packTheRest(ctx context.Context) (size int64, err error) {
	rest := m.lacking()
	if len(rest) == len(m.objects) {
		return 0, errNothingShared
	}
	if len(rest) == 0 {
		return 0, nil
	}
	dir := m.inKept("pack")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return 0, err
	}
	linked, err := fileio.List(dir, "")
	if err != nil {
		return 0, err
	}
	if err := m.client.WritePack(ctx, dir, rest); err != nil {
		return 0, err
	}
	files, err := fileio.List(dir, "")
	if err != nil {
		return 0, err
	}
	for _, file := range files {
		if slices.Contains(linked, file) {
			continue
		}
		info, err := os.Lstat(file)
		if err == nil && strings.HasSuffix(file, ".idx") {
			err = m.takeIn(ctx, file)
		}
		if err != nil {
			return 0, err
		}
		size += info.Size()
	}
	if len(m.lacking()) > 0 {
		return 0, errors.New("the new pack lacks objects")
	}
	return size, nil
}

// describeObjects makes the records that bring the new objects folder into the submodule.
func (m *moduleKeeper) describeObjects(ctx context.Context) (records []keptRecord, err error) {
	root, err := folder.Walk(ctx, m.inKept(""))
	if err != nil {
		return nil, err
	}
	objectsFolder := m.Files.Admin.Find(m.inAdmin(""))
	root.Visit("", func(rel string, n *folder.Node) bool {
		if err != nil {
			return false
		}
		r := keptRecord{kind: keptObjects, sum: noValue, from: path.Join(m.name, rel), area: InAdmin}
		r.entry = entryOfNode(m.inAdmin(rel), objectsFolder)
		former := m.Files.Admin.Find(r.entry.Path)
		switch {
		case n.IsFile() && former != nil:
			r.entry = entryOfNode(r.entry.Path, former)
		case n.IsFile():
			r.entry.Mode = unix.S_IFREG | r.entry.Mode&0o444
		case former != nil || len(n.Children) == 0:
			return true
		default:
			r.kind = keptFolder
		}
		if n.IsFile() {
			r.sum, r.entry.Size, err = m.sum(r.from)
		}
		records = append(records, r)
		return true
	})
	return records, err
}

// keepCheckout keeps the submodule's files that are, byte for byte, its blobs or LFS objects of the copy.
func (m *moduleKeeper) keepCheckout(ctx context.Context) {
	if m.Checkout == "" {
		return
	}
	index, err := m.client.Index(ctx)
	if err != nil {
		return
	}
	var differing []git.Entry
	for _, e := range index {
		rel := folder.Join(m.Checkout, e.Path)
		n := m.Files.Root.Find(rel)
		_, isThere := m.objects[e.ID]
		if !isThere || m.nodes[n] || !isPlain(m.work, rel, n) {
			continue
		}
		if !m.isBlob(rel, n, e.ID) {
			differing = append(differing, e)
			continue
		}
		entry := entryOfNode(rel, n)
		m.standIn(n, keptRecord{kind: keptBlob, sum: string(e.ID), from: m.name, area: InWorktree, entry: entry})
	}
	storage := m.CopyLFS()
	if !fileio.Exists(storage) {
		return
	}
	objects := inventory.FindLFSObjects(ctx, m.client, storage, differing)
	for _, rel := range slices.Sorted(maps.Keys(objects)) {
		m.keepLFSFile(InWorktree, folder.Join(m.Checkout, rel), objects[rel])
	}
}

func (m *moduleKeeper) isBlob(rel string, n *folder.Node, id git.OID) bool {
	f, err := m.work.Open(rel)
	if err != nil {
		return false
	}
	defer f.Close()
	h := id.Format().Blob(n.Size)
	_, err = io.Copy(h, f)
	return err == nil && git.Sum(h) == id
}

// keepLFSObjects keeps the submodule's own LFS objects that the copy has too.
func (m *moduleKeeper) keepLFSObjects() {
	for _, rel := range slices.Sorted(maps.Keys(m.LFSFiles)) {
		sum := path.Base(rel)
		object := inventory.LFSObject{Path: filepath.Join(m.CopyLFS(), git.LFSPath(sum)), SHA256: sum}
		m.keepLFSFile(InAdmin, rel, object)
	}
}

package inventory

import (
	"maps"
	"slices"

	"worktree-care/internal/folder"
)

// completeFootprint adds to the Footprint what can change while the worktree does not.
func (w *Worktree) completeFootprint() error {
	cursor, err := folder.OpenCursor(w.Path)
	if err != nil {
		return err
	}
	defer cursor.Close()
	f := &w.Footprint
	for _, part := range f.Parts() {
		w.findClones(cursor, part, part == &f.Installed)
	}
	if f.Installed.costsMoreThanItFrees() {
		f.Installed.leaveOutShared()
	}
	w.Bytes = BytesOf(w)
	return nil
}

// findClones moves the part's cloned bytes from Own to Shared. A file system does not say whose clone a
// file is. The likely owners outside the scan are an installer's store and the repository's other checkouts.
func (w *Worktree) findClones(cursor *folder.Cursor, part *Part, installed bool) {
	clones := map[string][]folder.Extent{}
	for _, probe := range part.Probes {
		if extents := cursor.SharedExtents(probe.Path); len(extents) > 0 {
			clones[probe.Path] = extents
		}
	}
	if len(clones) == 0 {
		return
	}
	var othersHave map[folder.Extent]bool
	if !installed {
		othersHave = extentsIn(w.unscanned(), clones)
	}
	disk := keyOf(w.Disk.Mount)
	part.Shared = slices.Clone(part.Shared) // the cache has the original
	for _, probe := range part.Probes {
		for _, extent := range clones[probe.Path] {
			share := folder.SharedPart([]folder.Extent{extent}, probe.Blocks)
			block := Block{ID: disk ^ extent.Place, Bytes: int64(share * float64(probe.Bytes)), Held: 1}
			if installed || othersHave[extent] {
				block.Owners = OwnedElsewhere
			}
			part.Own -= block.Bytes
			part.Shared = append(part.Shared, block)
		}
	}
}

// extentsIn returns the shared extents that the checkouts have at the paths of some clones.
func extentsIn(checkouts []string, clones map[string][]folder.Extent) map[folder.Extent]bool {
	found := map[folder.Extent]bool{}
	isSought := func(extent folder.Extent) bool { return !found[extent] }
	for _, checkout := range checkouts {
		cursor, err := folder.OpenCursor(checkout)
		if err != nil {
			continue
		}
		for _, rel := range slices.Sorted(maps.Keys(clones)) {
			if slices.ContainsFunc(clones[rel], isSought) {
				maps.Copy(found, setOf(cursor.SharedExtents(rel)))
			}
		}
		cursor.Close()
	}
	return found
}

// otherCheckouts returns the main checkout, and the repository's worktrees that are not in the group.
func (g Group) otherCheckouts() []string {
	others := []string{g.Repo.Path}
	inGroup := setOf(g.Worktrees)
	all, _ := g.Repo.Worktrees() // the group was found the same way
	for _, linked := range all {
		if !inGroup[linked] {
			others = append(others, linked.Path)
		}
	}
	return others
}

func (p *Part) costsMoreThanItFrees() bool { return len(p.Shared) > 0 && p.Stored() > p.Own }

// leaveOutShared shrinks the pieces to what the files that are not shared would take.
func (p *Part) leaveOutShared() {
	var shared int64
	for _, block := range p.Shared {
		shared += block.Bytes
	}
	ownShare := float64(p.Own) / float64(max(p.Own+shared, 1))
	p.Pieces = slices.Clone(p.Pieces) // the cache has the original
	for i := range p.Pieces {
		p.Pieces[i].Bytes = int64(float64(p.Pieces[i].Bytes) * ownShare)
	}
}

// findLeftOut fills in the LeftOut of each dependency folder that would cost more to store than it frees.
func (w *Worktree) findLeftOut() error {
	cursor, err := folder.OpenCursor(w.Path)
	if err != nil {
		return err
	}
	defer cursor.Close()
	fs := folder.FileSystemOf(w.Path)
	for i, d := range w.Files.Dependencies {
		if d.Installer == "" {
			continue
		}
		b := newPartBuilder(fs)
		d.Node.EachIn(folder.Parent(d.Path), func(dir string, n *folder.Node) { b.add(dir, n, true) })
		part := b.finish(cursor)
		w.findClones(cursor, &part, true)
		if part.costsMoreThanItFrees() {
			w.Files.Dependencies[i].LeftOut = sharedSinceInstall(cursor, fs, d, w.Files.Root)
		}
	}
	return nil
}

// sharedSinceInstall returns the files of d that have a link outside the worktree, or a whole clone outside
// the folder, and that are no newer than the install: an edit writes through a hard link.
func sharedSinceInstall(
	cursor *folder.Cursor, fs folder.FileSystem, d DependencyFolder, root *folder.Node,
) map[*folder.Node]bool {
	linksInside := map[uint64]uint32{}
	root.Each(func(n *folder.Node) {
		if n.IsFile() && n.Links > 1 {
			linksInside[n.Inode]++
		}
	})
	shared := map[*folder.Node]bool{}
	clonesAt := map[uint64][]*folder.Node{}
	d.Node.EachIn(folder.Parent(d.Path), func(dir string, n *folder.Node) {
		switch {
		case !n.IsFile() || n.ModTime().After(d.InstalledAt):
		case n.Links > 1 && linksInside[n.Inode] < n.Links:
			shared[n] = true
		case fs.Clones && fs.Blocks(n) > 0:
			extents := cursor.SharedExtents(folder.Join(dir, n.Name))
			if folder.SharedPart(extents, n.Size) == 1 {
				clonesAt[extents[0].Place] = append(clonesAt[extents[0].Place], n)
			}
		}
	})
	for _, clones := range clonesAt {
		if len(clones) == 1 { // or they may be clones only of each other
			shared[clones[0]] = true
		}
	}
	return shared
}

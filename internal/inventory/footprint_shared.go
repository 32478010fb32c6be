package inventory

import (
	"maps"
	"slices"

	"worktree-care/internal/folder"
	"worktree-care/internal/lists"
)

// completeFootprint adds to the Footprint what can change while the worktree does not.
func (w *Worktree) completeFootprint() error {
	cursor, err := folder.OpenCursor(w.Path)
	if err != nil {
		return err
	}
	defer cursor.Close()
	f := &w.Footprint
	for _, part := range []*SizeClass{&f.Output, &f.Data, &f.Checkout} {
		w.findClones(cursor, part, false)
	}
	f.Dependencies = slices.Clone(f.Dependencies) // the cache has the original
	for i := range f.Dependencies {
		w.findClones(cursor, &f.Dependencies[i].SizeClass, f.Dependencies[i].HasInstaller)
	}
	w.Bytes = BytesOf(w)
	return nil
}

// findClones moves the part's cloned bytes from Own to Shared. A file system does not say whose clone a
// file is. The likely owners outside the scan are an installer's store and the repository's other checkouts.
func (w *Worktree) findClones(cursor *folder.Cursor, part *SizeClass, installed bool) {
	clones := map[string][]folder.Extent{}
	for _, probe := range part.Probes {
		if extents := cursor.SharedExtents(probe.Path); len(extents) > 0 {
			clones[probe.Path] = extents
		}
	}
	if len(clones) == 0 {
		return
	}
	snapshotted := w.mayBeInSnapshot()
	var othersHave map[folder.Extent]bool
	if !installed || snapshotted {
		othersHave = extentsIn(w.unscanned(), clones)
	}
	disk := keyOf(w.Disk.Mount)
	part.Shared = slices.Clone(part.Shared) // the cache has the original
	for _, probe := range part.Probes {
		for _, extent := range clones[probe.Path] {
			share := folder.SharedPart([]folder.Extent{extent}, probe.Blocks)
			block := Block{ID: disk ^ extent.Place, Bytes: int64(share * float64(probe.Bytes)), Held: 1}
			block.InSnapshot = snapshotted || extent.InSnapshot
			if (installed && !block.InSnapshot) || othersHave[extent] {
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
				maps.Copy(found, lists.Set(cursor.SharedExtents(rel)))
			}
		}
		cursor.Close()
	}
	return found
}

// otherCheckouts returns the main checkout, and the repository's worktrees that are not in the group.
func (g Group) otherCheckouts() []string {
	others := []string{g.Repo.Path}
	inGroup := lists.Set(g.Worktrees)
	all, _ := g.Repo.Worktrees() // the group was found the same way
	for _, linked := range all {
		if !inGroup[linked] {
			others = append(others, linked.Path)
		}
	}
	return others
}

package inventory

import (
	"cmp"
	"slices"

	"worktree-care/internal/folder"
	"worktree-care/internal/text"
)

// footprintReader sorts the entries of a worktree into the parts of its Footprint.
type footprintReader struct {
	w          *Worktree
	tracked    map[*folder.Node]bool
	edited     map[*folder.Node]bool
	submodules map[string]bool               // those whose tracked files are stored too
	tops       map[*folder.Node]*partBuilder // the entries that go to one part with all beneath them

	output, data, checkout *partBuilder
}

// readFootprint finds all of the Footprint that depends on the worktree alone.
func (w *Worktree) readFootprint(files *Files, submodules []Submodule) (Footprint, error) {
	cursor, err := folder.OpenCursor(w.Path)
	if err != nil {
		return Footprint{}, err
	}
	defer cursor.Close()
	r := newFootprintReader(w, files, submodules)
	modules := w.ModulesWithCopy(files.Root, files.Admin, submodules)
	for _, m := range modules {
		delete(r.submodules, m.Checkout)
	}
	groups := groupDependencies(files.Dependencies)
	for _, group := range groups {
		builder := newPartBuilder(r.output.fs)
		for _, d := range group {
			r.tops[d.Node] = builder
		}
	}
	r.checkout.add("", files.Root, false)
	r.addChildren("", files.Root, false)
	footprint := Footprint{
		Output:   r.output.finish(cursor),
		Data:     r.data.finish(cursor),
		Checkout: r.checkout.finish(cursor),
	}
	for _, group := range groups {
		part := DependencySize{SizeClass: r.tops[group[0].Node].finish(cursor), HasInstaller: group[0].Installer != ""}
		for _, d := range group {
			part.Folders = append(part.Folders, d.Path)
		}
		footprint.Dependencies = append(footprint.Dependencies, part)
	}
	footprint.Output.Listing = 0

	admin, err := w.readAdminPart(files.Admin, modules)
	footprint.Checkout.Own += admin.Own
	footprint.Checkout.Shared = append(footprint.Checkout.Shared, admin.Shared...)
	footprint.Checkout.Listing += admin.Stored()
	return footprint, err
}

func newFootprintReader(w *Worktree, files *Files, submodules []Submodule) *footprintReader {
	fs := folder.FileSystemOf(w.Path)
	r := &footprintReader{
		w:          w,
		tracked:    files.tracked,
		edited:     map[*folder.Node]bool{},
		submodules: map[string]bool{},
		tops:       map[*folder.Node]*partBuilder{},
		output:     newPartBuilder(fs),
		data:       newPartBuilder(fs),
		checkout:   newPartBuilder(fs),
	}
	for _, change := range files.Changes {
		r.edited[files.Root.Find(change.Path)] = true
	}
	for _, submodule := range submodules {
		r.submodules[submodule.Path] = true
	}
	for _, n := range files.Droppable {
		r.tops[n] = r.output
	}
	return r
}

func (r *footprintReader) addChildren(rel string, dir *folder.Node, inSubmodule bool) {
	for i := range dir.Children {
		n := &dir.Children[i]
		switch part := r.tops[n]; {
		case n.Mount:
		case part != nil:
			n.EachIn(rel, func(dir string, n *folder.Node) { part.add(dir, n, part != r.output) })
		case n.IsDir():
			below := folder.Join(rel, n.Name)
			if !r.w.holdsSibling(below, n) {
				r.checkout.add(rel, n, false)
				r.addChildren(below, n, inSubmodule || r.submodules[below])
			}
		case r.tracked[n] || n.Name == ".git":
			r.checkout.add(rel, n, inSubmodule || r.edited[n])
		default:
			r.data.add(rel, n, true)
		}
	}
}

// readAdminPart takes it that an archive does not copy a submodule's history which the main checkout has too.
func (w *Worktree) readAdminPart(admin *folder.Node, modules []Module) (SizeClass, error) {
	cursor, err := folder.OpenCursor(w.Admin)
	if err != nil {
		return SizeClass{}, err
	}
	defer cursor.Close()
	b := newPartBuilder(folder.FileSystemOf(w.Admin))
	inMain := map[*folder.Node]bool{}
	for _, m := range modules {
		for _, n := range m.ObjectFiles {
			inMain[n] = true
		}
		for _, n := range m.LFSFiles {
			inMain[n] = true
		}
	}
	b.add("", admin, false)
	for i := range admin.Children {
		admin.Children[i].EachIn("", func(dir string, n *folder.Node) { b.add(dir, n, !inMain[n]) })
	}
	return b.finish(cursor), nil
}

// groupDependencies gives each folder a group of its own, but puts a small one with the largest of its install.
// Each group starts with its largest folder.
func groupDependencies(folders []DependencyFolder) [][]DependencyFolder {
	const small = 1 << 20
	type install struct {
		rule     *rule
		lockFile text.Raw
	}
	largestFirst := func(a, b DependencyFolder) int { return cmp.Compare(b.Bytes, a.Bytes) }
	var groups [][]DependencyFolder
	firstGroup := map[install]int{}
	for _, d := range slices.SortedStableFunc(slices.Values(folders), largestFirst) {
		key := install{d.rule, d.LockFile}
		first, found := firstGroup[key]
		if found && d.Bytes < small {
			groups[first] = append(groups[first], d)
			continue
		}
		if !found {
			firstGroup[key] = len(groups)
		}
		groups = append(groups, []DependencyFolder{d})
	}
	return groups
}

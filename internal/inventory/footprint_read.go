package inventory

import (
	"slices"

	"worktree-care/internal/folder"
)

// footprintReader sorts the entries of a worktree into the parts of its Footprint.
type footprintReader struct {
	w          *Worktree
	tracked    map[*folder.Node]bool
	edited     map[*folder.Node]bool
	submodules map[string]bool               // those whose tracked files are stored too
	tops       map[*folder.Node]*partBuilder // the entries that go to one part with all beneath them

	output, dependencies, installed, data, checkout *partBuilder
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
	r.checkout.add("", files.Root, false)
	r.addChildren("", files.Root, false)
	footprint := Footprint{
		Output:       r.output.finish(cursor),
		Dependencies: r.dependencies.finish(cursor),
		Installed:    r.installed.finish(cursor),
		Data:         r.data.finish(cursor),
		Checkout:     r.checkout.finish(cursor),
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
		w:            w,
		tracked:      files.tracked,
		edited:       map[*folder.Node]bool{},
		submodules:   map[string]bool{},
		tops:         map[*folder.Node]*partBuilder{},
		output:       newPartBuilder(fs),
		dependencies: newPartBuilder(fs),
		installed:    newPartBuilder(fs),
		data:         newPartBuilder(fs),
		checkout:     newPartBuilder(fs),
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
	for _, d := range files.Dependencies {
		r.tops[d.Node] = r.dependencies
		if d.Installer != "" {
			r.tops[d.Node] = r.installed
		}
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
func (w *Worktree) readAdminPart(admin *folder.Node, modules []Module) (Part, error) {
	cursor, err := folder.OpenCursor(w.Admin)
	if err != nil {
		return Part{}, err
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

// WithoutDependencies returns a copy of an inspected worktree in which a trim finds only compiler output.
func (w *Worktree) WithoutDependencies() *Worktree {
	files := *w.Files
	files.Dependencies = nil
	narrowed := *w
	narrowed.Files = &files
	isDependencies := func(b BuildFolder) bool { return b.Class == Dependencies }
	narrowed.BuildFolders = slices.DeleteFunc(slices.Clone(w.BuildFolders), isDependencies)
	return &narrowed
}

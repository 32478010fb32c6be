package setup

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"worktree-care/internal/archive"
	"worktree-care/internal/inventory"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// CheckArchives verifies every archive, and looks for refs whose archive is gone.
func (d *Doctor) CheckArchives(ctx context.Context, catalog archive.Catalog, groups []inventory.Group) {
	known := map[string]bool{}
	for _, dir := range slices.Sorted(maps.Keys(catalog.Unreadable)) {
		known[filepath.Base(dir)] = d.Failed("archives", catalog.Unreadable[dir])
	}
	for _, a := range archive.Date(ctx, catalog.Archives) {
		known[a.ID] = true
		for _, problem := range a.Verify(ctx, a.Repo) {
			d.Failed("archives", problem)
		}
	}
	for _, g := range groups {
		refs, err := g.Repo.Refs(ctx, archive.RefPrefix)
		d.Failed("archives", err)
		for _, ref := range slices.Sorted(maps.Keys(refs)) {
			if id := archive.OwnerOf(ref); id != "" && !known[id] {
				d.found("archives", Advice, "put its folder back, or let it go: git -C "+text.Word(g.Repo.Path)+" update-ref -d "+ref, "%s has no archive folder", ref)
			}
		}
		dir := d.Dirs.Archives(g.Repo.Settings.ArchiveDir)
		for !state.Exists(dir) {
			dir = filepath.Dir(dir)
		}
		if info, err := os.Stat(dir); err != nil || !info.IsDir() || unix.Access(dir, unix.W_OK) != nil {
			d.found("archives", Problem, "make it a folder that you can write, or set worktreeCare.archiveDir", "no archive can be written under %s, so nothing is removed", text.Tilde(dir))
		}
	}
	d.fine("archives", "%s, all sound", text.Count(len(catalog.Archives), "archive"))
}

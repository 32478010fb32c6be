package setup

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"worktree-care/internal/archive"
	"worktree-care/internal/fileio"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/text"
)

// CheckArchives verifies every archive, and looks for refs whose archive is gone.
func (d *Doctor) CheckArchives(ctx context.Context, catalog archive.Catalog, groups []inventory.Group) {
	known := map[string]bool{}
	for _, dir := range slices.Sorted(maps.Keys(catalog.Unreadable)) {
		known[filepath.Base(dir)] = d.Failed("archives", catalog.Unreadable[dir])
	}
	repos := map[text.Raw]*git.Repo{}
	for _, a := range catalog.Archives {
		known[a.ID] = true
		if _, opened := repos[a.GitDir]; !opened {
			repos[a.GitDir] = nil // without its repository, only an archive's own files can be checked
			if repo, err := git.Open(ctx, string(a.GitDir)); err == nil {
				repos[a.GitDir] = repo
			}
		}
		for _, problem := range a.Verify(ctx, repos[a.GitDir]) {
			d.Failed("archives", problem)
		}
	}
	for _, g := range groups {
		refs, err := g.Repo.Refs(ctx, archive.RefPrefix)
		d.Failed("archives", err)
		for _, ref := range slices.Sorted(maps.Keys(refs)) {
			if id := archive.OwnerOf(ref); id != "" && !known[id] {
				d.found("archives", Advice, "put its folder back, or let it go: git -C "+text.ShellQuote(g.Repo.Path)+" update-ref -d "+ref, "%s has no archive folder", ref)
			}
		}
		dir := d.Dirs.Archives(g.Repo.Settings.ArchiveDir)
		for !fileio.Exists(dir) {
			dir = filepath.Dir(dir)
		}
		if info, err := os.Stat(dir); err != nil || !info.IsDir() || unix.Access(dir, unix.W_OK) != nil {
			d.found("archives", Problem, "make it a folder that you can write, or set worktreeCare.archiveDir", "no archive can be written under %s, so nothing is removed", text.Tilde(dir))
		}
	}
	d.fine("archives", "%s, all sound", text.Count(len(catalog.Archives), "archive"))
}

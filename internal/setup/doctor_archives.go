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
func (d *Doctor) CheckArchives(
	ctx context.Context, catalog archive.Catalog, roots []string, groups []inventory.Group,
) {
	archiveIDs := map[string]bool{}
	for _, dir := range slices.Sorted(maps.Keys(catalog.Unreadable)) {
		archiveIDs[filepath.Base(dir)] = true
		d.reportError("archives", catalog.Unreadable[dir])
	}
	for _, a := range catalog.All() {
		archiveIDs[a.ID] = true
	}
	d.verifyArchives(ctx, catalog)
	for _, root := range roots {
		d.checkRoot(root)
	}
	isAway := func(root string) bool { return archive.CheckRoot(d.Dirs, root) != nil }
	for _, group := range groups {
		if !slices.ContainsFunc(roots, isAway) { // or an archive that seems to be gone may not be
			d.checkArchiveRefs(ctx, group.Repo, archiveIDs)
		}
		d.checkArchiveDir(group.Repo)
	}
	d.okIfSilent("archives", "%s, all sound", text.Count(len(catalog.All()), "archive"))
}

func (d *Doctor) checkRoot(root string) {
	d.reportError("archives", archive.CheckRoot(d.Dirs, root))
	d.reportError("archives", archive.CheckSweep(root))
	for _, dir := range archive.Nameless(root) {
		fix := "unless it is being written, put it right from a backup, or let it go: " + text.ShellJoin("rm", "-r", dir)
		d.report("archives", Advice, fix, "%s is no archive, and keeps pieces in the store", text.Tilde(dir))
	}
}

func (d *Doctor) verifyArchives(ctx context.Context, catalog archive.Catalog) {
	repos := map[text.Raw]*git.Repo{}
	for _, a := range catalog.All() {
		repo, tried := repos[a.GitDir]
		if !tried {
			// If it cannot be opened, repo stays nil, and only the archive's own files are checked.
			if opened, err := git.Open(ctx, string(a.GitDir)); err == nil {
				repo = opened
			}
			repos[a.GitDir] = repo
		}
		for _, problem := range a.Verify(ctx, repo) {
			d.reportError("archives", problem)
		}
	}
}

func (d *Doctor) checkArchiveRefs(ctx context.Context, repo *inventory.Repository, archiveIDs map[string]bool) {
	refs, err := archive.AllRefs(ctx, repo.Repo)
	d.reportError("archives", err)
	for _, ref := range slices.Sorted(maps.Keys(refs)) {
		id := archive.OwnerOf(ref)
		if id != "" && !archiveIDs[id] {
			fix := "put its folder back, or let it go: " + gitIn(repo.Path) + " update-ref -d " + ref
			d.report("archives", Advice, fix, "%s has no archive folder", ref)
		}
	}
}

// checkArchiveDir checks the folder for archives or, until that is made, the nearest one above it.
func (d *Doctor) checkArchiveDir(repo *inventory.Repository) {
	dir := d.Dirs.Archives(repo.Settings.ArchiveDir)
	for !fileio.Exists(dir) {
		dir = filepath.Dir(dir)
	}
	info, err := os.Stat(dir)
	if err != nil || !info.IsDir() || !canWrite(dir) {
		fix := "make it a folder that you can write, or set worktreeCare.archiveDir"
		d.report("archives", Problem, fix, "no archive can be written under %s, so nothing is removed", text.Tilde(dir))
	}
}

func canWrite(path string) bool {
	return unix.Access(path, unix.W_OK) == nil
}

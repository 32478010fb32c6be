package formats_test

import (
	"path/filepath"
	"testing"

	"worktree-care/test/sandbox"
)

// The fixtures under testdata/v3 have an archive of format version 3 and a journal entry of version 2, with ~ at
// /home/user. They are never made again. The archive's node_modules is a linked folder, whose times git does not keep.
const removalOfVersion3 = "20270102-585d1320"

func TestARemovalOfVersion3IsRestored(t *testing.T) {
	w := sandbox.Empty(t)
	w.Sh(`mkdir -p `+archives+` before; cp -R "$1"/archives/* `+archives+`; chmod -R u+w .local
		git clone -q -b main "$1/repository.bundle" repo; tar -xpzf "$1/folders.tar.gz" -C before`,
		filepath.Join(sandbox.Source(), "test/formats/testdata/v3"))
	w.Care("archives", "verify", removalOfVersion3).OK()
	w.Care("restore", removalOfVersion3, "--repo", w.Repo, "--to", w.Path("back")).OK()
	w.Sh(`diff -r -x .git back before/removed`)
	sandbox.Equal(t, "status", w.In("back").Sh("git status --porcelain; git log --format=%s"), " M file\n?? notes\nWork\nFirst")
}

func TestAJournalEntryOfVersion2IsRead(t *testing.T) {
	w := sandbox.New(t)
	w.Sh(`mkdir -p ~/.local/state/git-worktree-care/journal; cp "$1" ~/.local/state/git-worktree-care/journal`,
		filepath.Join(sandbox.Source(), "test/formats/testdata/v3/journal.toml"))
	w.Care("list").OK().Says("work on /home/user/interrupted is under way")
}

package formats_test

import (
	"path/filepath"
	"testing"
	"time"

	"worktree-care/test/sandbox"
)

// The fixtures under testdata/v2 have archives of format version 2, with ~ at /home/user. They are never made again.
// Their folders.tar.gz has the folders as they were before, packed by tar.
const (
	removalOfVersion2 = "20261229-9bfb00f6"
	trimOfVersion2    = "20261229-841bdf07"
	strayOfVersion2   = "20261229-05449793"
)

// withVersion2 has their archives, a new clone of their repository at ~/repo, and the folders under ~/before.
func withVersion2(t *testing.T) (w *sandbox.World, fixtures string) {
	w = sandbox.Empty(t)
	fixtures = filepath.Join(sandbox.Source(), "test/formats/testdata/v2")
	w.Sh(`mkdir -p `+archives+` before; cp -R "$1"/archives/* `+archives+`; chmod -R u+w .local
		git clone -q -b main "$1/repository.bundle" repo; tar -xpzf "$1/folders.tar.gz" -C before`, fixtures)
	return w.In(w.Repo), fixtures
}

func TestARemovalOfVersion2IsRestored(t *testing.T) {
	w, _ := withVersion2(t)
	w.Care("restore", removalOfVersion2, "--repo", w.Repo, "--to", w.Path("back")).OK()
	sandbox.Equal(t, "files", w.Snapshot(w.Path("back"), ".git"), w.Snapshot(w.Path("before/removed"), ".git"))
	sandbox.Equal(t, "status", w.In("back").Sh("git status --porcelain; git log --format=%s"), "MM file\n?? notes\nWork\nFirst")
}

func TestAnOnlyCopyOfVersion2StaysHomeAndStays(t *testing.T) {
	w, _ := withVersion2(t)
	w.Sh(`git fetch -q `+archives+`/$1/commits.bundle 'refs/worktree-care/*:refs/worktree-care/*'`, removalOfVersion2)
	const refs = "git for-each-ref --format='%(refname)' | grep worktree-care"
	w.Care("list").OK()
	sandbox.Equal(t, "the refs after looking", w.Sh(refs), "refs/worktree-care/archive/"+removalOfVersion2)
	w.AgeArchives(400 * 24 * time.Hour)
	w.Care("clean", "--all").OK()
	sandbox.Equal(t, "the refs after acting", w.Sh(refs), "refs/worktree-care-archive-"+removalOfVersion2)
	w.Care("restore", removalOfVersion2, "--repo", w.Repo, "--to", w.Path("back")).OK()
	sandbox.Equal(t, "its note", w.Sh("cat ~/back/notes"), w.Sh("cat ~/before/removed/notes"))
}

func TestAStrayOfVersion2IsRestored(t *testing.T) {
	w, _ := withVersion2(t)
	w.Care("restore", strayOfVersion2, "--to", w.Path("back")).OK()
	sandbox.Equal(t, "files", w.Snapshot(w.Path("back")), w.Snapshot(w.Path("before/stray")))
}

func TestATrimOfVersion2IsUndoneByItsNote(t *testing.T) {
	w, fixtures := withVersion2(t)
	w.Sh(`git worktree add -q ~/trimmed; cp "$1/trimmed.toml" .git/worktrees/trimmed/worktree-care-trimmed.toml`, fixtures)
	w.Care("archives", "verify", trimOfVersion2).OK()
	w.Care("restore", "trimmed").OK().Says("cargo build")
	got := w.Snapshot(w.Path("trimmed/node_modules"))
	sandbox.Equal(t, "files", got, w.Snapshot(w.Path("before/trimmed/node_modules")))
}

func TestTheLogWithTrimsAndStraysIsRead(t *testing.T) {
	w, fixtures := withVersion2(t)
	w.Sh(`mkdir -p ~/.local/state/git-worktree-care; cp "$1/log.jsonl" ~/.local/state/git-worktree-care`, fixtures)
	var got []string
	for _, e := range w.Log() {
		got = append(got, e.Action+" "+e.Path)
	}
	sandbox.Equal(t, "events", got, []string{"remove /home/user/stray", "remove /home/user/removed", "trim /home/user/trimmed"})
}

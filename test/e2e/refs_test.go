package e2e

import (
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

func TestNoPushPublishesAnArchive(t *testing.T) {
	w := sandbox.New(t)
	w.Add("wt", "git switch -q --detach; commit lost; git switch -q wt; echo TOKEN=1 >>file")
	secrets := w.In("wt").Sh("git hash-object file; git rev-parse 'HEAD@{1}'")
	w.Sh("care remove -f wt; git push -q --mirror origin; git push -q origin 'refs/*:refs/*'")
	for _, id := range strings.Fields(secrets) {
		w.Sh(`git cat-file -e "$1"`, id)
		w.In("origin.git").Try(`git cat-file -e "$1"`, id).Exit(1)
	}
}

func TestACleanWorktreeGetsNoCommit(t *testing.T) {
	w := sandbox.New(t)
	w.Add("wt", "git switch -qc other; commit other; git switch -q wt; commit own; echo secret >.env")
	const history = "git log --all --format=%H | sort"
	before := w.Sh(history)
	w.Care("remove", "--force", "wt").OK()
	sandbox.Equal(t, "the commits", w.Sh(history), before)
}

func TestLFSObjectsOfOwnCommitsAndOfTheIndexOutliveAPrune(t *testing.T) {
	for _, archiveDir := range []string{"same", "other"} {
		t.Run(archiveDir+" disk", func(t *testing.T) {
			w := sandbox.New(t)
			w.Need("git-lfs")
			if archiveDir == "other" {
				w.Mount(w.Path("other"), "-t", "tmpfs", "tmpfs")
			}
			w.Config("archiveDir", w.Path(archiveDir))
			w.Sh(`git lfs install >/dev/null; git lfs track '*.bin' >/dev/null; git add .; commit a.bin; git push -q`)
			w.Add("wt", "git switch -q --detach; commit a.bin one; commit a.bin two; echo staged >>a.bin; git add a.bin; echo edit >>a.bin")
			const versions = "for v in HEAD~ HEAD ''; do git cat-file --filters $v:a.bin; done"
			before := w.In("wt").Sh(versions)
			roundTrip(w, "wt", "git lfs prune; test $(find .git/lfs/objects -type f | wc -l) = 1")
			sandbox.Equal(t, "each version", w.In("wt").Sh(versions), before)
		})
	}
}

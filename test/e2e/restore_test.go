package e2e

import (
	"path/filepath"
	"testing"
	"time"

	"worktree-care/test/sandbox"
)

type restored struct {
	Path, Branch string
	Detached     bool
}

const someWork = "commit a; echo staged >>a; git add a; echo edit >>a; echo new >new; echo secret >.env"

func TestRestoreFromTheBundle(t *testing.T) {
	for name, loss := range map[string]string{
		"refs are gone": "git branch -qD wt; git for-each-ref --format='delete %(refname)' 'refs/worktree-care-*' | git update-ref --stdin; " + collect,
		"cloned anew":   "cd; rm -rf repo; git clone -q origin.git repo",
	} {
		t.Run(name, func(t *testing.T) {
			w := sandbox.New(t)
			w.Sh("commit only-on-local-main")
			w.Add("wt", someWork+"; git sparse-checkout set --no-cone '/*' '!/package.json'")
			roundTrip(w, "wt", loss)
			sandbox.Equal(t, "sparse", w.Status("wt").Sparse, true)
		})
	}
}

func TestRestoreIntoAnotherClone(t *testing.T) {
	w := sandbox.New(t)
	w.Add("wt", someWork)
	before := pictureOf(w, "wt")
	w.Sh("care remove -f wt; cd; rm -rf repo; git clone -q origin.git clone; git init -q unrelated; cd unrelated; commit x")
	fails(w.In("unrelated"), 1, "repository-gone", "restore", "wt").Says("--repo")
	home := w.In(w.Home)
	fails(home, 2, "usage", "restore", "wt", "--repo", ".")
	home.Care("restore", "wt", "--repo", "unrelated").Exit(1)
	sandbox.Equal(t, "it is there", w.Exists("wt"), false)
	home.Care("restore", "wt", "--repo", "~/clone/").OK()
	sandbox.Equal(t, "the worktree", pictureOf(w, "wt"), before)
	sandbox.Equal(t, "repository", w.In("clone").Status("wt").Repository, w.Path("clone"))
}

func TestRestoreLeavesAMovedOrTakenBranchAlone(t *testing.T) {
	for says, meanwhile := range map[string]string{
		"has moved":         "git branch -f wt main",
		"is checked out in": "git worktree add -q ~/other/wt wt", // which takes the name of its admin folder too
	} {
		t.Run(says, func(t *testing.T) {
			w := sandbox.New(t)
			w.Add("wt", someWork)
			const view = "git rev-parse HEAD; git status --porcelain=v2"
			const others = "git rev-parse wt; git worktree list --porcelain | grep -A2 other || true"
			want := w.In("wt").Sh(view)
			w.Sh("care remove -f wt; " + meanwhile)
			before := w.Sh(others)
			r := w.Care("restore", "wt", "--json").OK().Says(says)
			sandbox.Equal(t, "the result", sandbox.JSON[restored](r), restored{Path: w.Path("wt"), Detached: true})
			sandbox.Equal(t, "the worktree", w.In("wt").Sh(view+"; git branch --show-current"), want)
			sandbox.Equal(t, "the branch and its worktree", w.Sh(others), before)
		})
	}
}

func TestRestoreNeverOverwrites(t *testing.T) {
	w := sandbox.New(t)
	w.Sh(withSubmodule)
	w.Add("wt", someWork+"; git submodule -q update --init; echo edit >>lib/code")
	before := pictureOf(w, "wt")
	w.Sh("care remove -f wt; mkdir ~/wt; echo mine >~/wt/file; ln -s nowhere ~/dangling")
	fails(w, 3, "occupied", "restore", "wt").Says("--to")
	fails(w, 3, "occupied", "restore", "wt", "--to", "~/wt/file")
	fails(w, 3, "occupied", "restore", "wt", "--to", "~/dangling")
	sandbox.Equal(t, "what was there", w.Sh("ls -A ~/wt; cat ~/wt/file"), "file\nmine")
	got := sandbox.Ask[restored](w, "restore", "wt", "--to", "../new/deep place/")
	sandbox.Equal(t, "the result", got, restored{Path: w.Path("new/deep place"), Branch: "wt"})
	sandbox.Equal(t, "the worktree", pictureOf(w, "new/deep place"), before)
}

func TestRestoreTakesTheNewestUnlessGivenAnID(t *testing.T) {
	w := sandbox.New(t)
	w.Add("wt", "echo first >notes")
	first := sandbox.Ask[sandbox.Archive](w, "archive", "wt")
	w.Sh("echo second >~/wt/notes; care remove -f wt; mkdir ~/wt")
	sandbox.Equal(t, "notes", w.Sh(`{ care restore wt; care restore "$1" --to ~/old; } >/dev/null; cat ~/wt/notes ~/old/notes`, first.ID), "second\nfirst")
}

func TestDamagedArchiveIsReportedAndRestoresNothing(t *testing.T) {
	w := sandbox.New(t)
	w.Add("wt", someWork)
	w.Sh("care remove -f wt")
	archive := w.Archives()[0]
	w.Care("archives", "verify").OK().Says(archive.ID + " ok")
	w.Care("archives", "show", archive.ID).OK().Says("Edit a", ".env", "Only copy")
	w.Sh(`printf XXXX | dd of="$1/../store/$(sed -n '1s/.* //p' "$1/pieces")" bs=1 seek=100 conv=notrunc`, archive.Dir)
	w.Care("archives", "verify").Exit(1).Says(archive.ID + " FAILED")
	w.Care("restore", "wt").Exit(1).Says("is damaged", "the piece")
	listed(w, verdicts{})
	sandbox.Equal(t, "it is there", w.Exists("wt"), false)

	fails(w, 2, "usage", "archives", "drop", "wt").Says(archive.ID)
	sandbox.Equal(t, "dropped", sandbox.Ask[struct{ Dropped []string }](w, "archives", "drop", archive.ID).Dropped, []string{archive.ID})
	nothingArchived(w)
}

func TestArchivesExpire(t *testing.T) {
	w := idle(t)
	w.Add("spare", "")
	w.Add("edit", "echo edit >>file")
	w.Add("data", "echo secret >.env")
	w.Add("pushed", "commit a; git push -q origin pushed")
	w.Clean()
	lives := func(w *sandbox.World) map[string]int {
		days := map[string]int{}
		for _, a := range w.Archives() {
			if days[filepath.Base(a.Path)] = -1; a.Expires != nil {
				days[filepath.Base(a.Path)] = int(a.Expires.Sub(a.Created) / day)
			}
		}
		return days
	}
	sandbox.Equal(t, "days to live", lives(w), map[string]int{"spare": 14, "edit": -1, "data": -1, "pushed": 14})
	w.Sh("git push -q origin :pushed; git branch -qD pushed") // from now on the archive is its only copy
	w.Config("archiveExpiry", "0")
	w.Care("clean", "-n").OK().Says("Would expire")
	w.Clean("--trim-only")
	sandbox.Equal(t, "days to live", lives(w), map[string]int{"spare": 0, "edit": -1, "data": -1, "pushed": -1})
	w.Clean()
	sandbox.Equal(t, "days to live", lives(w), map[string]int{"edit": -1, "data": -1, "pushed": -1})
	setting(w, "soleCopyExpiry", "0").Clean()
	nothingArchived(w)
	sandbox.Equal(t, "the last event", w.Log()[0].Action, "expire")
}

func TestMissingWorktreeIsForgottenAfterGitsOwnWait(t *testing.T) {
	w := idle(t)
	w.Add("old", "git switch -q --detach; commit a; echo staged >new; git add new")
	w.Add("young", "")
	w.Add("unplugged", "git worktree lock .")
	w.Add("pinned", "git config worktreeCare.keep pinned")
	want := w.GitView("old")
	for name, days := range map[string]int{"old": 100, "young": 80, "unplugged": 100, "pinned": 100} {
		age(w, name, time.Duration(days)*day)
	}
	w.Sh("cd; rm -rf old young unplugged pinned")
	fails(w, 3, "missing", "remove", "young")
	due := verdicts{
		"old": "remove missing", "young": "keep missing", "unplugged": "keep missing", "pinned": "keep missing",
	}
	listed(w, due)
	cleaned(w, due)
	sandbox.Equal(t, "admin folders", w.Sh("echo $(ls .git/worktrees)"), "pinned unplugged young")
	w.Sh("git config gc.worktreePruneExpire never; git gc -q --prune=now; care restore old")
	sandbox.Equal(t, "what git had", w.GitView("old"), want)
	w.Sh("git config gc.worktreePruneExpire 1.month.ago")
	cleaned(w, verdicts{"young": "remove missing"}, "young")
}

func TestOpenBringsBackAFolderThatWasDeletedByHand(t *testing.T) {
	w := sandbox.New(t)
	path := w.Add("topic", "echo work >notes")
	before := w.Snapshot(path)
	w.Sh("care archive topic; rm -r ~/topic; care open topic")
	sandbox.Equal(t, "files", w.Snapshot(path), before)
}

func TestAWorktreeComesBackWithTheOneItLayInside(t *testing.T) {
	w := sandbox.New(t)
	w.Add("outer", "echo work >notes; git worktree add -q ignored/inner")
	w.Sh("care remove inner; care remove --force outer; mv ~/repo ~/moved")
	w.In("moved").Care("restore", "inner").OK().Says("~/outer, which is back too")
	sandbox.Equal(t, "there", []bool{w.Exists("outer/notes"), w.Exists("outer/ignored/inner/file")}, []bool{true, true})
}

func TestAnOnlyCopyOutlastsOtherArchivesUnlessToldOtherwise(t *testing.T) {
	w := sandbox.New(t)
	w.Add("topic", "echo work >notes")
	w.Care("remove", "--force", "topic").OK()
	w.Care("archives").OK().Says("never")
	w.Config("soleCopyExpiry", "30d")
	w.Care("archives").OK().Says("in 30d")
}

func TestAMovedRepositorysArchivesHeedTheGlobalConfig(t *testing.T) {
	w := sandbox.New(t)
	w.Add("topic", "echo work >notes")
	setting(w, "soleCopyExpiry", "0").Care("remove", "--force", "topic").OK()
	w.Config("soleCopyExpiry", "never")
	w.Sh("cd; mv repo moved; care clean")
	sandbox.Equal(t, "archives", len(w.In(w.Home).Archives()), 1)
}

func TestWorkThatADeletedBranchAloneHadIsAnOnlyCopy(t *testing.T) {
	for name, c := range map[string]struct{ before, after string }{
		"the merge is undone": {"", "git reset -q --hard HEAD~"},
		"only in its reflog":  {"commit draft; git reset -q --hard HEAD~", ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := idle(t)
			w.Config("deleteBranch", "true")
			w.Add("topic", c.before+"\ncommit work; git -C ~/repo merge -q topic")
			w.Sh("care clean;" + c.after)
			w.Care("archives").OK().Says("only copy")
		})
	}
}

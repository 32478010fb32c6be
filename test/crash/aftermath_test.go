package crash_test

import (
	"testing"

	"worktree-care/test/sandbox"
)

// These tests change the world between a crash and its recovery.

func TestResumedDeletionFinishes(t *testing.T) {
	w := sandbox.New(t)
	// With enough files that the archive stores the index in its short form.
	wt := remember(w, w.Add("wt", `seq 100 | xargs touch; git add .; `+work+`; ln notes twin`))
	killAt(w, "delete", "remove", "--force", "wt")
	w.Sh(`rm -r ~/.worktree-care-*/notes ~/.worktree-care-*/node_modules/pkg; care clean; test ! -e ~/wt`)
	sandbox.Equal(t, "the log", w.Log()[0].Detail, "finished after an interruption")
	tidy(w)
	wholeOrRestorable(w, wt)
}

func TestRecordPrunedWhileAside(t *testing.T) {
	w, wt := withWork(t)
	killAt(w, "aside", "remove", "--force", "wt")
	w.Sh(`git worktree unlock ~/wt; git worktree prune; git gc -q --prune=now`)
	w.Care("clean").OK().Says("has it as it was")
	sandbox.Equal(t, "files", w.Snapshot(wt.path, "node_modules"), wt.files)
	w.Sh(`mv ~/wt ~/orphan; care restore wt`)
	wt.standsExactly(w)
	tidy(w)
}

func TestAnotherCheckoutTakesThePath(t *testing.T) {
	w, wt := withWork(t)
	killAt(w, "aside", "remove", "--force", "wt")
	w.Sh(`git clone -q ~/origin.git ~/wt`)
	clone := w.Snapshot(wt.path)
	w.Care("clean").OK().Says("another checkout is now at")
	sandbox.Equal(t, "the clone", w.Snapshot(wt.path), clone)
	sandbox.Equal(t, "the worktree", w.Snapshot(w.Sh(`echo ~/wt.before-*`), "node_modules"), wt.files)
	tidy(w)
}

func TestResumedDeletionSparesTheLastCopy(t *testing.T) {
	for name, loss := range map[string]string{
		"repository deleted": `rm -rf ~/repo`,
		"archive deleted":    `rm -r ~/` + archivesDir + `/*`,
		"store deleted":      `rm -r ~/` + storeDir,
		"archive damaged":    `resize 9 ~/` + storeDir + `/*`,
	} {
		t.Run(name, func(t *testing.T) {
			w, wt := withWork(t)
			killAt(w, "delete", "remove", "--force", "wt")
			w.Sh(loss)
			w.In(w.Home).Care("clean").OK().Says("only what it had not yet deleted is back")
			sandbox.Equal(t, "files", w.Snapshot(wt.path, "node_modules"), wt.files)
			sandbox.Equal(t, "what a second command warns of", w.In(w.Home).Care("clean").OK().Stderr, "")
		})
	}
}

func TestResumedDeletionWaitsForTheArchiveDisk(t *testing.T) {
	w, wt := withWork(t)
	killAt(w, "delete", "remove", "--force", "wt")
	w.Sh(`mv ~/` + archivesDir + ` ~/unplugged`)
	w.Care("clean").Says("cannot be settled")
	w.Sh(`mv ~/unplugged ~/` + archivesDir + `; care clean; test ! -e ~/wt`)
	wholeOrRestorable(w, wt)
	tidy(w)
}

func TestResumedDeletionTurnsBackForAProcess(t *testing.T) {
	w, wt := withWork(t)
	killAt(w, "delete", "remove", "--force", "wt")
	w.Background(`cd ~/.worktree-care-*; touch ~/inside; exec sleep 600`)
	w.Await(`test -e ~/inside`)
	outcome(w, "keep process")
	wt.standsExactly(w)
	tidy(w)
}

func TestKilledTrimSparesWhatItHadNotJudged(t *testing.T) {
	w, wt := withWork(t)
	at(configured(w, trimsNow...), "rename", `echo key >wt/node_modules/new; kill -9 $PPID`).Run(sandbox.Program, "clean").Exit(killed)
	awaitOrphans(w)
	at(configured(w, trimsNow...), "parked", `for dir in wt/.worktree-care-*; do echo key >$dir/newer; done; kill -9 $PPID`).
		Run(sandbox.Program, "clean").Exit(killed)
	w.Care("clean").OK()
	sandbox.Equal(t, "the new files", w.In(wt.path).Sh(`cat node_modules/new node_modules/newer`), "key\nkey")
	tidy(w)
}

func TestKilledRestoreLeavesNoRefInAnotherClone(t *testing.T) {
	w, _ := withWork(t)
	remove(w)
	w.Sh(`git clone -q ~/origin.git ~/clone`)
	killAt(w, "attach", "restore", "wt", "--repo", w.Path("clone"))
	refs := func() string {
		return w.In("clone").Sh(`git for-each-ref --count=1 --format=some 'refs/worktree-care-*'`)
	}
	sandbox.Equal(t, "refs at the crash", refs(), "some")
	w.Care("clean").OK()
	sandbox.Equal(t, "refs after recovery", refs(), "")
	tidy(w)
}

func TestDamagedJournalKeepsThatWorktreeAlone(t *testing.T) {
	w, wt := withWork(t)
	w.Add("other", "")
	killAt(w, "verify", "remove", "--force", "wt")
	w.Sh(`{ echo 'version = 1'; printf 'a = '; head -c 4000000 /dev/zero | tr '\0' '['; } >"$(echo ~/` + stateDir + `/journal/*)"`)
	configured(w, removesNow...).Care("clean").Exit(1).Says("is damaged", "nested")
	wt.standsExactly(w)
	sandbox.Equal(t, "the other worktree stays", w.Exists("other"), false)
}

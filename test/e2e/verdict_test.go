package e2e

import (
	"os"
	"testing"

	"worktree-care/test/sandbox"
)

// historyTools are for scripts that run in the worktree of the branch "wt".
const historyTools = `edit() { sed "s/^$1\$/$2/" file >~/edited; cat ~/edited >file; git commit -qam "$1 to $2"; }
base() { (cd ~/repo; "$@"); }
squash() { base git merge -q --squash wt >/dev/null 2>&1; base git commit -qm squashed; }
`

func TestStateOfWork(t *testing.T) {
	for name, c := range map[string]struct{ work, script string }{
		"new branch":                 {"empty", ""},
		"new branch, base moved on":  {"empty", "base commit other"},
		"only caught up":             {"empty", "base commit other; git merge -q main"},
		"commit reset away":          {"empty", "commit a; git reset -q --hard main"},
		"fast-forward and no reflog": {"empty", "commit a; base git merge -q wt; git reflog expire --expire=now --all"},

		"merged":                      {"finished", "commit a; base git merge -q --no-ff wt -m merge"},
		"merged, and no reflog":       {"finished", "commit a; base git merge -q --no-ff wt -m merge; git reflog expire --expire=now --all"},
		"fast-forward":                {"finished", "commit a; base git merge -q wt"},
		"merged only on the remote":   {"finished", "commit a; git push -q origin wt:main"},
		"detached and merged":         {"finished", "git switch -q --detach; commit a; base git merge -q $(git rev-parse HEAD)"},
		"rebased":                     {"finished", "commit a; commit b; base commit other; base git cherry-pick main..wt"},
		"rebased, then rewritten":     {"finished", "edit 5 five; edit 30 thirty; base commit other; base git cherry-pick main..wt; base edit five V"},
		"squashed":                    {"finished", "commit a; commit b; base commit other; squash"},
		"squashed with other changes": {"finished", "commit a; commit b; base git merge -q --squash wt; base commit other"},
		"squashed, then rewritten":    {"finished", "edit 5 five; edit 30 thirty; squash; base edit five V"},
		"taken back, then squashed":   {"finished", "commit a; commit b; git revert --no-edit HEAD; commit c; squash"},
		"squashed, then deleted":      {"finished", "edit 5 five; edit 30 thirty; squash; base git rm -q file; base git commit -qm gone"},
		"squashed after a merge":      {"finished", "edit 5 five; base commit other; git merge -q main -m merge; edit 30 thirty; squash; base edit five V"},

		"squashed, then reverted":             {"local", "commit a; commit b; squash; base git revert --no-edit HEAD"},
		"reverted, and the file edited since": {"local", "edit 5 five; squash; base git revert --no-edit HEAD; base edit 30 thirty"},
		"rebased, and one commit reverted":    {"local", "commit a; commit b; base commit other; base git cherry-pick main..wt; base git revert --no-edit HEAD~"},
		"merged, then reverted":               {"local", "commit a; base git merge -q --no-ff wt -m merge; base git revert --no-edit -m 1 HEAD"},
		"fast-forward, and one reverted":      {"local", "commit a; commit b; base git merge -q wt; base git revert --no-edit HEAD~"},
		"merged, reverted and taken again":    {"finished", "commit a; base git merge -q wt; base git revert --no-edit HEAD; base git revert --no-edit HEAD"},
		"merged, and other work reverted":     {"finished", "commit a; base git merge -q wt; base commit other; base git revert --no-edit HEAD"},
		"squashed, then renamed":              {"finished", "commit a; squash; base git mv a b; base git commit -qm moved"},

		"pushed":                       {"pushed", "commit a; git push -qu origin wt"},
		"pushed under another name":    {"pushed", "commit a; git push -q origin wt:review"},
		"pushed, then one more":        {"local", "commit a; git push -qu origin wt; commit b"},
		"upstream deleted":             {"local", "commit a; git push -qu origin wt; git push -q origin :wt"},
		"squashed, then one more":      {"local", "commit a; commit b; squash; commit c"},
		"squashed, then taken back":    {"local", "commit a; commit b; squash; git revert --no-edit HEAD"},
		"taken back, then a note":      {"local", "commit a; commit b; squash; git revert --no-edit HEAD; git commit -q --allow-empty -m note"},
		"squashed, then edited":        {"local", "commit a; squash; echo edit >>a"},
		"merged, then a new file":      {"local", "commit a; base git merge -q wt; echo new >new"},
		"only part picked":             {"local", "commit a; commit b; base commit other; base git cherry-pick wt~"},
		"added and deleted":            {"local", "commit a; git revert --no-edit HEAD"},
		"empty commit":                 {"local", "git commit -q --allow-empty -m note"},
		"in a file the base deleted":   {"local", "edit 5 five; base git rm -q file; base git commit -qm gone"},
		"deletes what the base edited": {"local", "git rm -q file; git commit -qm gone; base edit 5 five"},
		"binary conflict":              {"local", `printf '\0a' >blob; git add blob; git commit -qm a; cd ~/repo; printf '\0b' >blob; git add blob; git commit -qm b`},
		"differs only in spaces":       {"local", "edit 5 'a b'; base edit 5 'a  b'"},
		"same edit on another line":    {"local", "edit 5 x; base edit 30 x"},
		"merged into no base":          {"local", "commit a; git branch develop"},
		"unrelated history":            {"local", "git switch -q --orphan alone; commit a"},
		"ours driver": {"local", `git config --global merge.ours.driver true; echo 'file merge=ours' >~/repo/.gitattributes
			base git add .; base git commit -qm driver; git merge -q main; edit 5 five; base edit 30 thirty`},
		"ours driver by the repository's attributes": {"local", `git config merge.ours.driver true
			echo '* merge=ours' >~/repo/.git/info/attributes; edit 5 five; base edit 30 thirty`},
		"ours driver by the user's attributes": {"local", `git config --global merge.ours.driver true
			mkdir -p ~/.config/git; echo '* merge=ours' >~/.config/git/attributes; edit 5 five; base edit 30 thirty`},
		"ours driver by default": {"local", `git config --global merge.ours.driver true
			git config --global merge.default ours; edit 5 five; base edit 30 thirty`},
	} {
		t.Run(name, func(t *testing.T) {
			w := idle(t)
			w.Add("wt", historyTools+c.script)
			sandbox.Equal(t, "work", w.Verdict("wt", "remove "+c.work).Work, c.work)
		})
	}
}

// All worktrees of a repository are judged in one search, where one's history must not speak for another.
func TestWorktreesAreJudgedApart(t *testing.T) {
	w := idle(t)
	w.Add("older", "commit a")
	w.Add("wt", historyTools+"edit 20 twenty; edit 30 thirty; squash; base edit thirty XXX")
	w.Add("stacked", "git reset -q --hard wt; commit b")
	w.Add("redone", historyTools+"base edit 5 five; base edit five 5; git merge -q main; edit 5 five")
	listed(w, verdicts{"older": "remove local", "wt": "remove finished", "stacked": "remove local", "redone": "remove local"})
}

func TestDefaultBranchOfARemoteIsABase(t *testing.T) {
	w := idle(t)
	w.Add("wt", "commit a; git push -q origin wt:stable")
	w.Add("stable", "")
	listed(w, verdicts{"wt": "remove pushed", "stable": "remove empty"})
	w.Sh("git remote set-head origin stable")
	listed(w, verdicts{"wt": "remove finished", "stable": "keep base"})
}

func TestMainIsABaseWithoutOriginHEAD(t *testing.T) {
	w := idle(t)
	w.Add("wt", "commit a; git push -q origin wt:main; git remote set-head origin -d")
	w.Sh("git branch -m main scratch")
	sandbox.Equal(t, "detail", w.Verdict("wt", "remove finished").Detail[:len("merged into origin/main")], "merged into origin/main")
}

func TestWaitsFollowPressure(t *testing.T) {
	w := sandbox.New(t)
	w.Add("empty", "")
	w.Add("pushed", "commit a; git push -q origin pushed; build")
	w.Add("local", "commit b; build")
	w.Add("finished", "commit c; git push -q origin finished:main")
	for _, name := range []string{"empty", "pushed", "local", "finished"} {
		age(w, name, 2*day)
	}
	listed(w, verdicts{"empty": "keep waiting", "pushed": "keep waiting", "local": "keep waiting", "finished": "remove finished"})
	high := verdicts{"empty": "remove empty", "pushed": "remove pushed", "local": "trim waiting", "finished": "remove finished"}
	listed(w, high, "--pressure", "high")
	listed(w, verdicts{"empty": "remove empty", "pushed": "remove pushed", "local": "remove local", "finished": "remove finished"}, "--pressure=critical")
	w.Config("highPressure", "0")
	cleaned(w, high)
}

func TestTrimFreesUnfinishedWorkOnAFullDisk(t *testing.T) {
	w := sandbox.New(t)
	w.Config("criticalPressure", "0")
	before := map[string]picture{}
	for name, script := range map[string]string{"dirty": "echo edit >>file; echo x >.env", "unmerged": "commit a"} {
		w.Add(name, script+"; build")
		age(w, name, day/2)
		before[name] = pictureOf(w, name, "node_modules")
	}
	cleaned(w, verdicts{"dirty": "trim waiting", "unmerged": "trim waiting"})
	for name, want := range before {
		got := pictureOf(w, name)
		want.Files[""] = got.Files[""] // the folder lost an entry
		sandbox.Equal(t, name, got, want)
	}
	sandbox.Equal(t, "archives of whole worktrees", len(w.Archives()), 0)
}

func TestOverTheArchiveLimitIsOnlyTrimmed(t *testing.T) {
	w := idle(t)
	w.Config("maxArchiveSize", "32k")
	w.Add("data", "build; build ignored")
	w.Add("edit", "build; head -c 65536 /dev/urandom >>file")
	w.Add("small", "build; echo edit >>file")
	cleaned(w, verdicts{"small": "remove local"}, "small")
	objects := w.Sh("git count-objects -v")
	cleaned(w, verdicts{"data": "trim too-large", "edit": "trim too-large"})
	for range 2 {
		cleaned(w, verdicts{"data": "keep too-large", "edit": "keep too-large"})
	}
	fails(w, 3, "too-large", "remove", "data").Says("remove --force")
	fails(w, 3, "too-large", "archive", "data").Says("archive --force")
	sandbox.Equal(t, "the object database", w.Sh("git count-objects -v"), objects)
	w.Care("restore", "data").OK()
	roundTrip(w, "data", "")
}

func TestRelativeLinksGiveTheSameVerdicts(t *testing.T) {
	w := idle(t)
	w.NeedGit(48)
	w.Sh("git config worktree.useRelativePaths true")
	w.Add("done", "commit a; git push -q origin done:main; grep -q 'gitdir: \\.\\./' .git")
	w.Add("dirty", "echo edit >>file")
	w.Add("locked", "git worktree lock .")
	listed(w, verdicts{"done": "remove finished", "dirty": "remove local", "locked": "keep locked"})
	roundTrip(w, "dirty", "")
	w.In("dirty").Sh(`grep -q 'gitdir: \.\./' .git`)
}

func TestReadOnlyFolderIsRemovedWhole(t *testing.T) {
	w := idle(t)
	w.Add("wt", "build; build ignored; chmod -R a-w node_modules ignored")
	roundTrip(w.Unprivileged(), "wt", `test -z "$(find ~ -name blob)"`, "node_modules")
}

func TestWhatCannotBeDeletedOrReadIsRefusedWhole(t *testing.T) {
	for name, c := range map[string]struct{ reason, script string }{
		"another's folder":       {"undeletable", "chown -R 0 wt/ignored"},
		"another's build output": {"undeletable", "build wt/node_modules"},
		"another's parent":       {"undeletable", "chown 0 ."},
		"unreadable file":        {"undeletable", "chown 0 wt/ignored/pkg/blob; chmod 600 wt/ignored/pkg/blob"},
		"unreadable folder":      {"unreadable", "chown 0 wt/ignored/pkg; chmod 700 wt/ignored/pkg"},
	} {
		t.Run(name, func(t *testing.T) {
			w := idle(t)
			w.NeedRoot()
			w.Add("wt", "build ignored; mkdir -p ~/.local ~/.cache")
			user := w.Unprivileged()
			w.In(w.Home).Sh(c.script)
			protected(user, "wt", c.reason)
		})
	}
}

func TestOneBadWorktreeStopsNoOther(t *testing.T) {
	w := idle(t)
	w.Add("good", "")
	w.Add("index", "build; echo junk >~/repo/.git/worktrees/index/index")
	w.Add("unlinked", "build; rm .git")
	w.Add("crossed", "build; cp ~/index/.git .git")
	w.Add("unborn", "git checkout -q --orphan nothing")
	sandbox.Must(t, os.Rename(w.Add("moved", "build"), w.Path("elsewhere")))
	cleaned(w, verdicts{
		"good": "remove empty", "index": "keep unreadable", "unlinked": "keep broken", "crossed": "keep broken",
		"unborn": "keep unborn", "moved": "keep missing",
	})
	w.Sh("for dir in index unlinked crossed elsewhere; do test -f ~/$dir/node_modules/pkg/blob; done")
	w.Care("why", "moved").OK().Says("worktree repair")
}

package e2e

import (
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

// setting is the world as `git -c worktreeCare.KEY=VALUE` makes it.
func setting(w *sandbox.World, key, value string) *sandbox.World {
	return w.With("GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=worktreeCare."+key, "GIT_CONFIG_VALUE_0="+value)
}

func TestEachWaitHasItsKey(t *testing.T) {
	w := sandbox.New(t)
	w.Add("empty", "")
	w.Add("local", "commit a; build")
	age(w, "empty", 2*day)
	age(w, "local", 2*day)
	for _, c := range []struct{ key, value, empty, local string }{
		{"keepRecent", "3 days", "keep recent", "keep recent"},
		{"keepPushed", "36h", "remove empty", "keep waiting"},
		{"keepLocal", "1d, never, never", "keep waiting", "remove local"},
		{"keepBuildOutput", "90m", "keep waiting", "trim waiting"},
		{"highPressure", "0", "remove empty", "trim waiting"},
		{"criticalPressure", "0%", "remove empty", "remove local"},
	} {
		listed(setting(w, c.key, c.value), verdicts{"empty": c.empty, "local": c.local})
	}
	sandbox.Equal(t, "due", setting(w, "keepLocal", "never").Verdict("local", "keep waiting").Due, nil)
}

func TestBaseKeepAndBuildOutput(t *testing.T) {
	w := idle(t)
	w.Add("release/v1", "commit a")
	w.Add("landed", "git merge -q release/v1; commit b; git push -q origin landed:staging")
	w.Add("pinned/deep/tree", "")
	w.Add("by-path", "")
	w.Add("relative", "")
	w.Add("wt", "echo dist >>.gitignore; build dist; build ignored/cache; build ignored/data; build out")
	w.Sh(`add() { key=$1; shift; for value; do git config --add "worktreeCare.$key" "$value"; done; }
		add base 'release/*' origin/staging; add keep 'pinned/*' '~/by-path/' ../relative; add buildOutput dist/ ignored/cache out`)
	listed(w, verdicts{
		"v1": "keep base", "landed": "remove finished", "by-path": "keep kept", "relative": "keep kept", "wt": "remove local",
		"tree": "keep kept",
	})
	protected(w, "by-path", "kept")
	trimmed(w, "dist", "ignored/cache")
}

func TestConfigFileAsPeopleSaveIt(t *testing.T) {
	w := sandbox.New(t)
	w.Add("wt", "")
	w.Add("Pinned", "")
	appendFile(w, ".gitconfig", "[includeIf \"gitdir:~/repo/\"]\npath = ~/work.gitconfig\n")
	appendFile(w, "work.gitconfig", "\ufeff"+strings.Join([]string{
		"[WORKTREECARE]", "  KEEPRECENT = 0 ; at once", `	keeppushed = "0, 1 Day, NEVER "`, "keep = ~/pinned/",
		"archiveDir = ~/My Archives/", "maxArchiveSize = 1.5 GB", "deleteBranch",
	}, "\r\n")+"\r\n")
	listed(w, verdicts{"wt": "keep waiting", "Pinned": "keep kept"}, "--pressure", "Critical")
	cleaned(w, verdicts{"wt": "remove empty", "Pinned": "keep kept"})
	archive := w.Archives()[0]
	sandbox.Equal(t, "the archive's folder", archive.Dir, w.Path("My Archives/"+archive.ID))
	w.Sh("rm ~/work.gitconfig; care restore wt") // a folder that was once used is still searched
}

func TestWorktreeIsJudgedByItsOwnConfig(t *testing.T) {
	w := idle(t)
	w.Sh("git config extensions.worktreeConfig true")
	w.Add("own", "git config --worktree worktreeCare.keepPushed never")
	w.Add("bad", "git config --worktree worktreeCare.keepPushed 5")
	w.Add("usual", "")
	listed(w, verdicts{"own": "keep waiting", "bad": "keep unreadable", "usual": "remove empty"})
}

func TestBadValueNamesKeyValueAndFile(t *testing.T) {
	w := idle(t)
	w.Add("wt", "")
	for key, value := range map[string]string{
		"keepRecent": "24", "keepPushed": "1h 2h", "keepLocal": "-1d", "keepBuildOutput": "soon", "highPressure": "101",
		"criticalPressure": "full", "maxArchiveSize": "big", "archiveExpiry": "1d 2d 3d", "soleCopyExpiry": "",
		"archiveDir": "archives", "root": "code", "stateHome": "./state", "deleteBranch": "maybe", "probeTimeout": "0",
	} {
		w.Sh(`printf '[include]\npath = ~/bad\n' >>.git/config; printf '[worktreeCare]\n%s = %s\n' "$1" "$2" >~/bad`, key, value)
		fails(w, 2, "config", "clean").Says("worktreeCare."+key, `"`+value+`"`, w.Path("bad"))
	}
	w.Sh("rm ~/bad")
	w.Run("git", "-c", "worktreeCare.keepLocal=7", "worktree-care", "remove", "wt").Exit(2).Says("needs a unit", "command line")
	w.Sh("echo '[unclosed' >~/bad")
	w.Run(sandbox.Binary(), "clean").Exit(2).Says(w.Path("bad"))
	sandbox.Equal(t, "it is there", w.Exists("wt"), true)
}

func TestPreRemoveIsWaitedFor(t *testing.T) {
	w := idle(t)
	w.Add("wt", "mkfifo ~/go")
	w.Config("preRemove", `echo noise; touch ~/started; read -r _ <~/go; echo "$(pwd -P) $WORKTREE_CARE_BRANCH" >dump`)
	pass := w.Start("git", "worktree-care", "clean", "--json")
	w.Await("test -e ~/started")
	nothingArchived(w)
	w.Sh("echo >~/go")
	sandbox.Equal(t, "action", sandbox.JSON[struct{ Results []sandbox.Outcome }](pass.Wait().OK()).Results[0].Action, "remove")
	sandbox.Equal(t, "what it wrote", w.Sh("care restore wt >/dev/null; cat ~/wt/dump"), w.Path("wt")+" wt")
}

func TestASessionThatStartsWhilePreRemoveIsQueuedKeepsItAway(t *testing.T) {
	w := idle(t)
	w.Add("a", "")
	w.Add("b", "")
	w.Config("preRemove", `pwd >>~/ran; until [ -e ~/go ]; do sleep 0.05; done`)
	const sessions = `until [ -s ~/ran ]; do sleep 0.05; done; for dir in a b; do git-worktree-care session start --id s --cwd ~/$dir; done; touch ~/go`
	cleaned(w.Faulty("FAULT_RUN_AT=queue", "FAULT_RUN="+sessions), verdicts{"a": "keep session", "b": "keep session"})
	sandbox.Equal(t, "runs", w.Sh("grep -c . ~/ran"), "1")
}

func TestPreRemoveCanKeepAWorktree(t *testing.T) {
	w := idle(t)
	w.Add("wt", "build")
	failing := setting(w, "preRemove", "echo the database is up >&2; exit 7")
	protected(failing, "wt", "pre-remove")
	failing.Care("clean").OK().Says("Kept wt", "the database is up")
	cleaned(setting(w, "preRemove", "git init -q ignored"), verdicts{"wt": "keep nested"})
	nothingArchived(w)
}

func TestDeleteBranchTakesOnlyFinishedOnes(t *testing.T) {
	w := idle(t)
	const branches = "echo $(git for-each-ref --format='%(refname:short):%(upstream:short)' refs/heads)"
	w.Add("stays", "commit a; git push -q origin stays:main")
	cleaned(w, verdicts{"stays": "remove finished"})
	w.Config("deleteBranch", "yes")
	w.Add("done", "commit b; commit c; git push -qu origin done; cd ~/repo; git merge -q --squash done; git commit -qm squash")
	w.Add("empty", "")
	w.Add("local", "commit d")
	before, head := w.Sh(branches), w.Sh("git rev-parse done")
	w.Care("clean").OK().Says("deleted its branch done")
	sandbox.Equal(t, "branches", w.Sh(branches), "empty: local: main:origin/main stays:")
	w.Sh(collect + "; care restore done")
	sandbox.Equal(t, "branches", w.Sh(branches), before)
	sandbox.Equal(t, "HEAD", w.In("done").Sh("git rev-parse HEAD; git branch --show-current"), head+"\ndone")
}

func TestDeleteBranchSparesOneThatIsCheckedOutTwice(t *testing.T) {
	w := idle(t)
	w.Config("deleteBranch", "true")
	w.Add("wt", "commit a; git push -q origin wt:main; git worktree add -qf --lock ~/twin wt")
	cleaned(w, verdicts{"wt": "remove finished", "twin": "keep locked"})
	w.In("twin").Sh("git rev-parse --verify HEAD")
}

func TestProbeThatHangsKeepsItsWorktree(t *testing.T) {
	w := idle(t)
	w.Add("wt", "build; rm ~/repo/.git/worktrees/wt/index; mkfifo ~/repo/.git/worktrees/wt/index")
	got := setting(w, "probeTimeout", "1s").Verdict("wt", "keep unreadable")
	if !strings.Contains(got.Detail, "1s") {
		t.Errorf("%q does not name the limit", got.Detail)
	}
}

package e2e

import (
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

func TestLookingChangesNothing(t *testing.T) {
	w := sandbox.New(t)
	w.Sh(withSubmodule + "; commit in/a; commit out/b; git push -q")
	scripts := map[string]string{
		"squashed": "commit a; commit b; cd ~/repo; git merge -q --squash squashed; git commit -qm squash; commit a",
		"local":    "commit c; commit d; echo edit >>file; echo new >new; git add -N new; build",
		"module":   "git submodule -q update --init",
		"sparse":   "git sparse-checkout set --cone --sparse-index in; echo edit >>in/a; git add in/a",
		"hidden":   "git update-index --assume-unchanged file; echo edit >>file",
	}
	for name, script := range scripts {
		w.Add(name, script)
		age(w, name, 30*day) // which also leaves every index in need of a refresh
	}
	w.Sh(`printf '#!/bin/sh\ntouch ~/ran\n' >~/hook; chmod +x ~/hook; git config core.fsmonitor ~/hook
		for hook in post-index-change reference-transaction post-checkout; do cp ~/hook .git/hooks/$hook; done
		git config core.untrackedCache true; git config worktreeCare.preRemove ~/hook`)
	everything := func() map[string]string {
		entries := w.Snapshot(w.Home, ".cache")
		for rel, entry := range entries {
			// git freshens an object that a scratch repository would have written.
			if fields := strings.Fields(entry); rel == "" || (strings.Contains(rel, "/objects/") && len(fields) == 3) {
				entries[rel] = fields[0] + strings.Join(fields[2:], "")
			}
		}
		return entries
	}
	before, first := everything(), w.List()
	for _, command := range []string{"list --all", "status module", "du", "clean -n", "clean local --dry-run", "remove -fn local", "archives", "log"} {
		w.Care(strings.Fields(command)...).OK()
		sandbox.Equal(t, "files after "+command, everything(), before)
	}
	sandbox.Equal(t, "the second list", w.List(), first)
	sandbox.Equal(t, "temporary files", w.Sh(`ls -A "$TMPDIR"`), "")

	w.Sh("git config --unset worktreeCare.preRemove")
	cleaned(w, verdicts{"squashed": "remove finished", "local": "remove local", "module": "remove empty", "sparse": "remove local", "hidden": "remove local"})
	w.Care("restore", "local").OK()
	sandbox.Equal(t, "a hook ran", w.Exists("ran"), false)
}

func TestGitVariablesOfACallerDoNotMislead(t *testing.T) {
	w := idle(t)
	w.Add("wt", "echo staged >new; git add new")
	w.Add("other", "")
	asHook := w.With("GIT_DIR="+w.Repo+"/.git", "GIT_WORK_TREE="+w.Repo, "GIT_INDEX_FILE="+w.Repo+"/.git/index")
	got := asHook.Verdict("wt", "remove local")
	sandbox.Equal(t, "changed and untracked", [2]int{got.Changed, got.Untracked}, [2]int{1, 0})
}

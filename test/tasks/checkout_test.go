package tasks

import (
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

// pushFix leaves the branch "fix", with the file "fix", on origin alone.
const pushFix = "git switch -qc fix; commit fix; git push -q origin fix; git switch -q main; git branch -qD fix\n"

// hint returns the command that the last hint ends with.
func hint(r sandbox.Result) string {
	_, command, _ := strings.Cut(r.Stderr[strings.LastIndex(r.Stderr, "hint: "):], ": git ")
	return "git " + command
}

func TestCheckoutOfARemoteBranch(t *testing.T) {
	for _, typed := range []string{"fix", "origin/fix", "refs/remotes/origin/fix", "fix/"} {
		t.Run(typed, func(t *testing.T) {
			w := sandbox.New(t)
			w.Sh(pushFix + "git tag fix main")
			path := strings.TrimSpace(w.Care("new", "--checkout", typed).OK().StderrIs("").Stdout)
			sandbox.Equal(t, "checkout", w.In(path).Sh(`basename "$PWD"; cat fix; git status -s; git config branch.fix.merge`),
				"fix\nfix\nrefs/heads/fix")
			w.Care("new", "--checkout", typed, "--", "test", "-f", "fix").OK()
		})
	}
}

func TestCheckoutRefusals(t *testing.T) {
	w := sandbox.New(t)
	w.Sh(pushFix + "git remote add fork ~/origin.git; git fetch -q fork; git update-ref refs/remotes/fork/main fork/fix")
	before := everything(w)
	w.Care("new", "--checkout", "fxi").Exit(2).Says("no branch", "did you mean fix")
	w.Care("new", "--checkout=").Exit(2).Says("needs a value")
	w.Care("new", "--checkout", "fix", "--base", "main").Exit(2).Says("cannot go with")
	w.Care("new", "--checkout", "main").Exit(3).Says("checked out in ~/repo")
	w.Care("new", "--checkout", "fork/main").Exit(3).Says("does not follow fork/main")
	ambiguous := w.Care("new", "--checkout", "fix").Exit(2).Says("fork/fix", "origin/fix")
	sandbox.Equal(t, "repository", everything(w), before)

	w.Sh("git config checkout.defaultRemote fork; care new look --checkout fix --mode read-only; git config --unset checkout.defaultRemote")
	sandbox.Equal(t, "branches after a read-only one", w.Sh("git branch --list fix"), "")
	w.Sh(hint(ambiguous))
}

func TestOnlyABranchThatNewMadeIsDeleted(t *testing.T) {
	w := sandbox.New(t)
	w.Config("deleteBranch", "true", "removeOnDone", "true")
	w.Sh(pushFix + "git branch mine")
	before := everything(w)
	w.Sh(`echo '* filter=broken' >.git/info/attributes; git config filter.broken.smudge false; git config filter.broken.required true`)
	w.Care("new", "--checkout", "mine").Exit(1)
	w.Care("new", "--checkout", "fix").Exit(1)
	w.Sh("rm .git/info/attributes; git config --remove-section filter.broken")
	sandbox.Equal(t, "after two rollbacks", everything(w), before)

	for _, name := range []string{"mine", "fix"} {
		m := start(w, "on-"+name, "commit more-"+name, "--checkout", name)
		w.Sh("git merge -q --no-edit " + name + "; care finish on-" + name)
		sandbox.Equal(t, "the worktree is there", w.Exists(m.Path), false)
	}
	sandbox.Equal(t, "branches", w.Sh("git branch --format='%(refname:short)'"), "main\nmine")
}

func TestNewWarnsOfAStaleStart(t *testing.T) {
	w := sandbox.New(t)
	w.Sh(pushFix)
	w.Sh(hint(w.Care("new", "fix").OK().StderrSays("origin/fix exists")))
	sandbox.Equal(t, "fix", w.Sh("git rev-parse fix"), w.Sh("git rev-parse origin/fix"))

	w.Sh("commit one; commit two; git push -q; git reset -q --hard HEAD~2")
	w.Care("new", "fresh", "--base", "origin/main").OK().StderrIs("")
	w.Sh(hint(w.Care("new", "stale").OK().StderrSays("main is 2 commits behind origin/main")))
	sandbox.Equal(t, "stale", w.Sh("git rev-parse stale"), w.Sh("git rev-parse origin/main"))

	w.Sh(`echo draft >"$(care open fix)/notes"; care remove --force fix; git branch -f --no-track fix main`)
	w.Sh(hint(w.Care("new", "fix").Exit(3)) + "\n")
	w.Sh("care remove --force fix; git branch -q old main; git branch -qu origin/main old")
	w.Care("new", "--checkout", "old").OK().StderrSays("old is 2 commits behind origin/main")
}

func TestCheckoutTellsOfArchivedWork(t *testing.T) {
	w := sandbox.New(t)
	m := start(w, "job", "echo draft >notes")
	w.Care("remove", "--force", "job").OK()
	w.Sh(hint(w.Care("new", "--checkout", "job").OK().StderrSays("job has archived work")))
	sandbox.Equal(t, "the notes are back", w.Exists(m.Path+"-restored/notes"), true)
}

package tasks

import (
	"regexp"
	"testing"

	"worktree-care/test/sandbox"
)

const withLibrary = `git init -q ~/lib; (cd ~/lib; commit a); git submodule -q add ~/lib lib; git commit -qm lib`

func TestTheTargetGetsTheCommitOfASubmodule(t *testing.T) {
	w := sandbox.New(t)
	w.Sh(withLibrary)
	start(w, "job", "(cd lib; commit b); git commit -qam bump; care validate")
	w.Sh(`mv .git/modules/lib ~/aside`)
	w.Care(approved(w, "integrate", "job", "adopt")...).Exit(3).Says("on no remote", "push that commit")
	w.Sh(`mv ~/aside .git/modules/lib`)
	w.Care(approved(w, "integrate", "job", "adopt")...).OK().Says("push it before you push main", "submodule update")
	w.Sh(`git -C lib gc -q --prune=now; git submodule -q update --no-fetch; test -e lib/b`)
}

func TestASubmoduleThatIsNotCheckedOutAsUsual(t *testing.T) {
	w := sandbox.New(t)
	w.Sh(withLibrary)
	start(w, "own", "git clone -q ~/lib more; git submodule -q add ~/lib more; (cd more; commit b); git commit -qam add; care validate")
	w.Care(approved(w, "integrate", "own", "adopt")...).Exit(3).Says("on no remote")
	start(w, "empty", "(cd lib; commit b); git commit -qam bump; git submodule -q deinit lib; care validate")
	w.Care(approved(w, "integrate", "empty", "adopt")...).OK()
	w.Sh(`git submodule -q update --init --no-fetch; test -e lib/b`)
}

func TestAMainCheckoutAwayFromItsGitFolder(t *testing.T) {
	for name, script := range map[string]string{
		"submodule": withLibrary + `; cd lib; git switch -q main; pwd`,
		"separate":  `git clone -q --separate-git-dir ~/store ~/origin.git ~/apart; echo ~/apart`,
	} {
		t.Run(name, func(t *testing.T) {
			w := sandbox.New(t)
			w = w.In(w.Sh(script))
			task := w.In(start(w, "job", "commit feature; care validate").Path)
			if name == "separate" {
				task.Care(approved(w, "integrate", "job", "adopt")...).Exit(3).Says("run the command from inside it")
			}
			w.Care(approved(w, "integrate", "job", "adopt")...).OK()
			sandbox.Equal(t, "the main checkout", w.Sh(`git status -s; cat feature`), "feature")
		})
	}
}

func TestACheckoutThatIsCalledBareIsNamedAndLeft(t *testing.T) {
	w := sandbox.New(t)
	start(w, "job", "commit feature; care validate")
	w.Sh(`git config core.bare true`)
	w.Care("doctor").Exit(1).Says("core.bare is true", "core.bare false")
	refusal := w.Care(approved(w, "integrate", "job", "adopt")...).Exit(3)
	w.Sh(regexp.MustCompile(`git config .*`).FindString(refusal.Stderr))
	sandbox.Equal(t, "the main checkout", w.Sh(`git status -s; git log --format=%s`), "first")
}

func TestABranchThatOthersBuildOnStays(t *testing.T) {
	const squash = `git merge -q --squash low; git commit -qm squashed`
	for name, c := range map[string]struct {
		work, then string
		stays      bool
	}{
		"the target of a task":   {``, `care new child --base low --target low`, true},
		"the start of a branch":  {``, `git worktree add -q -b child ~/child low`, true},
		"an upstream":            {``, `git branch -q --track child low`, true},
		"the squashed parent":    {`commit a`, `git branch child low; ` + squash, true},
		"empty, beside another":  {``, `care new child`, false},
		"squashed, beside other": {`commit a`, `care new child; ` + squash, false},
	} {
		t.Run(name, func(t *testing.T) {
			w := sandbox.New(t)
			w.Config("deleteBranch", "true", "deleteEmptyBranch", "true")
			w.Add("low", c.work)
			w.Sh(c.then + `; care remove low`)
			sandbox.Equal(t, "the branch stays", w.Sh(`git branch --list low`) != "", c.stays)
		})
	}
}

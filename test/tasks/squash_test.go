package tasks

import (
	"regexp"
	"testing"

	"worktree-care/test/sandbox"
)

func TestSquash(t *testing.T) {
	w := sandbox.New(t)
	m := start(w, "job", "commit one")
	w.Sh("commit meanwhile")
	w.In(m.Path).Sh("git merge -q --no-edit main; GIT_AUTHOR_NAME=Ann GIT_AUTHOR_EMAIL=ann@example.com commit two; care validate")
	w.Sh("commit later")
	w.Care(append(approved(w, "integrate", "job", "merge"), "-m", "x")...).Exit(2).Says("only squash")
	w.Care(approved(w, "integrate", "job", "squash")...).OK().Says("as one", "finish job")
	sandbox.Equal(t, "main", w.Sh("cat one two later; git status -s; git log -1 --format='%an: %B'; git log -1 --format=%s HEAD^@"),
		"one\ntwo\nlater\nTest: Edit one\n\nEdit two\n\nCo-authored-by: Ann <ann@example.com>\n\nEdit later")
	w.Care(approved(w, "integrate", "job", "squash")...).Exit(3).Says("has nothing that main lacks")
	sandbox.Equal(t, "work", w.Status("job").Work, "finished")

	start(w, "named", "commit three; commit four; care validate")
	w.Care(append(approved(w, "integrate", "named", "squash"), "-m", "- Both")...).OK()
	sandbox.Equal(t, "message", w.Sh("git log -1 --format=%B"), "- Both\n")
}

func TestHintsUseTheTypedNameAndShortDigests(t *testing.T) {
	w := sandbox.New(t)
	m := start(w, "feat/job", "commit work; care validate")
	short := regexp.MustCompile(`^git worktree-care integrate feat/job adopt --plan-sha256 \w{12} --target-revision \w{10} --approve$`)
	for _, next := range []string{compare(w, "feat/job").Next, sandbox.Ask[plan](w.In(m.Path), "compare").Next} {
		if !short.MatchString(next) {
			t.Fatalf("next is %s", next)
		}
	}
	w.Care("new", "feat/job").Exit(3).Says("open feat/job")
	command := approved(w, "integrate", "feat/job", "adopt")
	command[4] = command[4][:11]
	w.Care(command...).Exit(3).Says("at least 12 digits")

	// Where the branch's name also fits another worktree, the folder's is used.
	w.Sh("git worktree add -q --detach ~/feat/job")
	w.In(m.Path).Care("compare").OK().Says("integrate feat-job adopt")

	w.Sh("git init -q ~/other")
	w.In("other").Sh(sandbox.Ask[plan](w.In("other"), "compare", "--all", "feat-job").Next)
	sandbox.Equal(t, "it landed", w.Exists("repo/work"), true)
}

func TestAFailedValidationStaysVisible(t *testing.T) {
	w := sandbox.New(t)
	managed := start(w, "job", "commit work").Path
	for _, path := range []string{managed, w.Add("plain", "commit other")} {
		here := w.In(path)
		failed := func() []string {
			return sandbox.Ask[struct {
				Failed []string `json:"failed_checks"`
			}](here, "compare").Failed
		}
		here.Care("validate", "--commands-json", `[["true"], ["ls", "/nowhere"], ["false"]]`).Exit(1)
		here.Care("validate", "--", "test", "-f", ".env").Exit(1)
		here.Care("validate").OK().Says("this failed on the same commit", "test -f .env")
		here.Care("compare").OK().Says("Validated yes", "Failed ls /nowhere test -f .env")
		here.Sh("touch .env; care validate -- test -f .env")
		sandbox.Equal(t, "after one has passed", failed(), []string{"ls /nowhere"})
		here.Sh("commit mended; care validate")
		sandbox.Equal(t, "after a commit", failed(), []string{})
	}
	w.Sh("care validate job -- false || care validate job")
	w.Care(approved(w, "integrate", "job", "adopt")...).OK().StderrSays("had failed", "false")
}

package tasks

import (
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

func TestAPausedRebaseOverwritesNoIgnoredFile(t *testing.T) {
	w := sandbox.New(t)
	m := start(w, "job", "echo new >added; git add added; commit file ours; echo theirs >.env; git add -f .env; git commit -qm env")
	w.Sh("commit file theirs")
	w.Care(approved(w, "rebase", "job", "start")...).Exit(1)
	w.In(m.Path).Sh("echo both >file; git add file; echo mine >.env")
	before := everything(w, m.Path)
	for _, action := range []string{"continue", "abort"} {
		w.Care("rebase", "job", action).Exit(3).Says("would be overwritten", ".env")
	}
	sandbox.Equal(t, "refs, indexes and files", everything(w, m.Path), before)
	w.In(m.Path).Sh("rm .env; care rebase job continue")
}

func TestARebaseDropsNoChangeOfAMerge(t *testing.T) {
	w := sandbox.New(t)
	m := start(w, "job", "commit work")
	start(w, "plain", "commit plain")
	w.Sh("commit other")
	w.In(m.Path).Sh("git merge -q --no-commit main; commit fix")
	w.In(w.Status("plain").Path).Sh("git merge -q main")
	w.Sh("commit more")
	w.Care(approved(w, "rebase", "job", "start")...).Exit(3).Says("changes of its own")
	w.Care(approved(w, "rebase", "plain", "start")...).OK()
}

func TestARecordedResolutionPausesLikeAnyConflict(t *testing.T) {
	w := sandbox.New(t)
	m := start(w, "job", "commit file ours")
	w.Sh("commit file theirs; git config rerere.enabled true; git config rerere.autoUpdate true")
	w.In(m.Path).Sh("git rebase main || true; echo both >file; git rerere; git rebase --abort")
	w.Care(approved(w, "rebase", "job", "start")...).Exit(1).Says("paused at a conflict")
}

func TestASecondRebaseWaitsForTheFirst(t *testing.T) {
	w := sandbox.New(t)
	start(w, "job", "commit file ours")
	w.Sh("commit file theirs")
	command := approved(w, "rebase", "job", "start")
	first := w.Faulty("FAULT_RUN_AT=rebase", "FAULT_RUN=touch ~/checked; until [ -e ~/go ]; do sleep 0.05; done").Start(sandbox.Program, command...)
	w.Await("[ -e ~/checked ]")
	w.Faulty("FAULT_RUN_AT=wait", "FAULT_RUN=touch ~/go").Care(command...).Exit(3)
	first.Wait().Exit(1).Says("paused at a conflict")
}

func TestNoFileMovesUnderAnotherCommand(t *testing.T) {
	w := sandbox.New(t)
	held := start(w, "held", "")
	start(w, "job", "commit work; care validate", "--target", "held")
	w.Sh("commit other")
	w.Start(sandbox.Program, "new", "held", "--", "sh", "-c", "touch ~/began; exec sleep 600")
	w.Await("[ -e ~/began ]")
	before := everything(w, held.Path)
	for _, command := range []string{"integrate job adopt", "rebase held start"} {
		f := strings.Fields(command)
		w.Care(approved(w, f[0], f[1], f[2])...).Exit(3).Says("held by another command")
	}
	sandbox.Equal(t, "refs, indexes and files", everything(w, held.Path), before)
}

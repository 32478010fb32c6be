package crash_test

import (
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

func TestIntegrationKilledWhileGitWritesTheFiles(t *testing.T) {
	w := sandbox.New(t)
	reviewed(w)
	// Git runs the filter for src/new once it has written "file". It kills git's parent, and waits until that is gone.
	w.Sh(`echo 'new filter=kill' >.git/info/attributes
		git config filter.kill.smudge 'if [ -e ~/pid ]; then pid=$(cat ~/pid); rm ~/pid; kill -9 $pid; while kill -0 $pid; do :; done 2>&-; fi; cat'`)
	w.Try(`echo $$ >~/pid; exec git-worktree-care integrate topic merge "$@"`, strings.Fields(w.Sh(`cat ~/arguments`))...).Exit(killed)
	awaitOrphans(w)
	integrates("merge")(w, likeness{})
}

func TestWorkDoneInAWorktreeWhoseMakingWasKilled(t *testing.T) {
	w := sandbox.New(t)
	killAt(w, "mark", "new", "topic")
	path := w.Sh(`cd ~/.local/share/git-worktree-care/worktrees/*/topic; echo mine >notes; pwd`)
	w.Care("clean").OK()
	likeness{path: path}.bringBack(w)
	sandbox.Equal(t, "the work", w.In(path).Sh(`cat notes`), "mine")
	tidy(w)
}

func TestNewKilledAsGitBeginsTheAdminFolder(t *testing.T) {
	for name, more := range map[string]string{
		"empty": "", "empty lock": "touch .git/worktrees/topic/locked", "late child": "cp -R .git/HEAD .git/logs .git/worktrees/topic",
	} {
		t.Run(name, func(t *testing.T) {
			w := sandbox.New(t)
			w.Add("topic2", "")
			killAt(w, "git worktree", "new", "topic")
			w.Sh("mkdir -p .git/worktrees/topic;" + more)
			w.Care("clean").OK()
			sandbox.Equal(t, "left", w.Sh("ls .git/worktrees"), "topic2")
		})
	}
}

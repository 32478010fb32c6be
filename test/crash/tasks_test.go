package crash_test

import (
	"fmt"
	"os"
	"strings"

	"worktree-care/test/sandbox"
)

// traces lists all that `new topic` makes.
const traces = `ls -A ~/.local/share/git-worktree-care/worktrees/*/ .git/worktrees .git/worktree-care/worktrees 2>&- | grep -e topic -e '^wt_' || true
	git branch --list topic`

func wholeWithRecordOrNothing(w *sandbox.World, _ likeness) {
	if w.Sh(traces) == "" {
		w.Care("new", "topic", "--task", "7").OK()
	}
	got := hasRecord(w)
	sandbox.Equal(w.T, "the new worktree", w.In(got.Path).Sh(`git status -sb; ls`), "## topic\nfile\npackage.json")
}

func hasRecord(w *sandbox.World) sandbox.Worktree {
	got := w.Status("topic")
	if got.Record == nil {
		w.T.Fatal("the worktree has no record")
	}
	sandbox.Equal(w.T, "the record", got.Record.State+" "+got.Record.Task, "active 7")
	sandbox.Equal(w.T, "records", len(strings.Fields(w.Sh(`ls .git/worktree-care/worktrees`))), 1)
	return got
}

func managed(w *sandbox.World) {
	w.Sh(`cd "$(care new topic --task 7)"; commit src/new; commit file; pwd >~/path`)
}

func keepsRecord(w *sandbox.World, _ likeness) {
	path := w.Sh(`cat ~/path`)
	if !w.Exists(path) {
		sandbox.Equal(w.T, "records with no worktree", w.Sh(`ls .git/worktree-care/worktrees`), "")
	}
	likeness{path: path}.bringBack(w)
	hasRecord(w)
	sandbox.Equal(w.T, "the worktree", w.In(path).Sh(`git status -sb; cat src/new`), "## topic\nsrc/new")
}

// reviewed leaves a validated worktree, a target that has moved on, and the approval of that plan.
func reviewed(w *sandbox.World) {
	managed(w)
	w.Sh(`commit other; git rev-parse HEAD >~/target; care validate topic`)
	plan := sandbox.Ask[struct {
		Digest string `json:"plan_sha256"`
		Target string `json:"target_revision"`
	}](w, "compare", "topic")
	sandbox.Must(w.T, os.WriteFile(w.Path("arguments"), fmt.Appendf(nil, "--approve --plan-sha256 %s --target-revision %s", plan.Digest, plan.Target), 0o644))
}

func integrates(how string) func(*sandbox.World, likeness) {
	return func(w *sandbox.World, _ likeness) {
		w.Sh(`[ "$(git rev-parse HEAD)" != "$(cat ~/target)" ] || care integrate topic "$1" $(cat ~/arguments)`, how)
		got := w.Sh(`git status -s; cat other src/new; tail -n1 file; git log --format=%s | grep -c -e 'Edit file' -e 'Edit src/new'`)
		sandbox.Equal(w.T, "the target's checkout", got, "other\nsrc/new\nfile\n2")
	}
}

package e2e

import (
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

// TestHintsNameAStepThatWorks follows each hint from outside the repository, where `--all` shows them too.
func TestHintsNameAStepThatWorks(t *testing.T) {
	const conflict = `commit file mine; (cd ~/repo; commit file theirs); `
	for name, c := range map[string]struct{ setUp, job, reason, start string }{
		"lock":          {setUp: `git worktree lock .`, reason: "locked", start: "git "},
		"base":          {setUp: `git -C ~/repo switch -q --detach; git switch -q main`, reason: "base", start: "git -C"},
		"merge":         {setUp: conflict + `git merge main || true`, reason: "operation", start: "git -C"},
		"rebase":        {setUp: conflict + `git rebase main || true`, reason: "operation", start: "git -C"},
		"bisect":        {setUp: `git bisect start`, reason: "operation", start: "git -C"},
		"index.lock":    {setUp: `touch "$(git rev-parse --git-path index.lock)"`, reason: "operation", start: "rm "},
		"no link":       {setUp: `rm .git`, reason: "broken", start: "git -C"},
		"wrong link":    {setUp: `echo 'gitdir: /nowhere' >.git`, reason: "broken", start: "git -C"},
		"no folder":     {setUp: `rm -r ~/wt`, reason: "missing", start: "git worktree-care remove"},
		"process":       {job: `cd ~/wt`, reason: "process", start: "git worktree-care remove"},
		"process, edit": {setUp: `echo edit >>file`, job: `cd ~/wt`, reason: "process", start: "git worktree-care remove"},
		"too large": {
			setUp:  `git config worktreeCare.maxArchiveSize 1k; build ignored`,
			reason: "too-large", start: "git worktree-care remove",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := idle(t)
			w.Config("root", w.Home)
			w.Add("wt", c.setUp)
			if c.job != "" {
				running(w, c.job+`; ready; exec sleep 600`)
			}
			outside := w.In("/")
			kept := outside.List("--all")[0]
			sandbox.Equal(t, "the reason", kept.Reason, c.reason)
			start := strings.LastIndex(kept.Hint, c.start)
			if start < 0 {
				t.Fatalf("no command in the hint %q", kept.Hint)
			}
			outside.With("HINT=" + kept.Hint[start:]).Sh(`eval "$HINT"`)
			for _, left := range outside.List("--all") {
				sandbox.Equal(t, "the action after "+kept.Hint, left.Action, "remove")
			}
		})
	}
}

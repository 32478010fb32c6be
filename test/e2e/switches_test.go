package e2e

import (
	"testing"

	"worktree-care/test/sandbox"
)

func TestSwitchesTakeEverySpellingOfYesAndNo(t *testing.T) {
	w := sandbox.New(t).NoWaits()
	w.Add("old", "")
	for _, yes := range []string{"1", "TRUE", "yes", "on", "t"} {
		planned := sandbox.JSON[struct{ Results []sandbox.Outcome }](w.Care("clean", "--json="+yes, "-an="+yes).OK())
		sandbox.Equal(t, "results", len(planned.Results), 1)
		w.Care("clean", "--help="+yes).OK().Says("--trim-only")
	}
	for _, no := range []string{"0", "False", "no", "off"} {
		w.Care("list", "--json", "--json="+no, "--help="+no).OK().Says("WORKTREE")
	}
	w.Care("clean", "--dry-run=maybe").Exit(2).Says("true or false")
	w.Care("clean", "--dry-run=").Exit(2).Says("true or false")
	w.Care("clean", "--auto", "--trim-only=no", "-n").OK()
	sandbox.Equal(t, "there", w.Exists("old"), true)
	w.Care("clean", "--dry-run=no").OK()
	sandbox.Equal(t, "there", w.Exists("old"), false)
}

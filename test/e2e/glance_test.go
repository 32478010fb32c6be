package e2e

import (
	"strings"
	"testing"
	"time"

	"worktree-care/test/sandbox"
)

func TestTheListShowsTheWorkAndTheRealDate(t *testing.T) {
	w := sandbox.New(t)
	const commit = "echo $PWD >work; git add work; git commit -qm work; "
	w.Add("merged", commit+"git -C ~/repo merge -q merged")
	w.Add("pushed", commit+"git push -qu origin pushed; build; cd; git worktree-care trim ~/pushed")
	w.Add("closed", commit+"git push -qu origin closed; git push -q origin :closed")
	w.Add("dirty", "echo edit >>file")
	w.Add("nested", "git init -q ignored")
	w.Sh("git worktree add -q --detach ~/agent/1a2b/Repo")
	for _, name := range []string{"merged", "pushed", "closed", "dirty", "nested"} {
		age(w, name, 2*time.Hour)
	}
	shown := w.With("COLUMNS=80").Care("list").OK().StdoutSays(
		"merged keep used 2h ago; goes in 22h",
		"pushed keep used 2h ago; goes in 3d; trimmed",
		"unpushed keep used 2h ago; goes in 7d; upstream gone",
		"dirty keep used 2h ago; goes in 7d",
		"used 2h ago; then kept: nested",
		"1a2b/Repo",
	).Stdout
	sandbox.Equal(t, "how many say that their upstream is gone", strings.Count(shown, "upstream"), 1)
	w.Config("keepLocal", "never")
	w.Care("list").OK().StdoutSays("dirty keep used 2h ago; kept for good")

	w.Care("remove", "1a2b/Repo").OK().StdoutSays("Removed 1a2b/Repo")
	w.Care("log").OK().StdoutSays("1a2b/Repo")
	w.Care("archives").OK().StdoutSays("1a2b/Repo")
}

func TestOutsideARepositoryTheHomeIsSearchedAndNotCovered(t *testing.T) {
	w := idle(t)
	w.Sh(`git clone -q ~/origin.git "$HOME/my code/deep/app"; git -C "$HOME/my code/deep/app" worktree add -q ../topic
		git clone -q ~/origin.git ~/.hidden/lib; git -C ~/.hidden/lib worktree add -q ~/.codex/worktrees/1a2b/lib`)
	outside := w.In(w.Home)
	shown := outside.Care("list").OK().StdoutSays("~/my code/deep/app", "topic", "~/.hidden/lib", "1a2b/lib", "2 worktrees").Stdout
	sandbox.Equal(t, "what a clean covers after the search", len(outside.Clean("--all")), 0)
	sandbox.Equal(t, "it searches from inside a repository", strings.Contains(w.Care("list", "--all").OK().Stdout, "topic"), false)

	_, arguments, _ := strings.Cut(shown, "git config")
	outside.Sh("git config" + arguments)
	sandbox.Equal(t, "it is still called uncovered", strings.Contains(outside.Care("list").OK().Stdout, "not covered"), false)
	cleaned(outside, verdicts{"topic": "remove empty", "lib": "remove empty"})
}

func TestTheSearchRunsNoCommandOfWhatItFinds(t *testing.T) {
	w := sandbox.New(t)
	w.Add("wt", "")
	w.Care("new", "--attach", w.Path("wt"), "--ticket", "1").OK()
	w.Sh(`git config worktreeCare.ticketCommand 'touch ~/asked; echo open #'`)
	w.In(w.Home).Care("list").OK().StdoutSays("not covered", "wt")
	sandbox.Equal(t, "asked from outside", w.Exists("asked"), false)
	w.Care("list").OK()
	sandbox.Equal(t, "asked from inside", w.Exists("asked"), true)
}

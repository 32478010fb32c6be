package e2e

import (
	"os"
	"testing"

	"worktree-care/test/sandbox"
)

func TestOutsideARepository(t *testing.T) {
	w := sandbox.Empty(t)
	for _, command := range []string{"list", "du", "clean"} {
		w.Care(command).OK().Says("not a git repository", "git config --global --add worktreeCare.root")
	}
	sandbox.Equal(t, "worktrees", w.List(), []sandbox.Worktree{})
	fails(w, 2, "not-found", "status")
	fails(w, 1, "not-found", "restore", "wt")
}

func TestNoWorktrees(t *testing.T) {
	w := sandbox.New(t)
	for _, command := range []string{"list", "du", "clean"} {
		w.Care(command).OK().Says("no linked worktrees", "git worktree add", "git worktree-care list --all")
	}
	w.Care("archives").OK().Says("No archives")
	w.Care("log").OK().Says("git worktree-care clean -n")
	fails(w, 3, "main", "status")
}

func TestNoRemote(t *testing.T) {
	w := idle(t)
	w.Sh("git remote remove origin")
	w.Add("done", "commit a; git -C ~/repo merge -q done")
	w.Add("wt", "commit b")
	listed(w, verdicts{"done": "remove finished", "wt": "remove local"})
	roundTrip(w, "wt", collect)
	w.Sh("git branch -m main trunk")
	w.Care("list").OK().Says("no base branch", "git config --add worktreeCare.base")
	listed(w, verdicts{"done": "remove local", "wt": "remove local"})
}

func TestNoCommits(t *testing.T) {
	w := sandbox.Empty(t).NoWaits()
	w.Sh("git init -q repo")
	w = w.In("repo")
	w.Care("list").OK().Says("no linked worktrees", "git worktree add")
	w.Sh("git worktree add -q --detach ~/wt $(git commit-tree -m seed $(git mktree </dev/null)); cd ~/wt; git switch -q --orphan first; echo draft >draft")
	protected(w, "wt", "unborn")
	w.Care("list").OK().Says("no commit yet", "Commit to main")
}

func TestGitMissingOrTooOld(t *testing.T) {
	w := sandbox.New(t)
	bare := w.With("PATH=" + w.Path("bin"))
	bare.Run(sandbox.Binary(), "list").Exit(1).Says("git was not found", "install git 2.38 or newer")
	bare.Run(sandbox.Binary(), "-h").OK().Says("restore")

	appendFile(w, "bin/git", "#!/bin/sh\necho 'git version 2.30.1 (Apple Git-130)'\n")
	sandbox.Must(t, os.Chmod(w.Path("bin/git"), 0o755))
	// A child that another test has forked may still hold the script open for writing.
	w.Await("~/bin/git")
	old := bare.Run(sandbox.Binary(), "clean", "--json").Exit(1).Says("2.38 or newer", "2.30.1", "upgrade git")
	sandbox.Equal(t, "code", sandbox.JSON[sandbox.Failure](old).Error.Code, "git-too-old")
}

// Package repos_test runs the program on repositories as people really have them.
package repos_test

import (
	"testing"

	"worktree-care/test/sandbox"
)

func TestMain(m *testing.M) { sandbox.Main(m) }

// localWork leaves a commit, one that only the reflog has, a ref of the worktree's own, and edits of each kind.
const localWork = `commit own; commit dropped; git reset -q --hard HEAD^; git update-ref refs/worktree/mark HEAD
	echo staged >>file; git add file; echo edited >>file; echo new >untracked; echo secret >.env`

const collect = `git reflog expire --expire=now --all; git gc -q --prune=now`

// dropRefs leaves the bundle as the only copy of an archive's commits.
const dropRefs = `git for-each-ref --format='delete %(refname)' 'refs/worktree-care-*' | git update-ref --stdin;` + collect

// comesBack removes the worktree at dir, runs a script, restores it, and requires that nothing differs.
func comesBack(w *sandbox.World, dir, between string) {
	w.T.Helper()
	files, view := w.Snapshot(dir), w.GitView(dir)
	w.Care("remove", "--force", dir).OK()
	sandbox.Equal(w.T, "the folder is there", w.Exists(dir), false)
	w.Sh(between)
	w.Care("archives", "verify").OK()
	w.Care("restore", dir).OK()
	sandbox.Equal(w.T, "files", w.Snapshot(dir), files)
	sandbox.Equal(w.T, "git's view", w.GitView(dir), view)
	w.Sh(`git fsck --no-dangling; git gc -q --prune=now`)
}

// eachKindOfWork makes a worktree for each verdict, and requires the verdicts, and that looking wrote nothing.
func eachKindOfWork(w *sandbox.World) {
	w.T.Helper()
	w.NoWaits()
	w.Add("squashed", `commit one; commit two`)
	w.Add("target", `git merge -q --squash squashed; git commit -qm squash; commit one "a later edit"
		git update-ref refs/heads/master HEAD; git checkout -q --detach`)
	w.Sh(`git worktree remove ~/target`)
	w.Add("empty", "")
	w.Add("local", localWork)
	gitDir := w.Sh(`git rev-parse --absolute-git-dir`)
	before := w.Sh(listing, gitDir)
	got := map[string]string{}
	for _, worktree := range w.List() {
		got[worktree.Branch] = worktree.Action + " " + worktree.Reason
	}
	sandbox.Equal(w.T, "verdicts", got, map[string]string{"squashed": "remove finished", "empty": "remove empty", "local": "remove local"})
	sandbox.Equal(w.T, "the git folder after looking", w.Sh(listing, gitDir), before)
}

// listing leaves out times, since git touches a shared index, and an object that it would have written.
const listing = `find "$1" -type f -exec cksum {} + | sort`

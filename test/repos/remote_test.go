package repos_test

import (
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

func TestPartialCloneNeverFetches(t *testing.T) {
	for _, filter := range []string{"blob:none", "tree:0"} {
		t.Run(filter, func(t *testing.T) {
			w := sandbox.New(t).NoWaits()
			w.Sh(`commit in/a; commit out/b; git switch -qc pushed; commit in/a old; commit in/a new; git switch -q main
				commit out/b later; commit in/a theirs; commit in/a latest; git push -q origin main pushed
				git -C ~/origin.git config uploadpack.allowFilter true; git -C ~/origin.git config uploadpack.allowAnySHA1InWant true
				git clone -q --sparse --filter="$1" file://$HOME/origin.git ~/partial`, filter)
			w = w.In("partial")
			w.Sh(`git sparse-checkout set in; git worktree add -q ~/pushed pushed`)
			local := w.Add("local", `git reset -q --hard origin/pushed;`+localWork)
			empty := w.Add("empty", "")
			dirs := []string{w.Path("pushed"), local, empty}
			var files []map[string]string
			for _, dir := range dirs {
				files = append(files, w.Snapshot(dir))
			}
			// From here on, a fetch would work, and leave a mark.
			w.Sh(`git config remote.origin.uploadpack 'touch ~/fetched; git-upload-pack'`)

			for _, worktree := range w.List() {
				sandbox.Equal(t, worktree.Branch+": "+worktree.Detail, worktree.Reason, worktree.Branch)
			}
			for _, result := range w.Clean() {
				sandbox.Equal(t, result.Path+": "+result.Error, result.Action, "remove")
			}
			w.Care("archives", "verify").OK()
			for i, dir := range dirs {
				w.Care("restore", dir).OK()
				sandbox.Equal(t, dir, w.Snapshot(dir), files[i])
			}
			sandbox.Equal(t, "a fetch was attempted", w.Exists("fetched"), false)
			w.Sh(`git cat-file -p origin/main~4:in/a`)
			sandbox.Equal(t, "git itself fetches", w.Exists("fetched"), true)
		})
	}
}

func TestLFS(t *testing.T) {
	w := sandbox.New(t).NoWaits()
	w.Need("git-lfs")
	w.Sh(`git lfs install --skip-repo; git lfs track '*.bin'; for name in same edited staged; do head -c 5000 /dev/urandom >$name.bin; done
		git add .; git commit -qm large; git push -q --no-verify`)
	dir := w.Add("topic", `touch same.bin`)
	w.Verdict("topic", "remove empty")
	w.In(dir).Sh(`echo more >>edited.bin; echo more >>staged.bin; git add staged.bin`)
	sandbox.Equal(t, "changed", w.Verdict("topic", "remove local").Changed, 2)
	plain := w.In(dir).Sh(`git hash-object --no-filters edited.bin`)
	comesBack(w, dir, `rm -rf .git/lfs/objects;`+collect)
	w.Run("git", "cat-file", "-e", plain).Exit(1)
}

func TestMonitorDaemonIsNotStarted(t *testing.T) {
	w := sandbox.New(t).NoWaits()
	if !strings.Contains(w.Sh(`git version --build-options`), "fsmonitor--daemon") {
		t.Skip("this git has no monitor daemon")
	}
	dir := w.Add("topic", localWork)
	files := w.Snapshot(dir)
	w.Sh(`git config core.fsmonitor true`)
	t.Cleanup(func() { w.Try(`git fsmonitor--daemon stop || :; git -C ~/topic fsmonitor--daemon stop`) })
	traced := w.With("GIT_TRACE=" + w.Path("trace"))
	sandbox.Equal(t, "action", traced.Clean()[0].Action, "remove")
	traced.Care("restore", dir).OK()
	sandbox.Equal(t, "files", w.Snapshot(dir), files)
	sandbox.Equal(t, "traced calls", w.Sh(`grep -o -e 'git status' -e fsmonitor--daemon ~/trace | sort -u`), "git status")
}

func TestMonitorThatMissesAnEdit(t *testing.T) {
	w := sandbox.New(t).NoWaits()
	dir := w.Add("topic", `printf '#!/bin/sh\nprintf "token\\\\0"\n' >~/monitor; chmod +x ~/monitor; git config core.fsmonitor ~/monitor
		touch -t 200101010000 file; git update-index --fsmonitor; git status; git status; echo edited >>file`)
	sandbox.Equal(t, "what git sees", w.In(dir).Sh(`git status --short`), "")
	sandbox.Equal(t, "changed", w.Verdict("topic", "remove local").Changed, 1)
	comesBack(w, dir, collect)
}

// Package tasks tests managed worktrees: their records, their commands and their review.
package tasks

import (
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

func TestMain(m *testing.M) { sandbox.Main(m) }

type made struct{ ID, Path, Branch, Base string }

// start runs `new NAME`, and then script in the worktree.
func start(w *sandbox.World, name, script string, flags ...string) made {
	w.T.Helper()
	m := sandbox.Ask[made](w, append([]string{"new", name}, flags...)...)
	if script != "" {
		w.In(m.Path).Sh(script)
	}
	return m
}

func recordFile(id string) string { return "repo/.git/worktree-care/worktrees/" + id + ".toml" }

func states(w *sandbox.World, name string) string {
	w.T.Helper()
	r := w.Status(name).Record
	return strings.TrimSpace(r.State + " " + r.TaskState)
}

// everything is the refs, and the index and files of each checkout.
func everything(w *sandbox.World, checkouts ...string) map[string]string {
	w.T.Helper()
	all := map[string]string{"refs": w.Sh("git for-each-ref; ls .git/*HEAD")}
	for _, dir := range append(checkouts, w.Repo) {
		all[dir] = w.GitView(dir)
		for path, entry := range w.Snapshot(dir, ".git") {
			all[dir+"/"+path] = entry
		}
	}
	return all
}

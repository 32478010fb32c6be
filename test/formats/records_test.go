package formats_test

import (
	"testing"

	"worktree-care/test/sandbox"
)

const (
	record = ".git/worktree-care/worktrees/wt_880cd6eb.toml"
	lease  = "~/.local/state/git-worktree-care/leases/editor.toml"
)

// withStored puts a fixture at a place, with its paths moved to this home, beside the worktree that it is about.
func withStored(t *testing.T, fixture, place string) *sandbox.World {
	w, testdata := withFixtures(t)
	w.Add("topic", "")
	w.Sh(`git init -q ~/docs; mkdir -p "$(dirname `+place+`)"; sed "s|/home/user|$HOME|" "$1" >`+place, testdata+"/v1/"+fixture)
	return w.NoWaits()
}

// requireKeptWhenNewer gives a stored file the next version, and tries to remove its worktree.
func requireKeptWhenNewer(w *sandbox.World, place string) {
	w.T.Helper()
	newer := w.Sh(`sed_in 's/^version = 1$/version = 2/' ` + place + `; cat ` + place)
	w.Care("clean")
	w.Care("remove", "--force", "topic").Says("format version 2")
	sandbox.Equal(w.T, "the worktree is there", w.Exists("topic/.git"), true)
	sandbox.Equal(w.T, "the file", w.Sh("cat "+place), newer)
}

func TestRecordOfVersion1IsRead(t *testing.T) {
	w := withStored(t, "record.toml", record)
	sandbox.Equal(t, "record", *w.Status("wt_880cd6eb").Record, sandbox.Record{
		ID: "wt_880cd6eb", State: "active", Mode: "isolated", Task: "Fix the login", Ticket: "T-7", Workspace: "web",
		TaskState: "pending", Conflicts: []string{},
	})
	w.Care("status", "topic", "--json").Says(`"docs": "`+w.Path("docs"), `"owned": false`, `"target": "main"`)
	sandbox.Equal(t, "validated", sandbox.Ask[struct{ Validated bool }](w, "compare", "topic").Validated, true)
	w.Sh("echo wt_880cd6eb >.git/worktrees/topic/worktree-care-id")
	requireKeptWhenNewer(w, record)
}

func TestLeaseOfVersion1IsRead(t *testing.T) {
	w := withStored(t, "lease.toml", lease)
	w.Sh(`sed_in "s/^last_event = .*/last_event = $(date -u +%Y-%m-%dT%H:%M:%SZ)/" ` + lease)
	sandbox.Equal(t, "detail", w.Verdict("topic", "keep session").Detail, "open tool session")
	w.Sh(`sed_in 's/^ended = false/ended = true/' ` + lease)
	requireKeptWhenNewer(w, lease)
}

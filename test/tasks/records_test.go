package tasks

import (
	"path/filepath"
	"testing"

	"worktree-care/test/sandbox"
)

func TestAnEndedTaskWaitsAndComesBackWithItsRecord(t *testing.T) {
	w := sandbox.New(t)
	m := start(w, "job", "build; commit work", "--task", "42", "--ticket", "T-1")
	w.Care("finish", "job", "--as", "pending").OK()
	w.Verdict("job", "keep recent")
	w.Care("finish", m.ID).OK()
	w.Verdict("job", "keep task") // what came before the end is not recent
	w.Config("keepTaskOutput", "0")
	w.Verdict("job", "trim task")
	w.Config("keepDoneTask", "0")
	w.Verdict("job", "remove local")

	w.Config("preRemove", "false")
	w.Clean()
	sandbox.Equal(t, "the record while the folder is there", w.Exists(recordFile(m.ID)), true)
	w.Config("preRemove", "true")
	w.Clean()
	sandbox.Equal(t, "folder, record", []bool{w.Exists(m.Path), w.Exists(recordFile(m.ID))}, []bool{false, false})

	w.Care("restore", m.ID).OK()
	sandbox.Equal(t, "record", *w.Verdict(m.ID, "keep recent").Record,
		sandbox.Record{ID: m.ID, State: "active", Mode: "isolated", Task: "42", Ticket: "T-1", TaskState: "done", Conflicts: []string{}})
	w.Care("restore", m.ID, "--to", w.Path("copy")).OK()
	sandbox.Equal(t, "the copy's record", w.Status("copy").Record, nil)
}

func TestOnlyDoneWithRemoveOnDoneRemovesAtOnce(t *testing.T) {
	w := sandbox.New(t)
	w.Config("removeOnDone", "yes")
	m := start(w, "job", "echo work >notes", "--task", "t")
	for _, as := range []string{"failed", "pending", "Canceled"} {
		w.Care("finish", "job", "--as", as).OK()
		sandbox.Equal(t, "there after "+as, w.Exists(m.Path), true)
	}
	w.In(m.Path).Care("finish", ".").OK().Says("Kept")
	w.Care("finish", "job").OK().Says("undo:")
	sandbox.Equal(t, "notes", w.Sh(`cat "$(care open "$1")/notes"`, m.ID), "work")
}

func TestAbandon(t *testing.T) {
	w := sandbox.New(t)
	m := start(w, "job", "echo work >notes", "--task", "t")
	w.Care("session", "start", "--id", "s", "--cwd", m.Path).OK()
	w.Care("abandon", "job").OK()
	sandbox.Equal(t, "states", states(w, "job"), "archived cancelled")
	w.Verdict("job", "keep task")
	sandbox.Equal(t, "archives", len(w.Archives()), 1)
}

func TestPassesFollowTheTracker(t *testing.T) {
	w := sandbox.New(t).NoWaits()
	w.Config("ticketCommand", "sh ~/tracker", "probeTimeout", "20s", "keepDoneTask", "0", "keepOrphanTask", "1h")
	m := start(w, "job", "build; commit work", "--ticket", "A; touch pwned")
	for _, c := range []struct{ tracker, verdict, states string }{
		{`[ "$1" = 'A; touch pwned' ] && echo open`, "trim task", "active open"},
		{"echo done; exit 1", "keep task", "active open"},
		{"echo perhaps", "keep task", "active open"},
		{"yes", "keep task", "active open"},
		{"echo unknown", "trim waiting", "active open"},
		{`printf '\357\273\277Done\r\n'`, "remove local", "active done"},
	} {
		w.Sh(`printf %s "$1" >~/tracker`, c.tracker)
		before := w.Snapshot(w.Path(recordFile(m.ID)))
		w.Verdict("job", c.verdict)
		sandbox.Equal(t, "states", states(w, "job"), c.states)
		sandbox.Equal(t, "the record after looking", w.Snapshot(w.Path(recordFile(m.ID))), before)
	}
	w.Config("keepDoneTask", "1h")
	w.Clean()
	w.Sh("echo 'exit 1' >~/tracker")
	w.Config("keepDoneTask", "0")
	w.Verdict("job", "keep task")
	sandbox.Equal(t, "what the pass stored", states(w, "job"), "active done")
}

func TestOrphansAndStrays(t *testing.T) {
	w := sandbox.New(t).NoWaits()
	m := start(w, "job", "mkdir ../stray; touch ../stray/x")
	w.Sh(`rm ~/"$1"`, recordFile(m.ID))
	w.Verdict("job", "keep waiting")
	w.Config("keepOrphanTask", "0", "keepPushed", "never")
	sandbox.Equal(t, "action", w.Clean()[0].Action, "remove")
	w.Care("list").OK().Says("stray is not a worktree")
	sandbox.Equal(t, "stray", w.Exists(filepath.Join(m.Path, "../stray/x")), true)
}

func TestRecordsReconcileWithGit(t *testing.T) {
	for name, c := range map[string]struct {
		script, state string
		recovers      bool
		says          string
	}{
		"deleted":        {`rm -r "$1"`, "missing", true, "Rebuilt"},
		"pruned":         {`rm -r "$1"; git worktree prune`, "missing", true, "Rebuilt"},
		"branch gone":    {`git worktree remove "$1"; git branch -qD job`, "missing", false, "branch job COMMIT"},
		"another branch": {`git -C "$1" switch -qc other`, "drifted", false, "switch job"},
		"renamed":        {`git -C "$1" branch -m other`, "drifted", false, "branch --move job"},
		"moved":          {`git worktree move "$1" ~/elsewhere`, "drifted", false, "worktree move"},
		"root gone":      {`rm -rf ~/api`, "drifted", false, "root api"},
	} {
		t.Run(name, func(t *testing.T) {
			w := sandbox.New(t).NoWaits()
			w.Sh("git init -q ~/api; git config gc.worktreePruneExpire now")
			m := start(w, "job", "commit work; git push -q origin job", "--root", "api=~/api/")
			w.Sh(c.script, m.Path)
			w.Clean()
			sandbox.Equal(t, "state", w.List()[0].Record.State, c.state)
			if !c.recovers {
				w.Care("recover", m.ID).Exit(3).Says(c.says)
				if c.state == "drifted" {
					w.Care("remove", m.ID).Exit(3).Says("recover")
				}
				w.Care("remove", "--force", m.ID).OK()
				sandbox.Equal(t, "listed", len(w.List()), 0)
				return
			}
			w.Care("recover", m.ID).OK().Says(c.says)
			sandbox.Equal(t, "state", states(w, m.ID), "active")
			sandbox.Equal(t, "files", w.In(m.Path).Sh("cat work; git status --porcelain -b"), "work\n## job")
			w.Sh(c.script, m.Path)
			w.Care("remove", m.ID).OK()
			sandbox.Equal(t, "listed", len(w.List()), 0)
		})
	}
}

func TestSelections(t *testing.T) {
	w := sandbox.New(t)
	start(w, "a", "build", "--task", "1", "--workspace", "x")
	start(w, "b", "", "--task", "1", "--workspace", "y", "--ticket", "T-9")
	w.Add("plain", "")
	w.Sh("git remote add hub git@Example.com:team/app.git")
	branches := func(w *sandbox.World, args ...string) (names []string) {
		for _, wt := range w.List(args...) {
			names = append(names, wt.Branch)
		}
		return names
	}
	outside := w.In("/")
	sandbox.Equal(t, "by task", branches(w, "--task", "1"), []string{"a", "b"})
	sandbox.Equal(t, "by ticket and URL", branches(outside, "--ticket", "t-9", "--repo", "https://example.com/team/app/"), []string{"b"})
	sandbox.Equal(t, "unmanaged, by path", branches(outside, "--untracked", "--repo", "~/repo"), []string{"plain"})
	sandbox.Equal(t, "du", sandbox.Ask[struct{ Tasks []struct{ Worktrees int } }](w, "du").Tasks[0].Worktrees, 2)

	w.Care("remove", "--task", "1").Exit(3).Says("spans 2 workspaces")
	w.Care("remove", "--unmanaged").Exit(3).Says("--force")
	w.Care("remove", "--unmanaged", "--force", "--all").Exit(2).Says("one repository")
	w.Care("remove", "--task", " ").Exit(2)
	sandbox.Equal(t, "after the refusals", len(w.List()), 3)
	w.Care("remove", "--task", "1", "--workspace", "x").OK()
	outside.Care("remove", "--unmanaged", "--force", "--repo", w.Repo).OK()
	sandbox.Equal(t, "left", branches(w), []string{"b"})
}

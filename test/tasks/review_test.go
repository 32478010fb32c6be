package tasks

import (
	"slices"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

type plan struct {
	Base, Candidate, Target, Next string
	TargetRevision                string `json:"target_revision"`
	SHA256                        string `json:"plan_sha256"`
	Commits                       []struct{ Subject string }
	Files, Conflicts              []string
	Dirty, Drift, Validated       bool
}

func compare(w *sandbox.World, name string) plan {
	w.T.Helper()
	return sandbox.Ask[plan](w, "compare", name)
}

// approved is a command with the flags that approve the present plan.
func approved(w *sandbox.World, verb, name, how string) []string {
	w.T.Helper()
	p := compare(w, name)
	return []string{verb, name, how, "--plan-sha256", p.SHA256, "--target-revision", p.TargetRevision, "--approve"}
}

func TestTheWholeLifeOfTwoTasks(t *testing.T) {
	for how, history := range map[string]string{
		"adopt": "Edit two|Edit file|Edit file|first",
		"apply": "Edit two|Edit file|Edit file|first",
		"merge": "Merge two into main|Merge one into main|first",
	} {
		t.Run(how, func(t *testing.T) {
			w := sandbox.New(t)
			start(w, "one", "commit file one", "--task", "1")
			two := start(w, "two", "git config user.name Author; commit file two; commit two; git config --unset user.name", "--task", "2")
			w.Sh(compare(w, "one").Next)
			w.Care(approved(w, "integrate", "one", how)...).OK()
			sandbox.Equal(t, "states", states(w, "one"), "integrated open")

			w.Care("validate", "two").OK()
			p := compare(w, "two")
			sandbox.Equal(t, "plan", []any{p.Drift, p.Conflicts, p.Files, p.Commits[1].Subject}, []any{true, []string{"file"}, []string{"file", "two"}, "Edit two"})
			before := w.In(two.Path).Sh("git rev-parse HEAD; git status -sb; cat file two")
			w.Try(p.Next).Exit(1).Says("paused at a conflict")
			sandbox.Equal(t, "record", w.Status("two").Record.Conflicts, []string{"file"})
			sandbox.Equal(t, "states", states(w, "two"), "conflict open")
			w.Care("remove", "two").Exit(3)
			w.Care("rebase", "two", "abort").OK()
			sandbox.Equal(t, "after abort", w.In(two.Path).Sh("git rev-parse HEAD; git status -sb; cat file two"), before)

			w.Try(p.Next).Exit(1)
			w.Care("rebase", "two", "continue").Exit(3).Says("not resolved")
			w.In(two.Path).Sh("{ seq 40; echo one; echo two; } >file; git add file")
			w.Care("rebase", "two", "continue").OK()
			w.Care(approved(w, "integrate", "two", how)...).Exit(3).Says("validate")
			w.Care("validate", "two", "--commands-json", `[["test", "-f", "two"], ["grep", "-q", "one", "file"]]`).OK()
			w.Care(approved(w, "integrate", "two", how)...).OK()

			sandbox.Equal(t, "main", w.Sh("git log --first-parent --format=%s | paste -sd'|' -; git status -s; tail -n 2 file; git log -1 --format=%an -- two"), history+"\none\ntwo\nAuthor")
			for _, name := range []string{"one", "two"} {
				w.Care("finish", name).OK()
				w.Verdict(name, "remove finished")
			}
			w.Clean()
			sandbox.Equal(t, "left", len(w.List()), 0)
		})
	}
}

func TestRefusalsChangeNothing(t *testing.T) {
	const again = "; care validate job >/dev/null"
	for code, c := range map[string]struct{ how, before, after string }{
		"stale-plan":        {"adopt", "", `cd "$1"; commit more` + again},
		"target-moved":      {"merge", "", "commit other"},
		"target-dirty":      {"adopt", "", "echo edit >>package.json"},
		"target-dirty 2":    {"adopt", "", "git bisect start"},
		"drifted":           {"adopt", "", `git -C "$1" switch -qc other`},
		"has-merge":         {"apply", `commit other; cd "$1"; git merge -q main` + again, ""},
		"dirty":             {"adopt", "", `echo x >"$1/new"`},
		"not-validated":     {"adopt", `git -C "$1" commit -q --amend -m other`, ""},
		"conflict":          {"merge", "commit file theirs", ""},
		"conflict midway":   {"apply", `commit file theirs; cd "$1"; git revert --no-edit HEAD~1` + again, ""},
		"drift":             {"adopt", "commit other", ""},
		"would-overwrite":   {"adopt", "", "mkdir ignored; echo mine >ignored/x"},
		"would-overwrite 2": {"merge", "", "echo mine >ignored"},
	} {
		t.Run(code, func(t *testing.T) {
			w := sandbox.New(t)
			m := start(w, "job", "commit file ours; mkdir ignored; echo x >ignored/x; git add -f ignored; git commit -qm x"+again)
			w.Sh(c.before+"\n", m.Path)
			command := approved(w, "integrate", "job", c.how)
			w.Sh(c.after+"\n", m.Path)
			before := everything(w, m.Path)
			got := sandbox.JSON[sandbox.Failure](w.Care(append(command, "--json")...).Exit(3))
			sandbox.Equal(t, "code", got.Error.Code, strings.Fields(code)[0])
			sandbox.Equal(t, "refs, indexes and files", everything(w, m.Path), before)
		})
	}
}

func TestApprovalIsNeeded(t *testing.T) {
	w := sandbox.New(t)
	m := start(w, "job", "commit work; echo mine >.env; care validate")
	w.Sh("echo theirs >.env; git add -f .env; git commit -qm env")
	before := everything(w, m.Path)
	w.Care(approved(w, "integrate", "job", "merge")[:7]...).Exit(2).Says("--approve")
	w.Care("rebase", "job", "start").Exit(2).Says("compare")
	w.Care(approved(w, "rebase", "job", "start")...).Exit(3).Says("would be overwritten", ".env")
	w.Care("rebase", "job", "abort").Exit(3).Says("no rebase")
	w.Care(append(approved(w, "rebase", "job", "start"), "--target", "job")...).Exit(3).Says("itself checked out")
	sandbox.Equal(t, "refs, indexes and files", everything(w, m.Path), before)
}

func TestOneOfTwoRacingIntegrationsWins(t *testing.T) {
	w := sandbox.New(t)
	var commands [][]string
	for _, name := range []string{"a", "b"} {
		start(w, name, "commit "+name+"; care validate")
		commands = append(commands, approved(w, "integrate", name, "merge"))
	}
	a, b := w.Start("git-worktree-care", commands[0]...), w.Start("git-worktree-care", commands[1]...)
	sandbox.Equal(t, "exit codes", slices.Sorted(slices.Values([]int{a.Wait().Code, b.Wait().Code})), []int{0, 3})
	sandbox.Equal(t, "main", w.Sh("git rev-list --count main; git status -s"), "3")
}

func TestACommitDuringAnIntegrationIsNotLost(t *testing.T) {
	w := sandbox.New(t)
	start(w, "job", "commit work; care validate")
	rival := w.Sh("git commit-tree -p main -m rival main^{tree}")
	w.Faulty("FAULT_RUN_AT=land", "FAULT_RUN=git update-ref refs/heads/main "+rival).Care(approved(w, "integrate", "job", "adopt")...).Exit(3)
	sandbox.Equal(t, "main", w.Sh("git rev-parse main; git status -s"), rival)
}

func TestAPlainWorktreeAndATargetCheckedOutNowhere(t *testing.T) {
	w := sandbox.New(t)
	w.Add("plain", "commit work 'trailing space '")
	w.Sh("git switch -q --detach")
	objects, looked := w.Sh("git count-objects -v"), w.Snapshot(w.Repo+"/.git", "objects")
	compare(w, "plain")
	sandbox.Equal(t, "after compare", []any{w.Sh("git count-objects -v"), w.Snapshot(w.Repo+"/.git", "objects")}, []any{objects, looked})
	w.Care("validate", "plain").Exit(1).Says("trailing whitespace")
	w.Care("validate", "plain", "--commands-json", `["go test"]`).Exit(2)
	w.Care("validate", "plain", "--", "sh", "-c", "echo x >>work").Exit(1).Says("changed while")
	w.In("plain").Sh("git checkout -q work")
	w.Care("validate", "plain", "--", "true").OK()
	w.Care("validate", "plain", "--", "false").Exit(1)
	sandbox.Equal(t, "validated after a failure", compare(w, "plain").Validated, false)
	w.Care("compare", "plain").OK().Says("this failed: git diff --check", "false")
	w.Try(compare(w, "plain").Next).Exit(1).Says(`["false"] exited with 1`)
	w.Care("validate", "plain", "--", "true").OK()
	w.Sh(compare(w, "plain").Next)
	sandbox.Equal(t, "main", w.Sh("git rev-parse main"), w.Sh("git rev-parse plain"))
	sandbox.Equal(t, "the detached checkout got the file", w.Exists("repo/work"), false)
}

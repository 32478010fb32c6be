package e2e

import (
	"fmt"
	"testing"
	"time"

	"worktree-care/test/sandbox"
)

func TestWriteDuringRemovalUndoesIt(t *testing.T) {
	// From "aside" on, the folder has another name, as it has for a job that already stands in it.
	const inside = `cd "$(dirname "$(dirname "$(find ~ -name landmark)")")" && `
	for _, step := range []string{"verify", "aside", "delete"} {
		for name, c := range map[string]struct{ job, check string }{
			"new file":         {inside + "echo late >deep/late", "grep -q late deep/late"},
			"edit":             {inside + "echo late >>file", "grep -q late file"},
			"new build output": {inside + "echo late >node_modules/late", "grep -q late node_modules/late"},
		} {
			t.Run(name+" at "+step, func(t *testing.T) {
				w := idle(t)
				w.Add("wt", "commit deep/landmark; echo secret >.env; build")
				cleaned(w.Faulty("FAULT_RUN_AT="+step, "FAULT_RUN="+c.job), verdicts{"wt": "keep recent"})
				w.In("wt").Sh(c.check + `; grep -q secret .env; test -f deep/landmark; test -z "$(git ls-files --deleted)"
					test ! -e "$(git rev-parse --git-dir)/locked"`)
				if step != "delete" {
					w.In("wt").Sh("test -f node_modules/pkg/blob") // nothing was deleted, so nothing had to be put back
				}
			})
		}
	}
}

func TestGitWorkDuringRemovalUndoesIt(t *testing.T) {
	for name, c := range map[string]struct{ job, verdict, check string }{
		"commit": {"git -C ~/wt commit -q --allow-empty -m late", "keep recent", "git log -1 | grep -q late"},
		"index":  {"git -C ~/wt rm -q --cached file", "keep recent", "git status --porcelain | grep -q '^D  file'"},
		"lock":   {"git -C ~/repo worktree lock --reason mine ~/wt", "keep locked", "grep -q mine ~/repo/.git/worktrees/wt/locked"},
	} {
		t.Run(name, func(t *testing.T) {
			w := idle(t)
			w.Add("wt", "")
			cleaned(w.Faulty("FAULT_RUN_AT=verify", "FAULT_RUN="+c.job), verdicts{"wt": c.verdict})
			w.In("wt").Sh(c.check)
			nothingArchived(w)
		})
	}
}

func TestProcessThatEntersDuringRemovalUndoesIt(t *testing.T) {
	w := idle(t)
	w.Add("wt", "mkfifo ~/go ~/inside")
	before := pictureOf(w, "wt")
	w.Background("read -r _ <~/go; cd ~/wt; echo >~/inside; exec sleep 600")
	cleaned(w.Faulty("FAULT_RUN_AT=verify", "FAULT_RUN=echo >~/go; read -r _ <~/inside"), verdicts{"wt": "keep process"})
	sandbox.Equal(t, "the worktree", pictureOf(w, "wt"), before)
	nothingArchived(w)
}

func TestFactsAreReadAgainBeforeActing(t *testing.T) {
	w := idle(t)
	w.Add("big", "compile 65536")
	w.Add("small", "")
	// With --free they go one at a time, the biggest first.
	meanwhile := w.Faulty("FAULT_RUN_AT=delete", "FAULT_RUN=git -C ~/repo config worktreeCare.keep small")
	cleaned(meanwhile, verdicts{"big": "remove empty", "small": "keep kept"}, "--free", "1t")
}

func TestProcessKeepsAWorktree(t *testing.T) {
	for name, hold := range map[string]string{
		"cwd":                 "cd ~/wt",
		"cwd in build output": "cd ~/wt/node_modules/pkg",
		"cwd by a symlink":    "ln -s ~/wt ~/link; cd ~/link",
		"open file":           "exec 3<~/wt/file",
		"file in git's admin": "exec 3<~/repo/.git/worktrees/wt/index",
	} {
		t.Run(name, func(t *testing.T) {
			w := idle(t)
			w.Add("wt", "build")
			w.Add("wt2", "") // its path only starts the same
			job := w.Background(hold + "; touch ~/ready; exec sleep 600")
			w.Await("test -e ~/ready")
			protected(w, "wt", "process")
			w.Care("why", "wt").OK().Says(fmt.Sprintf("(pid %d)", job.PID))
			w.Verdict("wt2", "remove empty")
			job.Kill()
			w.Verdict("wt", "remove empty")
		})
	}
}

func TestCommandKeepsTheWorktreeItRunsIn(t *testing.T) {
	w := idle(t)
	w.Add("wt", "build")
	protected(w.In("wt"), "wt", "process")
}

func TestOperationUnderWay(t *testing.T) {
	w := idle(t)
	w.Sh("git switch -qc side; commit file theirs; commit other; git switch -q main")
	const resolve = " >/dev/null 2>&1 || git checkout -q HEAD -- file"
	want := verdicts{}
	for name, script := range map[string]string{
		"rebase":      `GIT_SEQUENCE_EDITOR='echo break >' git rebase -qi HEAD~ 2>/dev/null`,
		"apply":       "git rebase --apply side" + resolve,
		"bisect":      "git bisect start >/dev/null",
		"merge":       "git merge -q --no-commit -s ours side 2>/dev/null",
		"am":          "git format-patch -1 --stdout side~ | git am" + resolve,
		"cherry-pick": "git cherry-pick side~" + resolve,
		"revert":      "git revert side~" + resolve,
		"sequence":    "git cherry-pick side~ side" + resolve + "; git commit -q --allow-empty -m half",
		"index":       `touch "$(git rev-parse --git-path index.lock)"`,
	} {
		w.Add(name, "commit file ours; build; "+script+`; test -z "$(git status --porcelain)"`)
		want[name] = "keep operation"
	}
	cleaned(w, want)
	protected(w, "rebase", "operation")
	w.Care("why", "bisect").OK().Says("bisect reset")
}

func TestSignsOfLife(t *testing.T) {
	w := sandbox.New(t)
	w.Sh("commit a/b/c/d/deep; git push -q")
	want := verdicts{}
	for name, c := range map[string]struct{ sign, verdict string }{
		"none":    {"", "remove empty"},
		"deep":    {"echo edit >>a/b/c/d/deep", "keep recent"},
		"ignored": {"echo x >.env", "keep recent"},
		"index":   {"git rm -q --cached file", "keep recent"},
		"head":    {"git update-ref -m moved HEAD HEAD~", "keep recent"},
		"future":  {"touch -t 203701010000 file", "keep recent"},
		"build":   {"echo fix >>node_modules/pkg/blob", "keep recent"},
		"delete":  {"rm a/b/c/d/deep", "keep recent"},
		"rename":  {"mv file a/b/file", "keep recent"},
		"old":     {"cp -p file a/copy", "keep recent"},
		"ctime":   {"chmod g+w file", "remove empty"},
	} {
		w.Add(name, "build")
		age(w, name, 30*day)
		w.In(name).Sh(c.sign)
		want[name] = c.verdict
	}
	listed(w, want)
	w.Sh("git gc -q; care du; care clean -n; care archive none")
	cleaned(w, want)
	w.Care("restore", "none").OK()
	w.Verdict("none", "keep recent")
}

func TestTrimIsNoSignOfLife(t *testing.T) {
	w := sandbox.New(t)
	w.Add("wt", "commit work; build")
	age(w, "wt", 4*day)
	before := w.Verdict("wt", "trim waiting")
	cleaned(w, verdicts{"wt": "trim waiting"})
	after := w.Verdict("wt", "keep waiting")
	sandbox.Equal(t, "last activity", after.LastActivity, before.LastActivity)
	sandbox.Equal(t, "due", after.Due.Sub(after.LastActivity), 7*24*time.Hour)
}

func TestMainCheckoutIsNeverTouched(t *testing.T) {
	w := idle(t)
	w.Add("wt", "build ~/repo/node_modules")
	before := w.Snapshot(w.Repo, ".git")
	for _, name := range []string{w.Repo, "main", "repo", "../repo/"} {
		fails(w.In("wt"), 3, "main", "remove", "--force", name)
	}
	cleaned(w.In(w.Home), verdicts{"wt": "remove empty"}, w.Path("wt"))
	cleaned(w, verdicts{}, "--all", "--pressure", "critical")
	sandbox.Equal(t, "the main checkout", w.Snapshot(w.Repo, ".git"), before)
}

func TestBareLayoutKeepsTheWorktreeOfItsBase(t *testing.T) {
	for _, base := range []string{"main", "trunk"} {
		t.Run(base, func(t *testing.T) {
			w := idle(t)
			w.Sh(`git clone -q --bare ~/origin.git ~/bare.git; cd ~/bare.git; git branch -m main "$1"; git worktree add -q ~/first "$1"`, base)
			bare := w.In("bare.git")
			bare.Add("done", `commit work; cd ~/first; git merge -q --no-ff done -m merge; build`)
			protected(bare, "first", "base")
			cleaned(bare, verdicts{"first": "keep base", "done": "remove finished"})
			bare.Care("restore", "done").OK()
			w.In("done").Sh("test -f work; git status --short")
		})
	}
}

func TestLockKeepsEvenWhenStale(t *testing.T) {
	w := idle(t)
	job := w.Start("sleep", "600")
	w.Add("wt", fmt.Sprintf("build; git worktree lock --reason 'claude agent (pid %d)' .", job.PID))
	sandbox.Equal(t, "detail", w.Verdict("wt", "keep locked").Detail, fmt.Sprintf("locked: claude agent (pid %d)", job.PID))
	job.Kill()
	protected(w, "wt", "locked")
	w.Care("status", "wt").OK().Says("stale", "git worktree unlock "+w.Path("wt"))
}

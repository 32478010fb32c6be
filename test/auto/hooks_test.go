package auto

import (
	"os/exec"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

func TestGitCommandsStartAPass(t *testing.T) {
	for name, c := range map[string]struct{ flag, script string }{
		"commit":       {"--light=false", "commit file"},
		"checkout":     {"--light=false", "git checkout -q other"},
		"worktree add": {"--light=false", "git worktree add -q --lock ~/third"},
		"light commit": {"--light", "commit file"},
		"light merge":  {"--light", "git merge -q --ff-only other"},
		"global":       {"--global", "commit file"},
	} {
		t.Run(name, func(t *testing.T) {
			w := idle(t)
			old, used := w.Add("old", "echo work >notes"), w.Add("used", "")
			w.Sh("git checkout -qb other; commit other; git checkout -q main")
			before := w.Snapshot(old)
			w.Care("session", "start", "--id", "s", "--cwd", used).OK()
			w.Care("install", c.flag).OK().Says("Would remove old", "first automatic pass")
			w.Sh("git tag early")
			quiet(w)
			sandbox.Equal(t, "there within the first interval", w.Exists(old), true)

			later(w, aDay)
			r := w.Try(c.script).OK()
			sandbox.Equal(t, "output", r.Stdout+r.Stderr, "")
			quiet(w)
			sandbox.Equal(t, "old, used", []bool{w.Exists(old), w.Exists(used)}, []bool{false, true})
			if trigger := w.Log()[0].Trigger; !strings.HasPrefix(trigger, "post-") && trigger != "reference-transaction" {
				t.Errorf("trigger %q", trigger)
			}
			sandbox.Equal(t, "path", w.Care("open", "old").OK().Stdout, old+"\n")
			sandbox.Equal(t, "files", w.Snapshot(old), before)
		})
	}
}

// counting installs with a program that notes each start.
func counting(w *sandbox.World) {
	w.Sh(`mkdir ~/bin; cp "$1" ~/bin/; ~/bin/git-worktree-care install
		printf '#!/bin/sh\necho "$*" >>~/starts; exec "%s" "$@"\n' "$1" >~/bin/new; chmod +x ~/bin/new; mv ~/bin/new ~/bin/git-worktree-care`, sandbox.Binary())
}

func TestManyHooksGiveOnePass(t *testing.T) {
	for name, script := range map[string]string{
		"twenty at once": `for i in $(seq 20); do git tag "t$i" & done; wait`,
		"a rebase":       `git rebase -q --force-rebase origin/main`,
		"a fetch":        `git fetch -q --tags`,
	} {
		t.Run(name, func(t *testing.T) {
			w := idle(t)
			w.Sh(`for i in $(seq 20); do commit file; done; seq 200 | sed 's,.*,create refs/tags/v& main,' | git -C ~/origin.git update-ref --stdin`)
			w.Add("old", "")
			counting(w)
			later(w, aDay)
			w.Sh(script)
			quiet(w)
			sandbox.Equal(t, "starts", w.Sh("wc -l <~/starts | tr -d ' '"), "1")
			sandbox.Equal(t, "events", len(w.Log()), 1)
		})
	}
}

func TestNotDueStartsNoProcess(t *testing.T) {
	w := idle(t)
	w.Need("strace")
	w.Care("install").OK()
	for _, call := range []string{"reference-transaction committed", "post-checkout 1 2 1", "pass"} {
		trace := w.Sh(`strace -f -e trace=process -o ~/trace sh "$XDG_DATA_HOME"/git-worktree-care/hooks/` + call + `; cat ~/trace`)
		if strings.Contains(trace, "fork") || strings.Contains(trace, "clone") || strings.Count(trace, "execve(") != 1 {
			t.Errorf("%s:\n%s", call, trace)
		}
	}
}

func TestASlowPassHoldsNothingUp(t *testing.T) {
	w := idle(t)
	w.Add("old", "")
	w.Config("preRemove", `ps -o nice= -p $$ >~/nice; env >~/env; git tag from-the-pass; touch ~/began; until [ -e ~/go ]; do sleep 0.1; done`)
	counting(w)
	later(w, aDay)
	// This would never return if the pass kept any of the pipe's descriptors.
	w.Sh(`git -c user.name=Caller commit -q --allow-empty -m x 2>&1 7>&1 | cat`)
	w.Await("[ -e ~/began ]")
	w.Care("clean", "--auto").OK().Says("another automatic pass is running")
	w.Sh("touch ~/go")
	quiet(w)
	sandbox.Equal(t, "nice", w.Sh("tr -d ' ' <~/nice"), "19")
	sandbox.Equal(t, "the caller's git variables", w.Try(`grep -E '^GIT_(DIR|INDEX_FILE|CONFIG_PARAMETERS|AUTHOR)' ~/env`).Stdout, "")
	sandbox.Equal(t, "starts", w.Sh("cat ~/starts"), "clean --auto --trigger reference-transaction")
	sandbox.Equal(t, "removed", w.Exists("old"), false)
}

func TestHooksNeverFailOrPrint(t *testing.T) {
	for name, breakage := range map[string]string{
		"program gone":    `rm ~/bin/git-worktree-care; PATH=${PATH#*:}`,
		"scripts gone":    `rm -r "$XDG_DATA_HOME"`,
		"state gone":      `rm -r "$XDG_STATE_HOME"`,
		"state read-only": `chmod -R a-w "$XDG_STATE_HOME"`,
		"no HOME":         `export GIT_CONFIG_GLOBAL="$HOME/.gitconfig"; unset HOME`,
	} {
		t.Run(name, func(t *testing.T) {
			if path, err := exec.LookPath(sandbox.Program); err == nil && name == "program gone" {
				t.Skipf("the hooks would find %s", path)
			}
			w := idle(t)
			w.Add("old", "")
			counting(w)
			later(w, aDay)
			r := w.Unprivileged().Try(breakage + "; commit file; git checkout -qb b; git worktree add -q ../third").OK()
			sandbox.Equal(t, "output", r.Stdout+r.Stderr, "")
			quiet(w)
			sandbox.Equal(t, "there", w.Exists("old"), true)
		})
	}
}

func TestHooksSurviveAMovedProgram(t *testing.T) {
	w := idle(t)
	w.Add("old", "")
	counting(w)
	w.Sh("rm ~/bin/git-worktree-care")
	w.Care("doctor").Exit(1).Says("a program that has moved")
	later(w, aDay)
	w.Sh("commit file")
	quiet(w)
	sandbox.Equal(t, "there", w.Exists("old"), false)
	w.Care("clean").OK()
	w.Care("doctor").OK()
}

func TestAddingAWorktreeForArchivedWorkSaysHowToRestore(t *testing.T) {
	w := idle(t)
	w.Add("topic", "echo work >notes")
	w.Add("plain", "")
	w.Care("remove", "--force", "topic", "plain").OK()
	w.Care("install").OK()
	sandbox.Equal(t, "no local work", w.Try("git worktree add -q ~/plain plain").OK().Stderr, "")
	line := w.Try("git worktree add -q ~/topic topic").OK().Stderr
	sandbox.Equal(t, "lines", strings.Count(line, "\n"), 1)
	_, arguments, _ := strings.Cut(line, "git worktree-care restore")
	w.Sh("care restore" + arguments)
	sandbox.Equal(t, "notes", w.Sh("cat ~/topic-restored/notes"), "work")
}

func TestAGlobalInstallLearnsOfRepositories(t *testing.T) {
	w := idle(t)
	w.Sh("git clone -q ~/origin.git ~/agent; git -C ~/agent worktree add -q --detach ~/.codex/worktrees/a1/agent")
	w.In(w.Home).Care("install", "--global").OK()
	sandbox.Equal(t, "in an agent's folder", len(w.In(w.Home).List()), 1)
	if w.GitAtLeast(54) {
		w.Add("topic", "")
		sandbox.Equal(t, "after a worktree is added", len(w.In(w.Home).List()), 2)
	} else {
		w.Care("install", "--global").OK().Says("went into each known repository")
	}
}

func TestACallersGitConfigDoesNotLiftTheUsersOwn(t *testing.T) {
	w := idle(t)
	w.Add("old", "")
	w.Add("kept", "")
	w.Sh("git config --global worktreeCare.keep kept")
	counting(w)
	later(w, aDay)
	other := w.With("GIT_CONFIG_GLOBAL=" + w.Path("other"))
	other.Sh(`sed /kept/d ~/.gitconfig >~/other; git tag one`)
	quiet(w)
	sandbox.Equal(t, "a hook started the program", w.Exists("starts"), false)
	other.Care("doctor").Says("may start no pass from this shell")
	other.Sh(`"$XDG_DATA_HOME"/git-worktree-care/hooks/run clean --auto`) // as the timer does
	sandbox.Equal(t, "old, kept", []bool{w.Exists("old"), w.Exists("kept")}, []bool{false, true})
}

func TestAClaimThatAFullDiskLeftEmptyIsVoid(t *testing.T) {
	w := idle(t)
	w.Add("old", "")
	w.Care("install", "--light").OK()
	later(w, aDay)
	w.Sh("touch " + stateDir + "/claim; commit file")
	w.Await("! [ -e ~/old ]")
}

func TestAPassOutlivesTheCommandWhoseHookStartedIt(t *testing.T) {
	w := idle(t)
	w.Add("old", "")
	w.Config("preRemove", "touch ~/began; until [ -e ~/go ]; do sleep 0.05; done")
	w.Care("install").OK()
	later(w, aDay)
	w.Care("new", "job", "--task", "t", "--", "sh", "-c", "git tag one; until [ -e ~/began ]; do sleep 0.05; done").OK()
	w.Sh("touch ~/go")
	quiet(w)
	sandbox.Equal(t, "there", w.Exists("old"), false)
	sandbox.Equal(t, "trigger", w.Log()[0].Trigger, "reference-transaction")
}

func TestAPassThatIsStoppedIsDueAgain(t *testing.T) {
	w := idle(t)
	w.Add("old", "")
	w.Care("install").OK()
	later(w, aDay)
	w.Config("preRemove", "kill $PPID; exec sleep 600")
	w.Care("clean", "--auto")
	w.Config("preRemove", "true")
	w.Care("new", "job", "--task", "t", "--", "true").OK()
	quiet(w)
	sandbox.Equal(t, "there", w.Exists("old"), false)
	sandbox.Equal(t, "trigger", w.Log()[0].Trigger, "new")
}

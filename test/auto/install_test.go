package auto

import (
	"runtime"
	"testing"

	"worktree-care/test/sandbox"
)

// recorder is the body of a hook that notes its name, arguments and input, and refuses the tag "no".
const recorder = `input=$(cat); echo "${0##*/} $* $input" >>"$HOME/calls"; [ -f "${0%/*}/sibling" ] || exit 9
case "$1 $input" in prepared*refs/tags/no) exit 1 ;; esac`

func TestExistingHooksKeepWorking(t *testing.T) {
	const write = `hook() { mkdir -p "${1%/*}"; touch "${1%/*}/sibling"; printf '%s\n%s\n' "$2" "$3" >"$1"; chmod +x "$1"; }; `
	for name, script := range map[string]string{
		"sh":         `hook .git/hooks/reference-transaction '#!/bin/sh -eu' "$1"`,
		"no shebang": `hook .git/hooks/reference-transaction '' "$1"`,
		"symlink":    `hook ~/scripts/all '#!/bin/sh' "$1"; touch .git/hooks/sibling; ln -s ../../../scripts/all .git/hooks/reference-transaction`,
		"perl": `hook .git/hooks/reference-transaction '#!/usr/bin/perl' \
			'use File::Basename; $i = <STDIN>; open F, ">>$ENV{HOME}/calls"; print F basename($0), " @ARGV $i"; -f dirname($0)."/sibling" or exit 9; exit 1 if $ARGV[0] eq "prepared" && $i =~ m{tags/no}'`,
		"hooksPath":         `hook ~/shared/reference-transaction '#!/usr/bin/env bash' "$1"; git config core.hooksPath '~/shared'`,
		"ignored hooksPath": `hook .husky/_/reference-transaction '#!/usr/bin/env sh' "$1"; echo '*' >.husky/_/.gitignore; git config core.hooksPath .husky/_`,
	} {
		for _, flag := range []string{"--global=false", "--global"} {
			t.Run(name+flag, func(t *testing.T) {
				w := idle(t)
				w.Add("old", "")
				w.Sh(write+script, recorder)
				calls := func() string {
					return w.Sh(`rm -f ~/calls; git tag yes; git tag -d yes >/dev/null; if git tag no 2>/dev/null; then exit 1; fi; cat ~/calls; rm ~/calls`)
				}
				want := calls()
				before := userFiles(w)
				w.Care("install", flag, "--dry-run").OK().Says("Would")
				sandbox.Equal(t, "after a dry run", userFiles(w), before)
				w.Care("install", flag).OK()
				once := userFiles(w)
				w.Care("install", flag).OK()
				sandbox.Equal(t, "twice", userFiles(w), once)
				sandbox.Equal(t, "calls", calls(), want)
				sandbox.Equal(t, "status", w.Sh("git status --porcelain"), "")
				w.Care("doctor").OK()
				w.Care("uninstall", flag).OK()
				sandbox.Equal(t, "after uninstall", userFiles(w), before)

				w.Care("install", flag).OK()
				later(w, aDay)
				calls()
				quiet(w)
				sandbox.Equal(t, "old is there", w.Exists("old"), false)
				w.Care("uninstall", flag).OK()
				sandbox.Equal(t, "archives", len(w.Archives()), 1)
			})
		}
	}
}

func TestADisabledHookStaysDisabled(t *testing.T) {
	w := idle(t)
	w.Sh(`printf '#!/bin/sh\ntouch ~/ran\n' >.git/hooks/post-checkout`)
	before := userFiles(w)
	w.Care("install").OK()
	w.Sh("git checkout -q main")
	w.Care("uninstall").OK()
	sandbox.Equal(t, "files", userFiles(w), before)
}

func TestTrackedHooksAreLeftAlone(t *testing.T) {
	w := idle(t)
	fileHooks(w)
	w.Add("old", "")
	w.Sh(`commit .githooks/post-checkout '#!/bin/sh'; chmod +x .githooks/*; git commit -qam x; git config core.hooksPath .githooks`)
	out := w.Care("install").OK().Says("add this line").Stdout
	sandbox.Equal(t, "status", w.Sh("git status --porcelain"), "")
	w.Sh(`printf %s "$1" | sed -n 's,^Left alone ~/repo/.githooks/post-checkout.*yourself: ,,p' >>.githooks/post-checkout`, out)
	later(w, aDay)
	w.Sh("git checkout -qb b")
	quiet(w)
	sandbox.Equal(t, "the printed line starts a pass", w.Exists("old"), false)
}

func TestLFSKeepsItsHooks(t *testing.T) {
	w := idle(t)
	w.Need("git-lfs")
	w.Add("old", "")
	w.Sh("git lfs install --local")
	before := userFiles(w)
	w.Care("install", "--light").OK()
	w.Sh("git lfs install --local")
	sandbox.Equal(t, "our lines at the left margin", w.Sh("grep -c '^lfs_status' .git/hooks/post-commit"), "1")
	w.Care("doctor").OK()
	w.Care("uninstall").OK()
	sandbox.Equal(t, "files", userFiles(w), before)

	w.Care("install", "--light").OK()
	later(w, aDay)
	w.With("GIT_TRACE=1").Try("git checkout -qb b").OK().Says("git-lfs post-checkout")
	quiet(w)
	sandbox.Equal(t, "old is there", w.Exists("old"), false)
}

func TestUninstallKeepsLaterEdits(t *testing.T) {
	w := idle(t)
	fileHooks(w)
	w.Care("install").OK()
	w.Care("install", "--light").OK()
	sandbox.Equal(t, "hooks", w.Sh("ls .git/hooks | grep -v sample | xargs"), "post-checkout post-commit post-merge")
	w.Sh("echo 'echo mine' >>.git/hooks/post-commit")
	w.Care("uninstall").OK()
	sandbox.Equal(t, "what is left", w.Sh("ls .git/hooks | grep -v sample; cat .git/hooks/post-commit"), "post-commit\n#!/bin/sh\necho mine")
}

func TestOddHomeFolder(t *testing.T) {
	w := idle(t)
	odd := w.Path(`it's a $(touch pwned) "#home`)
	w = w.With("XDG_DATA_HOME="+odd, "XDG_STATE_HOME="+odd+"/state")
	w.Config("passInterval", "0")
	w.Add("old", "")
	w.Care("install").OK()
	w.Sh("git checkout -q main")
	w.Await("! [ -e ~/old ]")
	quiet(w)
	sandbox.Equal(t, "ran as code", w.Exists("repo/pwned"), false)
}

func TestTheTimerIsOptInAndRunsAPass(t *testing.T) {
	w := idle(t)
	if runtime.GOOS != "linux" {
		t.Skip("would load a real launchd agent")
	}
	w.Add("old", "")
	w.Care("install").OK()
	sandbox.Equal(t, "units without --timer", w.Exists(".config/systemd"), false)
	w.Care("install", "--timer").OK()
	later(w, aDay)
	w.In("/").Sh(`eval "$(sed -n 's/^ExecStart=//p' ~/.config/systemd/user/git-worktree-care.service)"`)
	sandbox.Equal(t, "trigger", w.Log()[0].Trigger, "timer")
	w.Care("uninstall", "--timer").OK()
	sandbox.Equal(t, "units after uninstall", w.Exists(".config/systemd"), false)
}

func TestAFileOfOursIsNotOursOnceSomeoneElseWroteIt(t *testing.T) {
	w := idle(t)
	const plugin = "~/.config/opencode/plugins/git-worktree-care.js"
	w.Sh(`mkdir -p ~/.config/systemd/user; echo 'ExecStart=git-worktree-care clean' >~/.config/systemd/user/git-worktree-care.service`)
	w.Care("install", "--agents=opencode").OK()
	w.Sh("echo '// mine' >>" + plugin)
	before := w.Snapshot(w.Path(".config"))
	w.Care("install", "--agents=opencode").Exit(1).Says("someone else wrote or changed it", "move that file away")
	if runtime.GOOS == "linux" {
		w.Care("install", "--timer").Exit(1).Says("git-worktree-care.service was left alone")
	}
	w.Care("uninstall", "--global").OK().Says("delete it yourself")
	sandbox.Equal(t, "files", w.Snapshot(w.Path(".config")), before)
}

func TestLightHooksStayUntilTheFlagSaysOtherwise(t *testing.T) {
	w := idle(t)
	w.Care("install", "--light").OK()
	light := w.Snapshot(w.Repo + "/.git")
	w.Care("install", "--agents=claude").OK()
	sandbox.Equal(t, "git folder", w.Snapshot(w.Repo+"/.git"), light)
	w.Care("install", "--light=false").OK().Says("reference-transaction")
}

func TestDoctorGivesEachFindingItsFix(t *testing.T) {
	for name, c := range map[string]struct{ script, says string }{
		"misspelt key":     {"git config worktreeCare.keepLocl 1d", "did you mean worktreeCare.keepLocal?"},
		"misspelt section": {"git config worktree-care.keepLocal 1d", "did you mean worktreeCare.keepLocal?"},
		"bad value":        {"git config worktreeCare.keepLocal 7", "needs a unit"},
		"stale lock":       {`git worktree lock --reason "claude (pid $(sh -c 'echo $$'))" ~/topic`, "git worktree unlock"},
		"lost hook":        {"rm -f .git/hooks/post-checkout; git config --remove-section hook.worktree-care-post-checkout || true", "lost its post-checkout hook"},
		"lost scripts":     {`rm -r "$XDG_DATA_HOME"/*/hooks`, "scripts that are gone"},
		"lost shim":        {"echo {} >~/.claude/settings.json", "--agents=claude"},
		"lost state":       {"rm -r " + stateDir, "hooks never start a pass"},
		"moved repository": {"rm -r " + stateDir + "/repositories", "passes do not cover it"},
		"broken worktree":  {"echo gitdir: /moved >~/topic/.git", "worktree repair"},
		"dead pass":        {"touch " + stateDir + "/running", "did not finish"},
		"damaged archive":  {`care archive topic; for f in "$XDG_DATA_HOME"/*/archives/*/pieces; do echo >>"$f"; done`, "pieces is damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			w := idle(t)
			w.Add("topic", "")
			w.Care("install", "--agents=claude").OK()
			w.Care("doctor").OK()
			w.Sh(c.script)
			w.Care("doctor").Exit(1).Says(c.says)
			for _, f := range sandbox.JSON[struct {
				Findings []struct{ Level, Message, Fix string }
			}](w.Care("doctor", "--json")).Findings {
				sandbox.Equal(t, "has a fix: "+f.Message, f.Fix != "", f.Level != "ok")
			}
		})
	}
}

package auto

import (
	"os"
	"os/exec"
	"testing"
	"time"

	"worktree-care/test/sandbox"
)

func loggedErrors(w *sandbox.World) (reasons []string) {
	for _, event := range w.Log() {
		if event.Action == "error" {
			reasons = append(reasons, event.Reason)
		}
	}
	return reasons
}

func TestAnObstacleIsLoggedOnceAndShownWhileItLasts(t *testing.T) {
	for name, c := range map[string]struct{ breakage, mend, reason, says string }{
		"unreadable worktree": {
			"cp .git/worktrees/old/index ~/index; echo garbage >.git/worktrees/old/index",
			"cp ~/index .git/worktrees/old/index", "unreadable", "passes leave ~/old (unreadable)",
		},
		"broken worktree": {"mv ~/old/.git ~/link", "mv ~/link ~/old/.git", "broken", "worktree repair"},
		"preRemove": {
			`git config worktreeCare.preRemove 'echo no $$ >&2; false'`,
			"git config --unset worktreeCare.preRemove", "pre-remove", "mend that command",
		},
		"worktree's config": {
			"git config extensions.worktreeConfig true; git -C ~/old config --worktree worktreeCare.keeps old",
			"git -C ~/old config --worktree --unset worktreeCare.keeps", "misspelt-key", "worktreeCare.keep?",
		},
		"closed repository":  {"chmod 0 ~/other", "chmod 755 ~/other", "unreadable", "give yourself access"},
		"damaged repository": {"mv ~/other/.git/HEAD ~/HEAD", "mv ~/HEAD ~/other/.git/", "unreadable", "cannot be read"},
	} {
		t.Run(name, func(t *testing.T) {
			w := idle(t)
			w.Add("old", "")
			w.Care("install").OK()
			w.Sh("git clone -q ~/origin.git ~/other; cd ~/other; care install")
			w = w.Unprivileged()
			w.Sh(c.breakage)
			w.Config("passInterval", "0")
			w.Care("clean", "--auto")
			w.Care("clean", "--auto")
			w.Config("passInterval", "1h")
			w.Care("clean", "--auto")
			w.Config("passInterval", "0")
			w.Care("clean", "--auto")
			sandbox.Equal(t, "logged", loggedErrors(w), []string{c.reason})
			w.Care("doctor").Exit(1).Says(c.says)
			w.Sh(c.mend)
			w.Care("doctor").OK()
			w.Care("clean", "--auto").OK()
			sandbox.Equal(t, "there", w.Exists("old"), false)
		})
	}
}

func TestARepositoryThatCouldNotBeReadKeepsItsTurn(t *testing.T) {
	w := idle(t)
	w.Add("old", "")
	w.Care("install").OK()
	later(w, aDay)
	w.Sh("echo garbage >.git/packed-refs.new; touch .git/packed-refs; mv .git/packed-refs ~; mv .git/packed-refs.new .git/packed-refs")
	w.Care("clean", "--auto")
	sandbox.Equal(t, "there", w.Exists("old"), true)
	w.Sh("mv ~/packed-refs .git/")
	w.Care("clean", "--auto").OK()
	sandbox.Equal(t, "there", w.Exists("old"), false)
}

func TestArchivesOfAnUnreadableRepositoryDoNotExpire(t *testing.T) {
	w := idle(t)
	w.Add("old", "")
	w.Config("archiveExpiry", "0", "passInterval", "0")
	w.Sh("git config worktreeCare.archiveExpiry never")
	// The archive notes the expiry of its day, which here is as short as the global one.
	w.Sh("git -c worktreeCare.archiveExpiry=0 worktree-care remove old")
	w = w.Unprivileged().In(w.Home)
	w.Sh("chmod 0 ~/repo")
	w.Care("clean", "--auto")
	w.Sh("chmod 755 ~/repo")
	sandbox.Equal(t, "archives", len(w.Archives()), 1)
}

func TestAStartThatDoesNothingKeepsTheInterval(t *testing.T) {
	wait := func(w *sandbox.World) time.Duration {
		due, dueErr := os.Stat(w.Path(".local/state/git-worktree-care/due"))
		last, lastErr := os.Stat(w.Path(".local/state/git-worktree-care/last"))
		sandbox.Must(w.T, dueErr, lastErr)
		return due.ModTime().Sub(last.ModTime())
	}
	w := idle(t)
	w.Add("old", "")
	w.Sh("git config worktreeCare.passInterval 2m")
	w.Config("preRemove", "cd /; git-worktree-care clean --auto >~/second")
	w.Care("install").OK()
	later(w, aDay)
	w.Care("clean", "--auto").OK()
	w.Sh("grep -q 'another automatic pass' ~/second")
	sandbox.Equal(t, "after a start during a pass", wait(w), 2*time.Minute)
	w.Sh("git config worktreeCare.keepLocal soon")
	w.Care("clean", "--auto").Exit(2)
	sandbox.Equal(t, "after the repository could not be read", wait(w), 2*time.Minute)
	w.Config("keepLocal", "soon")
	w.Care("clean", "--auto").Exit(2)
	sandbox.Equal(t, "after a bad global config", wait(w), 2*time.Minute)
}

func TestPassesUseTheGitAndPathOfTheInstall(t *testing.T) {
	realGit, err := exec.LookPath("git")
	sandbox.Must(t, err)
	const run = `"$XDG_DATA_HOME"/git-worktree-care/hooks/run`
	w := idle(t)
	w.Add("old", "")
	w.Sh(`mkdir ~/bin ~/tools; printf '#!/bin/sh\n' >~/tools/tool
		printf '#!/bin/sh\n: >~/used; exec "%s" "$@"\n' "$1" >~/bin/git; chmod +x ~/bin/git ~/tools/tool
		PATH=~/bin:~/tools:$PATH git-worktree-care install; rm ~/used; git config worktreeCare.preRemove tool`, realGit)
	later(w, aDay)
	w.Sh("PATH=/usr/bin:/bin " + run + " clean --auto --trigger timer")
	sandbox.Equal(t, "the install's git ran, old is there", []bool{w.Exists("used"), w.Exists("old")}, []bool{true, false})
}

func TestAnOlderGitOnTheMachineStartsPassesToo(t *testing.T) {
	w := idle(t)
	w.NeedGit(54)
	if w.With("PATH=/usr/bin:/bin").GitAtLeast(54) {
		t.Skip("this machine has no older git")
	}
	w.Add("old", "")
	w.Care("install").OK().Says("ignores hooks in config")
	later(w, aDay)
	w.Sh("/usr/bin/git tag one")
	quiet(w)
	sandbox.Equal(t, "there", w.Exists("old"), false)
	w.Sh("rm .git/hooks/reference-transaction")
	w.Care("doctor").Says("ignores the hooks in the config")
}

func TestDoctorNamesASettingThatStopsAHook(t *testing.T) {
	w := idle(t)
	w.NeedGit(54)
	w.Care("install").OK()
	w.Sh("rm -f .git/hooks/reference-transaction")
	for _, key := range []string{"hook.reference-transaction.enabled", "hook.worktree-care-reference-transaction.enabled"} {
		w.Sh(`git config --global "$1" false`, key)
		w.Care("doctor").Exit(1).Says("--unset-all " + key)
		w.Sh(`git config --global --unset "$1"`, key)
		w.Care("doctor").OK()
	}
}

func TestDoctorNamesAKeepValueThatMatchesNothing(t *testing.T) {
	w := idle(t)
	w.Add("demo", "")
	w.Sh(`git worktree add -q --detach ~/"my trees/a"
		for value in demo,stagin nothing 'my trees' main; do git config --add worktreeCare.keep "$value"; done`)
	sandbox.Equal(t, "named", w.Sh(`care doctor | sed -n 's/^advice *config *\(.*\) matches no.*/\1/p'`),
		`"stagin" in worktreeCare.keep "demo,stagin"`+"\n"+`worktreeCare.keep "nothing"`)
}

// On macOS, the timer may not read ~/Documents, and the hooks may.
func TestATimerThatIsShutOutLeavesTheHooksDue(t *testing.T) {
	w := idle(t)
	w.Add("old", "")
	w.Care("install").OK()
	later(w, aDay)
	w = w.Unprivileged()
	w.In("/").Sh(`chmod 0 ~/repo; "$XDG_DATA_HOME"/git-worktree-care/hooks/run clean --auto --trigger timer || chmod 755 ~/repo`)
	w.Sh("git tag one")
	quiet(w)
	sandbox.Equal(t, "there", w.Exists("old"), false)
}

package tasks

import (
	"regexp"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

func TestIncludeStaysOutOfBuildOutputAndOtherCheckouts(t *testing.T) {
	w := sandbox.New(t)
	w.Sh(`printf '.env\n.claude/\n.venv/\n' | tee -a .gitignore >.worktreeinclude; git add -A; git commit -qm include
		mkdir -p node_modules/p app .venv .claude/worktrees/unlinked; touch node_modules/p/index.js
		for file in .env app/.env node_modules/p/.env .venv/pyvenv.cfg .claude/settings .claude/worktrees/unlinked/a; do echo main >$file; done
		git worktree add -q .claude/lost; rm -r .git/worktrees/lost`)
	agent := w.In(w.Add("agent", `echo agent >.env`))
	made := agent.Care("new", "job").OK().StderrSays(".venv was not copied: a copy of a virtual environment")
	sandbox.Equal(t, "node_modules is mentioned", strings.Contains(made.Stderr, "node_modules"), false)
	got := w.In(strings.TrimSpace(made.Stdout)).Sh(`git ls-files --others | xargs grep ''`)
	sandbox.Equal(t, "what was copied", got, ".claude/settings:main\n.env:agent\napp/.env:main")
}

func TestAnIncludedLinkStillLeadsSomewhere(t *testing.T) {
	w := sandbox.New(t)
	w.Sh(`echo '*.local' | tee -a .gitignore >.worktreeinclude; git add -A; git commit -qm include
		mkdir ignored; echo 1 >../outside; echo 2 >ignored/inside; echo 3 >real.local
		ln -s ../outside a.local; ln -s ignored/inside b.local; ln -s real.local c.local; ln -s file d.local`)
	task := w.In(start(w, "job", "").Path)
	sandbox.Equal(t, "the links", task.Sh(`cat [abc].local; readlink c.local; readlink d.local`), "1\n2\n3\nreal.local\nfile")
}

func TestNewInAnUnlockedGitCryptRepository(t *testing.T) {
	w := sandbox.New(t)
	w.Need("git-crypt")
	w.Sh(`git-crypt init; commit .gitattributes 'secret filter=git-crypt'; commit secret token`)
	task := w.In(start(w, "job", "").Path)
	w.Sh(`care remove job; care restore job`)
	sandbox.Equal(t, "the worktree", task.Sh(`commit secret more; git status -s; cat secret`), "token\nmore")
	task.Sh(`git-crypt lock; test -s ~/repo/.git/git-crypt/keys/default`)
}

func TestHooksInAnIgnoredFolderRunInANewWorktree(t *testing.T) {
	w := sandbox.New(t)
	w.Sh(`mkdir -p .husky/_; cd .husky/_; echo '*' >.gitignore; printf '#!/bin/sh\nexit 1\n' | tee pre-commit >post-checkout
		chmod +x p*; git config core.hooksPath .husky/_`)
	made := w.Care("new", "job").OK().StderrIs("") // husky has a stub for every event
	w.In(strings.TrimSpace(made.Stdout)).Try(`commit a`).Exit(1)
}

func TestASkippedCheckoutHookIsNamedWithItsCommand(t *testing.T) {
	w := sandbox.New(t)
	w.Sh(`printf '#!/bin/sh\ngit lfs post-checkout "$@"\n' >.git/hooks/post-checkout; chmod +x .git/hooks/post-checkout`)
	w.Care("new", "quiet").OK().StderrIs("")
	w.Sh(`printf '#!/bin/sh\necho "$3" >ready\n' >.git/hooks/post-checkout`)
	made := w.Care("new", "job").OK().StderrSays("the post-checkout hook did not run")
	w.Sh(regexp.MustCompile(`git -C .*`).FindString(made.Stderr))
	sandbox.Equal(t, "what the hook wrote", w.In(strings.TrimSpace(made.Stdout)).Sh(`cat ready`), "1")
}

func TestALinkToDependenciesIsNobodysWork(t *testing.T) {
	w := sandbox.New(t)
	w.Sh(`echo node_modules/ >.gitignore; git commit -qam slash; git push -q; build`)
	w.Add("wt", `ln -s ~/repo/node_modules node_modules`)
	w.Add("other", `ln -s ~/repo/node_modules notes`)
	sandbox.Equal(t, "the work", []string{w.Status("wt").Work, w.Status("other").Work}, []string{"empty", "local"})
	w.Sh(`care remove wt; test -e node_modules/pkg/blob`)
	sandbox.Equal(t, "it is an only copy", w.Archives()[0].SoleCopy, false)
	w.Sh(`care restore wt; test -L ~/wt/node_modules`)
}

func TestNewSparesAndNamesAProcessWithItsOwnSession(t *testing.T) {
	w := sandbox.New(t)
	const script = `sleep 60 >&- 2>&- & echo $! >~/left
		perl -MPOSIX -e 'setsid; chdir "/"; exec "sleep", 60' >&- 2>&- & echo $! >~/apart`
	ended := w.Care("new", "job", "--", "sh", "-c", script)
	apart := w.Sh(`cat ~/apart`)
	defer w.Try(`kill "$1"`, apart)
	ended.OK().StderrSays("has a session of its own", "kill "+apart)
	w.Sh(`kill -0 "$1"; if kill -0 "$(cat ~/left)" 2>&-; then exit 1; fi`, apart)
}

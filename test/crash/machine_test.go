package crash_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

func TestHangingGitKeepsThatWorktreeAlone(t *testing.T) {
	w := sandbox.New(t).NoWaits()
	wt := remember(w, w.Add("wt", work))
	w.Add("other", "")
	// It ignores SIGTERM and has a child, and neither may outlive the command.
	w.Sh(`mkdir ~/bin; cat >~/bin/git <<-END
		#!/bin/sh
		case "\$1 \$PWD" in "status $HOME/wt") trap '' TERM; sleep 600; esac
		exec $(command -v git) "\$@"
		END
		chmod +x ~/bin/git`)
	hanging := configured(w, "probeTimeout", "1s").With("PATH=" + w.Path("bin") + ":" + filepath.Dir(sandbox.Binary()) + ":" + os.Getenv("PATH"))
	// On a busy machine, a git that does not hang can take over a second too.
	hanging.Await(`care clean >~/said 2>&1 || true; test ! -e ~/other`)
	hanging.Await(`care status wt 2>&1 | tr -s ' \n' ' ' | grep 'git status took over 1s'`)
	awaitOrphans(w)
	wt.standsExactly(w)
	w.Care("clean", "--trim-only").OK()
	tidy(w)
}

func TestClockSetBackKeepsWorktrees(t *testing.T) {
	w := sandbox.New(t)
	w.Add("file", `build; touch -t 209901010000 file`)
	w.Add("commit", `build; GIT_COMMITTER_DATE='@4070908800 +0000' commit new`)
	for _, got := range configured(w, "keepRecent", "1s", "keepLocal", "0", "keepPushed", "0", "keepBuildOutput", "0").Clean() {
		sandbox.Equal(t, got.Path, got.Action+" "+got.Reason, "keep recent")
		sandbox.Equal(t, "what status says", strings.Contains(w.Status(got.Path).Detail, "in the future"), true)
	}
	wt := remember(w, w.Path("file"))
	w.Care("remove", "--force", "file").OK()
	wholeOrRestorable(w, wt)
}

func TestClockSetBackAfterARemoval(t *testing.T) {
	w, wt := withWork(t)
	remove(w)
	file := w.Archives()[0].Dir + "/manifest.toml"
	manifest, err := os.ReadFile(file)
	sandbox.Must(t, err)
	body, _, _ := strings.Cut(regexp.MustCompile(`(?m)^created = \d{4}`).ReplaceAllString(string(manifest), "created = 2099"), "# sha256 ")
	sandbox.Must(t, os.WriteFile(file, fmt.Appendf(nil, "%s# sha256 %x\n", body, sha256.Sum256([]byte(body))), 0o600))
	configured(w, "archiveExpiry", "1s", "soleCopyExpiry", "1s").Care("clean").OK()
	wholeOrRestorable(w, wt)

	w.In("wt").Sh(`commit newer`)
	wt = remember(w, wt.path)
	remove(w)
	wholeOrRestorable(w, wt)
}

func TestRepositoryMoved(t *testing.T) {
	w, wt := withWork(t)
	stays := w.Add("stays", work)
	files := w.Snapshot(stays)
	remove(w)
	w.Sh(`mv ~/repo ~/moved`)
	w.Repo = w.Path("moved")
	w = w.In("moved").NoWaits()
	outcome(w, "keep broken")
	sandbox.Equal(t, "the worktree that lost its repository", w.Snapshot(stays), files)
	w.In(w.Home).Care("restore", "wt").Exit(1).Says("is no longer at", "--repo")

	// With the bundle damaged, the refs are the last copy, and must outlive a restore that fails.
	w.Sh(`: >"$1/commits.bundle"; mv ~/`+storeDir+` ~/backup`, w.Archives()[0].Dir)
	w.Care("restore", "wt").Exit(1).Says("is damaged", "the piece")
	w.Sh(`git worktree repair; git gc -q --prune=now; mv ~/backup ~/` + storeDir)
	w.Care("restore", "wt").OK()
	wt.standsRelinked(w)
	w.Sh(`git gc -q --prune=now; git fsck`)
}

func TestRepositoryDeleted(t *testing.T) {
	w, wt := withWork(t)
	stays := w.Add("stays", work)
	files := w.Snapshot(stays)
	remove(w)
	w = w.In(w.Home).NoWaits()
	w.Config("root", w.Home)
	w.Sh(`rm -rf ~/repo`)
	w.Care("clean").OK()
	sandbox.Equal(t, "the worktree that lost its repository", w.Snapshot(stays), files)
	w.Care("restore", "wt").Exit(1).Says("is no longer at", "--repo")
	w.Sh(`git clone -q origin.git repo`)
	wholeOrRestorable(w, wt)
	tidy(w)
}

func TestRepositoryDeletedDuringARemoval(t *testing.T) {
	w, wt := withWork(t)
	at(w, "aside", `rm -rf repo`).Care("remove", "--force", "wt").Exit(1)
	sandbox.Equal(t, "files", w.Snapshot(wt.path, "node_modules"), wt.files)
}

func TestNormalUserAmongFilesOfOthers(t *testing.T) {
	w := sandbox.New(t).NoWaits()
	w.NeedRoot()
	cases := map[string]string{
		"unreadable-file":   `chown 0 ignored/file; chmod 600 ignored/file`,
		"unreadable-folder": `chown 0 ignored; chmod 700 ignored`,
		"foreign-folder":    `chown 0 ignored`,
		"sticky-folder":     `chown -R 0 ignored; chmod 1777 ignored`,
		"foreign-build":     `chown 0 node_modules/pkg`,
		"in/foreign-parent": `chown 0 ..`,
	}
	for name := range cases {
		w.Add(name, `mkdir ignored; echo data >ignored/file; build`)
	}
	w.Add("free", "")
	user, before := w.Unprivileged(), map[string]map[string]string{}
	for name, script := range cases {
		w.In(name).Sh(script)
		before[name] = untimed(w.Snapshot(w.Path(name), "node_modules"))
	}
	user.Clean()
	sandbox.Equal(t, "the worktree with no obstacle stays", w.Exists("free"), false)
	for name := range cases {
		user.Care("remove", "--force", w.Path(name)).Exit(3)
		sandbox.Equal(t, name, untimed(w.Snapshot(w.Path(name), "node_modules")), before[name])
	}
	sandbox.Equal(t, "build output that could only be half deleted stays", w.Exists("foreign-build/node_modules/pkg/blob"), true)
	tidy(user)
}

func TestNormalUserWithReadOnlyFolders(t *testing.T) {
	w := sandbox.New(t)
	path := w.Add("wt", work+`; mkdir -p sealed/deep; echo data >sealed/deep/file; chmod -R a-w sealed node_modules`)
	w = w.Unprivileged()
	wt := remember(w, path)

	w.Sh(`mkdir -p ~/` + archivesDir + `; chmod 0 ~/` + archivesDir)
	w.Care("remove", "--force", "wt").Exit(1).Says("no archive could be written", "permission denied")
	w.Sh(`test ! -e ~/` + stateDir + `/journal; chmod 700 ~/` + archivesDir)

	at(w, "delete", `cd .worktree-care-*/sealed; chmod u+w .; echo late >late; chmod u-w .`).Care("remove", "--force", "wt").Exit(3)
	w.In("wt/sealed").Sh(`chmod u+w .; rm late; chmod u-w .`)
	wt.stands(w)

	remove(w)
	w.Sh(`mkdir ~/wt; care restore wt`)
	wt.stands(w)
	tidy(w)
}

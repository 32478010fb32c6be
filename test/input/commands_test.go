package input_test

import (
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

// traps defines every kind of command that git runs by itself. Each notes its name in ~/ran.
const traps = `
	trap_at() { printf '#!/bin/sh\necho %s >>~/ran\n%s\n' "$2" "${3:-}" >"$1"; chmod +x "$1"; }
	mkdir -p ~/traps .git/hooks
	for hook in reference-transaction post-checkout post-index-change pre-auto-gc post-commit post-merge post-rewrite; do
		trap_at .git/hooks/$hook hook
	done
	for name in clean smudge; do trap_at ~/traps/$name $name cat; done
	for name in process monitor driver textconv diff config-hook own-hook own-filter module-filter module-monitor gpg pager alternate; do
		trap_at ~/traps/$name $name 'exit 0'
	done
	git config filter.two.clean ~/traps/clean; git config filter.two.smudge ~/traps/smudge; git config filter.two.required true
	git config 'filter.a=b.c.process' ~/traps/process
	git config merge.m.driver ~/traps/driver; git config merge.default m
	git config diff.d.textconv ~/traps/textconv; git config diff.d.command ~/traps/diff; git config diff.external ~/traps/diff
	git config gpg.program ~/traps/gpg; git config commit.gpgSign true; git config log.showSignature true
	git config core.pager ~/traps/pager; git config core.alternateRefsCommand ~/traps/alternate
	git config hook.h.command ~/traps/config-hook
	for event in reference-transaction post-index-change post-checkout; do git config --add hook.h.event $event; done
	git config extensions.worktreeConfig true
	git -C ~/local config --worktree hook.own.command ~/traps/own-hook
	git -C ~/local config --worktree hook.own.event reference-transaction
	git -C ~/local config --worktree filter.own.clean ~/traps/own-filter
	git -C ~/local/sub config filter.module.clean ~/traps/module-filter
	git -C ~/local/sub config core.fsmonitor ~/traps/module-monitor
	git config core.fsmonitor ~/traps/monitor`

func TestNoCommandOfTheRepositoryRuns(t *testing.T) {
	w := sandbox.New(t).NoWaits()
	w.Config("deleteBranch", "true")
	w.Sh(`git init -q ~/lib; (cd ~/lib; commit .gitattributes '* filter=module'; commit a); git submodule -q add ~/lib sub
		printf '%s\n' '* merge=m diff=d' 'file filter=two' 'long filter=a=b.c' 'own filter=own' >.gitattributes
		echo long >long; echo own >own; git add .; git commit -qm attributes`)
	w.Add("squashed", `sed_in 's/^2$/two/' file; git commit -qam two; commit second; build`)
	w.Add("conflicting", `sed_in 's/^39$/theirs/' file; git commit -qam theirs`)
	w.Add("local", `git submodule -q update --init; commit mine; echo staged >>file; git add file
		git update-index --assume-unchanged own; for name in file long own sub/a; do echo edited >>$name; done; touch package.json`)
	w.Add("missing", `commit lost; cd; rm -rf missing`)
	w.Sh(`git merge -q --squash squashed; git commit -qm squash; sed_in 's/^39$/ours/; s/^two$/deux/' file; git commit -qam ours
		git config gc.worktreePruneExpire now;` + traps + `; : >~/ran`)

	for _, command := range []string{"list", "status local", "du", "clean --dry-run", "archive local"} {
		w.Run(sandbox.Binary(), strings.Fields(command)...).OK()
	}
	got := map[string]string{}
	for _, result := range w.Clean() {
		got[strings.TrimPrefix(result.Path, w.Home+"/")] = result.Action + " " + result.Reason + result.Error
	}
	sandbox.Equal(t, "results", got, map[string]string{
		"squashed": "remove finished", "conflicting": "remove local", "local": "remove local", "missing": "remove missing",
	})
	sandbox.Equal(t, "what a pass ran", w.Sh(`cat ~/ran; git branch -qf local main; : >~/ran`), "")
	for _, command := range []string{"archives verify", "restore squashed", "restore local", "archives drop " + w.Archives()[0].ID} {
		w.Run(sandbox.Binary(), strings.Fields(command)...).OK()
	}
	sandbox.Equal(t, "what restoring ran", w.Sh(`cat ~/ran`), "")

	// The traps do go off for git itself.
	w.In("local").Try(`set +e; git diff; git diff --no-ext-diff; git -C sub add a; git hash-object file long own; git -C ~/repo merge-tree --write-tree main conflicting; git tag t`)
	ran := strings.Fields(w.Sh(`cat ~/ran`))
	want := "clean driver hook module-filter module-monitor monitor process"
	if w.GitAtLeast(54) {
		want += " config-hook own-hook"
	}
	for name := range strings.FieldsSeq(want) {
		sandbox.Equal(t, "git itself runs "+name, strings.Contains(" "+strings.Join(ran, " ")+" ", " "+name+" "), true)
	}
}

func TestTrackedHooksDoNotRun(t *testing.T) {
	w := sandbox.New(t).NoWaits()
	w.Sh(`mkdir .githooks; printf '#!/bin/sh\ntouch ~/ran\n' >.githooks/reference-transaction; chmod +x .githooks/*; git add .; git commit -qm hooks`)
	dir := w.Add("topic", `echo edited >>file`)
	w.Sh(`git config core.hooksPath ~/repo/.githooks`)
	sandbox.Equal(t, "action", w.Clean()[0].Action, "remove")
	w.Care("restore", dir).OK()
	sandbox.Equal(t, "the hook ran", w.Exists("ran"), false)
	w.Sh(`git tag t; test -e ~/ran`)
}

package main

import (
	"fmt"
	"strconv"
)

const (
	list      = "git worktree-care list >/dev/null"
	noCache   = "rm -rf ~/.cache"
	shellLoop = `for w in ../worktrees/*; do git -C "$w" status --porcelain; git -C "$w" rev-list --count main..HEAD; du -s "$w"; done >/dev/null`
	noWaits   = "-c worktreeCare.keepRecent=0 -c worktreeCare.keepBuildOutput=0"
)

type measure struct {
	name string
	take func(home string)
}

var measures = []measure{
	{"list", func(home string) { lists("100 worktrees", fleet(home, 100), 1) }},
	{"list-small", listSmallFleet},
	{"list-real", listRealFleet},
	{"scale", scale},
	{"huge", func(home string) { lists("200,000 files", huge(home), 0) }},
	{"hook", hooks},
	{"remove", remove},
	{"trim", trim},
	{"restore", restore},
	{"growth", growth},
	{"archives", manyArchives},
	{"pass", withTrees(passOverFleet)},
	{"store", withTrees(storeGrowth)},
	{"freed-ext4", freedOn("ext4")},
	{"freed-xfs", freedOn("xfs")},
	{"freed-btrfs", freedOn("btrfs")},
	{"restore-deps", withTrees(restoreDependencies)},
	{"trim-deps", withTrees(trimFleet)},
	{"warm-ext4", warmOn("ext4")},
	{"warm-xfs", warmOn("xfs")},
	{"warm-btrfs", warmOn("btrfs")},
	{"share-xfs", shareOn("xfs")},
	{"share-btrfs", shareOn("btrfs")},
	{"freed-shared-xfs", freedAfterShareOn("xfs")},
	{"freed-shared-btrfs", freedAfterShareOn("btrfs")},
}

// lists has targets only if targets is 1.
func lists(name, repo string, targets float64) {
	r := race(*rounds, contender{repo, noCache, list}, contender{repo, "", list}, contender{repo, "", `"$BENCH" floor ../worktrees`},
		contender{repo, "", "du -s ../worktrees/* >/dev/null"}, contender{repo, "", shellLoop})
	cold, warm, floor, du, loop := r[0], r[1], r[2], r[3], r[4]
	report(name+": list, second run / the floor", warm, floor, 1.3*targets)
	report(name+": list, second run / du -s", warm, du, targets)
	report(name+": list, second run / the shell loop", warm, loop, 0.333*targets)
	report(name+": list, empty cache / the shell loop", cold, loop, 0.769*targets)
}

func scale(home string) {
	small, large := fleet(home, 100), fleet(home, 1000)
	r := race(min(*rounds, 3), contender{small, noCache, list}, contender{small, "", list}, contender{large, noCache, list}, contender{large, "", list})
	report("1,000 worktrees / 100, second run", r[3], r[1], 11)
	report("1,000 worktrees / 100, empty cache", r[2], r[0], 11)
	peak := sh(large, `"$BENCH" peak '`+noCache+"; "+list+"; "+list+"'").output
	reportSize("1,000 worktrees, peak memory", must(strconv.ParseInt(peak, 10, 64)), 150<<10)
}

func hooks(home string) {
	withHooks := func(name, install string) contender {
		repo := built(home, "hooks-"+name, func(dir string) {
			project(dir, 20)
			sh(dir+"/repo", `git switch -qc topic; for i in $(seq 100); do echo $i >f$i; git add f$i; git commit -qm $i; done`)
		})
		sh(repo, install)
		return contender{repo, "", "git rebase -q --force-rebase main"}
	}
	empty := func(events string) string {
		return `for event in ` + events + `; do echo '#!/bin/sh' >.git/hooks/$event; chmod +x .git/hooks/$event; done`
	}
	r := race(*rounds, withHooks("none", ""), withHooks("full", "git worktree-care install"), withHooks("empty", empty("post-checkout reference-transaction")),
		withHooks("light", "git worktree-care install --light"), withHooks("empty-light", empty("post-checkout post-commit post-merge")))
	report("rebase of 100 commits: hooks / empty sh hooks", r[1], r[2], 1.15)
	report("rebase of 100 commits: --light / empty sh hooks", r[3], r[4], 1.15)
	report("rebase of 100 commits: hooks / none", r[1], r[0], 0)
	report("rebase of 100 commits: --light / none", r[3], r[0], 0)
	sh(home, "git worktree-care uninstall --global")
}

func addClean(n int) string {
	return fmt.Sprintf(`rm -rf ../worktrees; git worktree prune; for i in $(seq %d); do git worktree add -q --detach ../worktrees/w$i; done; %s; sync`, n, settle)
}

func remove(home string) {
	repo := plain(home)
	r := race(1, contender{repo, addClean(100), "git worktree-care remove ../worktrees/*"},
		contender{repo, addClean(100), `for w in ../worktrees/*; do git worktree remove "$w"; done`})
	report("archive and remove 100 / git worktree remove", r[0], r[1], 2)
}

func trim(home string) {
	repo := plain(home)
	sh(repo, addClean(20))
	const fill = `for w in ../worktrees/*; do cp -R ../node_modules "$w/"; done; sync`
	r := race(min(*rounds, 3), contender{repo, fill, "git " + noWaits + " worktree-care clean --trim-only; ! [ -e ../worktrees/w1/node_modules ]"},
		contender{repo, fill, "rm -rf ../worktrees/*/node_modules"})
	report("trim 20 of 3,000 files / rm -rf", r[0], r[1], 1)
}

func restore(home string) {
	repo := plain(home)
	sh(repo, "rm -rf ~/.local/share; "+addClean(1)+"; git worktree-care remove w1")
	size := must(strconv.ParseInt(sh(repo, "find ~"+archivesDir+" -type f -exec cat {} + | wc -c").output, 10, 64))
	const drop = "git worktree remove --force ../worktrees/w1 2>/dev/null || true; sync"
	r := race(2**rounds, contender{repo, drop, "git worktree-care restore w1"}, contender{repo, drop, "git worktree add -q --detach ../worktrees/w1"})
	report("restore / git worktree add", r[0], r[1], 2)
	reportSize("archive of a clean, pushed worktree", (size+1023)>>10, 64)
}

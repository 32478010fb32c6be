package main

import (
	"fmt"
	"os"
)

// The measures of this file take worktrees with really installed dependencies, on a disk of their own.

const mebibyte = 1 << 20

// withTrees makes a measure of one that needs the installed trees and an ext4 disk.
func withTrees(measure func(disk)) func(home string) {
	return func(home string) {
		installTrees()
		onDisk(home, "ext4", measure)
	}
}

func passOverFleet(d disk) {
	empty := d.used()
	d.addFleet(fleetSize)
	full := d.used()
	sh(d.repo, "git worktree-care clean")
	reportShare("a pass over ten: space still used / taken", d.used()-empty, full-empty, 0.03)

	broken := 0
	for i := 1; i <= fleetSize; i++ {
		sh(d.repo, fmt.Sprintf("test ! -e ../worktrees/w%[1]d; git worktree-care restore w%[1]d", i))
		if !d.works(i) {
			broken++
		}
	}
	reportCheck(fmt.Sprintf("a pass over ten: %d come back and run", fleetSize-broken), broken == 0)
}

func storeGrowth(d disk) {
	d.addFleet(fleetSize)
	tree := d.sizeOf("/worktrees/w1/node_modules")
	var sameLock, otherLock, besideStore int64 // the most that one removal added
	for i := 1; i <= fleetSize; i++ {
		storeBefore := d.sizeOf(archivesDir + "/store")
		allBefore := d.sizeOf(archivesDir)
		sh(d.repo, fmt.Sprintf("git worktree-care remove w%d", i))
		added := d.sizeOf(archivesDir+"/store") - storeBefore
		besideStore = max(besideStore, d.sizeOf(archivesDir)-allBefore-added)
		switch {
		case i == 1 && added == 0:
			reportCheck("the store holds the first tree", false)
			return
		case i == 1:
			reportShare("the store: the first tree / its size", added, tree, 0.15)
		case i <= lockFiles:
			otherLock = max(otherLock, added)
		default:
			sameLock = max(sameLock, added)
		}
	}
	reportSize("the store: a further tree, same lock file", sameLock>>10, 1024)
	reportSize("the store: a further tree, another lock file", otherLock>>10, 0)
	reportSize("an archive's own folder, beside the store", besideStore>>10, 0)
}

// layout is a way in which three worktrees get their dependencies.
type layout struct {
	name        string
	needsClones bool
	fill        func(disk)
}

var layouts = []layout{
	{name: "copies", fill: func(d disk) { d.addFleet(3) }},
	{name: "hard links", fill: fillByPnpm},
	{name: "clones", needsClones: true, fill: fillWithClones},
}

func fillByPnpm(d disk) {
	sh(d.home, `cp -a --reflink=never "$TREES"/pnpm/store pnpm-store`)
	for i := 1; i <= 3; i++ {
		d.addProject(i, `"$TREES"/pnpm`)
		sh(d.worktree(i), `"$TREES"/tools/node_modules/.bin/pnpm install --offline --frozen-lockfile --ignore-scripts \
			--store-dir ~/pnpm-store --package-import-method hardlink --config.update-notifier=false`)
	}
}

// fillWithClones has one worktree share its blocks with the main checkout, which stays, and two share theirs, which go.
func fillWithClones(d disk) {
	d.addProject(1, treeOf(1))
	d.addProject(2, treeOf(2))
	d.addProject(3, treeOf(2))
	d.copyDependencies(2)
	sh(d.repo, "cp -a --reflink=never "+treeOf(1)+`/node_modules .
		cp -a --reflink=always node_modules ../worktrees/w1/
		cp -a --reflink=always ../worktrees/w2/node_modules ../worktrees/w3/`)
}

// freedOn makes the measure that compares the program's figures with df, in each layout.
func freedOn(fileSystem string) func(home string) {
	return func(home string) {
		installTrees()
		for _, l := range layouts {
			if l.needsClones && fileSystem == "ext4" {
				continue
			}
			onDisk(home, fileSystem, func(d disk) {
				l.fill(d)
				compareFigures(d, fileSystem+", "+l.name)
			})
		}
	}
}

func compareFigures(d disk, name string) {
	type worktree struct{ Bytes struct{ Reclaimable int64 } }
	type result struct{ Freed int64 }
	var estimate, freed int64
	for _, w := range ask[struct{ Worktrees []worktree }](d.repo, "list").Worktrees {
		estimate += w.Bytes.Reclaimable
	}
	before := d.used()
	for _, r := range ask[struct{ Results []result }](d.repo, "clean").Results {
		freed += r.Freed
	}
	gained := before - d.used()
	if left, _ := os.ReadDir(d.home + "/worktrees"); len(left) > 0 {
		reportCheck(fmt.Sprintf("%s: the pass left %d worktrees", name, len(left)), false)
	}
	reportFigure(name+": Freed / df", freed, gained, max(gained/20, 5*mebibyte))
	reportFigure(name+": list's estimate / df", estimate, gained, max(gained/5, mebibyte))
}

func restoreDependencies(d disk) {
	d.addFleet(1)
	const trimFirst = "git worktree-care clean --trim-only; test ! -e ../worktrees/w1/node_modules; sync"
	const install = `npm ci --offline --ignore-scripts --no-audit --no-fund --no-update-notifier --cache "$TREES"/npm`
	// Nothing may stand in a worktree that is to be trimmed, so these start in the repository.
	const enter = "cd ../worktrees/w1; "
	r := race(min(*rounds, 3),
		contender{d.repo, trimFirst, "git worktree-care restore ../worktrees/w1; test -d ../worktrees/w1/node_modules"},
		contender{d.repo, enter + "rm -rf node_modules; sync", enter + install})
	report("restore of node_modules, synced / npm ci, warm cache", r[0], r[1], 0.2)
}

// trimFleet takes one round, since each needs ten new trees and an empty store.
func trimFleet(d disk) {
	d.addFleet(fleetSize)
	sh(d.repo, "sync")
	ours := sh(d.repo, `"$BENCH" peak 'git worktree-care clean --trim-only'`)
	for i := 1; i <= fleetSize; i++ {
		sh(d.worktree(i), "test ! -e node_modules")
		d.copyDependencies(i)
	}
	sh(d.repo, "sync")
	rival := sh(d.repo, "rm -rf ../worktrees/*/node_modules")
	report("trim ten real node_modules / rm -rf", ours, rival, 3)
	reportSize("trim ten real node_modules, peak memory", number(ours), 150<<10)
}

package main

import (
	"fmt"
)

// The measures of this file are those of `warm` and `share`. They take the installed trees, and a disk of their own.

// warmTargets has, for each file system, the most time beside npm's and the most space beside a full copy's.
var warmTargets = map[string]struct{ time, space float64 }{
	"ext4":  {time: 1.0 / 4},
	"xfs":   {time: 1.0 / 6, space: 0.08},
	"btrfs": {time: 1.0 / 5, space: 0.27},
}

const npmCI = `npm ci --offline --ignore-scripts --no-audit --no-fund --no-update-notifier --cache "$TREES"/npm`

// warmOn makes the measure of `new --warm`, whose donor is a sibling that npm has installed.
func warmOn(fileSystem string) func(home string) {
	return func(home string) {
		installTrees()
		onDisk(home, fileSystem, func(d disk) {
			d.addProject(1, treeOf(1))
			empty := d.used()
			sh(d.worktree(1), npmCI)
			installed := d.used()
			sh(d.repo, "git config worktreeCare.worktreeDir ~/managed; git worktree-care new cold --base w1")
			cold := d.used()
			sh(d.repo, "git worktree-care warm cold")
			targets := warmTargets[fileSystem]
			reportShare(fileSystem+": disk of a warmed node_modules / a full one", d.used()-cold, installed-empty, targets.space)

			// Each round makes new worktrees, since the disk goes on freeing a deleted one for some time.
			const turn = `echo >>~/turns; sync`
			const name = `w$(wc -l <~/turns)x`
			r := race(min(*rounds, 3),
				contender{d.repo, turn, "git worktree-care new " + name + " --base w1 --warm 2>/dev/null"},
				contender{d.repo, turn, "git worktree add -q --detach ../" + name + " w1; cd ../" + name + "; " + npmCI})
			report(fileSystem+": new --warm / worktree add and npm ci", r[0], r[1], targets.time)

			// Number 4 has the first project too.
			sh(d.repo, "git worktree move '"+r[0].output+"' ../worktrees/w4")
			reportCheck(fileSystem+": it has npm's files, and they run", d.works(4))
		})
	}
}

// shareFleet is the number of worktrees that are shared.
const shareFleet = 5

// shareOn makes the measure of `share` against jdupes. Each has a new disk with the same fleet, just mounted.
func shareOn(fileSystem string) func(home string) {
	return func(home string) {
		installTrees()
		ours := shareTwice(home, fileSystem, "git worktree-care share")
		rival := shareTwice(home, fileSystem, "jdupes -qrB ../worktrees ./* >/dev/null")
		ratio := float64(ours.freed) / float64(rival.freed)
		printRow(fileSystem+": freed by share / by jdupes -rB", mebibytes(ours.freed), mebibytes(rival.freed),
			fmt.Sprintf("%.3f", ratio), "at least 0.99: "+metOrMissed(ratio >= 0.99))
		report(fileSystem+": share / jdupes -rB", ours.first, rival.first, 1)
		report(fileSystem+": share again / jdupes -rB again", ours.second, rival.second, 0.3)
	}
}

type sharingRuns struct {
	first, second run
	freed         int64
}

func shareTwice(home, fileSystem, script string) (runs sharingRuns) {
	onDisk(home, fileSystem, func(d disk) {
		d.addFleet(shareFleet)
		before := d.used()
		runs.first = sh(d.repo, script)
		sh(d.repo, "sync -f .")
		runs.second = sh(d.repo, script)
		runs.freed = before - d.used()
	})
	return runs
}

// freedAfterShareOn makes the measure that compares the program's figures with df, once a fleet has been shared.
func freedAfterShareOn(fileSystem string) func(home string) {
	return func(home string) {
		installTrees()
		onDisk(home, fileSystem, func(d disk) {
			d.addFleet(3)
			before := d.used()
			estimate := ask[struct{ Shareable int64 }](d.repo, "du").Shareable
			freed := ask[struct{ Freed int64 }](d.repo, "share").Freed
			gained := before - d.used()
			reportFigure(fileSystem+": share's Freed / df", freed, gained, max(gained/20, 5*mebibyte))
			reportFigure(fileSystem+": du's estimate for share / df", estimate, gained, gained/5)
			compareFigures(d, fileSystem+", shared")
		})
	}
}

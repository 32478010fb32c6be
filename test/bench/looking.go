package main

import (
	"fmt"
	"strings"
)

// The measures of this file are those of a second `list`, which has its cache.

const diskUsage = "du -s ../worktrees/* >/dev/null"

// listSmallFleet shows the fixed costs.
func listSmallFleet(home string) {
	repo := built(home, "small", func(dir string) {
		project(dir, 1000)
		sh(dir+"/repo", "for i in $(seq 30); do git worktree add -q ../worktrees/w$i; done; "+settle)
	})
	sh(repo, list)
	r := race(4**rounds, contender{repo, "", list}, contender{repo, "", diskUsage})
	report("30 of 1,000 files: list, second run / du -s", r[0], r[1], 1)
}

func listRealFleet(home string) {
	installTrees()
	ten := realFleet(home, fleetSize)
	hundred := realFleet(home, 10*fleetSize)
	sh(ten, "git config worktreeCare.passInterval 0; "+list)
	sh(hundred, list)
	const pass = "git worktree-care clean --auto"
	if output := sh(ten, pass).output; strings.Contains(output, "no pass is due") {
		panic(output)
	}
	r := race(2**rounds, contender{ten, "", list}, contender{ten, "", diskUsage}, contender{ten, "", pass},
		contender{hundred, "", list})
	report("real fleet: list, second run / du -s", r[0], r[1], 0.25)
	report("real fleet: a pass with nothing to do / list", r[2], r[0], 1.2)
	report("real fleet: list of 100 / of 10, second run", r[3], r[0], 11)
	reportSize("real fleet: list of 100, second run, peak memory", peakOf(hundred, list), 150<<10)
	reportSize("real fleet: list of 100, empty cache, peak memory", peakOf(hundred, noCache+"; "+list), 150<<10)
}

func peakOf(dir, script string) int64 { return number(sh(dir, `"$BENCH" peak '`+script+"'")) }

// realFleet lies on the machine's own disk. From the eleventh worktree on, the dependencies are hard links to
// those of an earlier one, which takes a tenth of the room.
func realFleet(home string, worktrees int) string {
	return built(home, fmt.Sprint("real", worktrees), func(dir string) {
		project(dir, 200)
		d := disk{home: dir, repo: dir + "/repo"}
		d.addFleet(fleetSize)
		for i := fleetSize + 1; i <= worktrees; i++ {
			model := (i-1)%fleetSize + 1
			d.addProject(i, treeOf(model))
			sh(d.worktree(i), fmt.Sprintf("cp -al ../w%d/node_modules .", model))
		}
		sh(d.repo, settle)
	})
}

package main

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

//go:embed trees.sh
var treesScript string

// ownEnvironment is the user's, in which npm finds its registry.
var ownEnvironment = os.Environ()

// installTrees runs trees.sh, and names its folder in $TREES for the scripts of the measures.
func installTrees() {
	trees := os.Getenv("BENCH_TREES")
	if trees == "" {
		trees = *dir + "/trees"
	}
	trees = must(filepath.Abs(trees))
	check(os.MkdirAll(trees, 0o755))
	install := exec.Command("sh", "-c", treesScript)
	install.Dir = trees
	install.Env = ownEnvironment
	install.Stdout = os.Stderr
	install.Stderr = os.Stderr
	check(install.Run())
	check(os.Setenv("TREES", trees))
	for i := 1; i <= lockFiles; i++ {
		if files := number(sh(trees, "find "+treeOf(i)+"/node_modules -type f | wc -l")); files < 30_000 {
			panic(fmt.Sprintf("the tree %s/%d has only %d files", trees, i, files))
		}
	}
}

const (
	fleetSize = 10
	lockFiles = 3
)

// treeOf is the installed project of a worktree, as a word of shell. Worktrees count from 1, and take the projects in turn.
func treeOf(worktree int) string { return fmt.Sprintf(`"$TREES"/%d`, (worktree-1)%lockFiles+1) }

func (d disk) worktree(i int) string { return fmt.Sprintf("%s/worktrees/w%d", d.home, i) }

// addProject makes a worktree whose pushed commit has the package.json and the lock file of a project.
func (d disk) addProject(i int, tree string) {
	sh(d.repo, fmt.Sprintf("git worktree add -q ../worktrees/w%d", i))
	sh(d.worktree(i), "cp "+tree+"/*.json .; cp "+tree+"/*lock* .; git add .; git commit -qm Lock; git push -qu origin HEAD")
}

// copyDependencies gives a worktree files of its own, the same as npm installed.
func (d disk) copyDependencies(i int) {
	sh(d.worktree(i), "cp -a --reflink=never "+treeOf(i)+"/node_modules .")
}

func (d disk) addFleet(worktrees int) {
	for i := 1; i <= worktrees; i++ {
		d.addProject(i, treeOf(i))
		d.copyDependencies(i)
	}
}

// works reports whether a worktree has the very files that npm installed, and they run.
func (d disk) works(i int) bool {
	const page = `
		require("express")();
		const button = require("react").createElement(require("antd").Button, null, require("lodash").upperCase("ok"));
		console.log(require("react-dom/server").renderToString(button));`
	script := exec.Command("sh", "-ec", "diff -rq --no-dereference "+treeOf(i)+"/node_modules node_modules; "+
		"node -e '"+page+"' | grep -q '>OK<'; node_modules/.bin/tsc --version")
	script.Dir = d.worktree(i)
	return script.Run() == nil
}

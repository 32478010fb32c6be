package main

import (
	"fmt"
	"os"
	"time"
)

// shape is a worktree's dependency folders: how many there are, and how many folders and files each has.
type shape struct{ dependencyFolders, folders, filesPerFolder int }

// growth compares the processor time of a trim and of its undo with that for a tenth of the input.
func growth(home string) {
	for _, pair := range []struct {
		name         string
		small, large shape
	}{
		{"files", shape{1, 500, 80}, shape{1, 500, 800}},
		{"folders", shape{1, 10_000, 1}, shape{1, 100_000, 1}},
		{"dependency folders", shape{200, 2, 5}, shape{2000, 2, 5}},
	} {
		smallTrim, smallUndo := trimAndUndo(home, pair.small)
		largeTrim, largeUndo := trimAndUndo(home, pair.large)
		report("CPU of a trim, ten times the "+pair.name, run{took: largeTrim}, run{took: smallTrim}, 12)
		report("CPU of its undo, ten times the "+pair.name, run{took: largeUndo}, run{took: smallUndo}, 12)
	}
}

func trimAndUndo(home string, s shape) (trim, undo time.Duration) {
	dir := home + "/growth"
	defer func() { sh(home, "rm -rf growth .local/share") }()
	project(dir, 20)
	repo := dir + "/repo"
	sh(repo, "git worktree add -q ../w")
	for d := range s.dependencyFolders {
		pkg := fmt.Sprintf("%s/w/packages/%d", dir, d)
		for f := range s.folders {
			folder := fmt.Sprintf("%s/node_modules/%d/%d", pkg, f/100, f)
			check(os.MkdirAll(folder, 0o755))
			for i := range s.filesPerFolder {
				check(os.WriteFile(fmt.Sprintf("%s/%d.js", folder, i), fmt.Appendf(nil, "exports.id = '%d %d %d'\n", d, f, i), 0o644))
			}
		}
		check(os.WriteFile(pkg+"/package.json", []byte("{}\n"), 0o644))
	}
	sh(repo, "git -C ../w add -A; git -C ../w commit -qm packages; sync")
	trim = sh(repo, "git worktree-care trim w; test ! -e ../w/packages/0/node_modules").cpu
	undo = sh(repo, "git worktree-care restore w; test -e ../w/packages/0/node_modules").cpu
	return trim, undo
}

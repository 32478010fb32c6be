package property_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	dependencies = "node_modules"
	// compiled is what the compiler made in its folder "target": all that a trim or a removal may drop.
	compiled = "target/debug/deps"
)

// packageSteps change a dependency folder, with the generator in that folder.
var packageSteps = []step{
	{"large file", 3, func(g *generator) error {
		// Around the sizes at which a file gets pieces of its own, and a second one.
		data := make([]byte, pick(g, 512<<10, 1<<20, 2<<20)+g.IntN(3)-1)
		for i := 0; i < len(data); i += 509 {
			data[i] = byte(g.Uint32())
		}
		return os.WriteFile(g.abs(fmt.Sprint("large", g.Uint64())), data, 0o644)
	}},
	{"sparse file", 2, func(g *generator) error {
		f, err := os.Create(g.abs(fmt.Sprint("sparse", g.Uint64())))
		if err != nil {
			return err
		}
		defer f.Close()
		if _, err := f.WriteAt(g.content(), g.Int64N(2<<20)); err != nil {
			return err
		}
		return f.Truncate(3 << 20)
	}},
	{"clone", 2, func(g *generator) error {
		name := fmt.Sprint("clone", g.Uint64())
		if err := g.git("clone", "-q", "--no-local", g.w.Path("lib"), name); err != nil {
			return err
		}
		inner := &generator{Rand: g.Rand, w: g.w.In(g.abs(name))}
		return inner.commit()
	}},
	{"read-only folder", 2, func(g *generator) error { return unix.Chmod(g.abs(g.existing(fs.FileMode.IsDir)), 0o555) }},
}

// fileSteps names the steps that need no git, and so can run in a dependency folder too.
var fileSteps = []string{
	"new file", "empty folder", "symlink", "hard link", "hard link from outside", "FIFO", "mode", "mtime", "owner",
	"extended attribute",
}

// install fills the dependency folder, and returns the names of the steps that worked.
func (g *generator) install() []string {
	if os.MkdirAll(g.abs(dependencies+"/pkg"), 0o755) != nil || g.write(dependencies+"/pkg/index.js") != nil {
		return nil
	}
	var done []string
	if g.IntN(4) == 0 && g.linkIntoStore() == nil {
		done = append(done, linkedStep)
	}
	inner := &generator{Rand: g.Rand, w: g.w.In(g.abs(dependencies))}
	for _, name := range inner.run(installSteps()) {
		done = append(done, inDependencies+name)
	}
	return done
}

const inDependencies = "in dependencies: "

func installSteps() []step {
	all := append([]step{}, packageSteps...)
	for _, s := range steps {
		for _, name := range fileSteps {
			if s.name == name {
				all = append(all, s)
			}
		}
	}
	return all
}

// sharedWithPeople are the folders of cargo's output that are not cargo's alone.
var sharedWithPeople = []string{
	"target", "target/run1", "target/debug", "target/debug/examples", "target/release", "target/release/saves",
	"target/doc", "target/package", "target/tmp",
}

// linkedStep is counted for each state whose dependency folder is mostly links into a store.
const linkedStep = "linked into a store"

// linkIntoStore adds a file that outweighs all others, with a link outside the worktree.
func (g *generator) linkIntoStore() error {
	name := fmt.Sprint("stored", g.Uint64())
	file := g.abs(dependencies + "/pkg/" + name)
	if err := os.WriteFile(file, bytes.Repeat([]byte("package "), 2<<20), 0o644); err != nil {
		return err
	}
	return os.Link(file, g.w.Path(name))
}

// compile makes compiler output with files in it that no compiler made.
func (g *generator) compile() error {
	if err := os.MkdirAll(g.abs(compiled), 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(g.abs(compiled+"/main.o"), []byte(strings.Repeat("object", 999)), 0o644); err != nil {
		return err
	}
	var problems []error
	for _, dir := range sharedWithPeople {
		problems = append(problems, os.MkdirAll(g.abs(dir), 0o755))
		problems = append(problems, g.write(dir+"/"+pick(g, names...)))
		problems = append(problems, g.write(dir+"/"+pick(g, "dev.db", "deploy.sh", "results.h5")))
	}
	return errors.Join(problems...)
}

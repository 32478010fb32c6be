package sandbox

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// seed is the home folder of a world that was just seeded.
var seed struct {
	once    sync.Once
	home    string
	folders []string
	files   map[string][]byte
}

// Seed makes ~/origin.git and its clone ~/repo, with one pushed commit on main: the lines 1 to 40
// in "file", a package.json, and a .gitignore for node_modules, target, .env and "ignored".
func (w *World) Seed() *World {
	w.T.Helper()
	w.Sh(`git init -q --bare origin.git; git init -q repo; cd repo
		seq 40 >file; echo '{}' >package.json; printf '%s\n' node_modules target .env ignored >.gitignore
		git add .; git commit -qm first; git remote add origin ~/origin.git; git push -qu origin main`)
	w.Dir = w.Repo
	return w
}

// New is Empty with what Seed makes. It copies that, which saves each test fifteen processes.
func New(t testing.TB) *World {
	t.Helper()
	w := Empty(t)
	seed.once.Do(func() {
		seed.home, seed.files = Another(t).Seed().Home, map[string][]byte{}
		Must(t, filepath.WalkDir(seed.home, func(path string, entry fs.DirEntry, err error) error {
			switch rel := path[len(seed.home):]; {
			case err != nil || strings.HasSuffix(path, ".sample"):
			case entry.IsDir():
				seed.folders = append(seed.folders, rel)
			default:
				seed.files[rel], err = os.ReadFile(path)
			}
			return err
		}))
	})
	for _, rel := range seed.folders {
		Must(t, os.MkdirAll(w.Path(rel), 0o755))
	}
	for rel, data := range seed.files {
		if filepath.Base(rel) == "config" {
			data = bytes.ReplaceAll(data, []byte(seed.home), []byte(w.Home))
		}
		Must(t, os.WriteFile(w.Path(rel), data, 0o644))
	}
	return w.In(w.Repo)
}

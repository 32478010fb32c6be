package e2e

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"worktree-care/test/sandbox"
)

// seed is the home folder of a world that was just seeded.
var seed struct {
	once    sync.Once
	home    string
	folders []string
	files   map[string][]byte
}

// fresh is sandbox.New from a copy, which saves each of some hundred tests fifteen processes.
func fresh(t *testing.T) *sandbox.World {
	t.Helper()
	w := sandbox.Empty(t)
	seed.once.Do(func() {
		seed.home, seed.files = sandbox.Another(t).Seed().Home, map[string][]byte{}
		sandbox.Must(t, filepath.WalkDir(seed.home, func(path string, entry fs.DirEntry, err error) error {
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
		sandbox.Must(t, os.MkdirAll(w.Path(rel), 0o755))
	}
	for rel, data := range seed.files {
		if filepath.Base(rel) == "config" {
			data = bytes.ReplaceAll(data, []byte(seed.home), []byte(w.Home))
		}
		sandbox.Must(t, os.WriteFile(w.Path(rel), data, 0o644))
	}
	return w.In(w.Repo)
}

package crash_test

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"worktree-care/test/sandbox"
)

// work has something for each part of an archive to hold, and two dependency folders.
const work = `commit src/code; commit dropped; git reset -q --hard HEAD~
	echo staged >>file; git add file; echo edited >>file
	echo secret >.env; mkdir empty; seq 999 >notes; chmod 750 notes; ln -s file link
	echo '{}' >src/package.json; build; build src/node_modules`

// cache adds a folder of compiler output to work.
const cache = `; compile 18`

const (
	archivesDir = ".local/share/git-worktree-care/archives"
	storeDir    = archivesDir + "/store"
	stateDir    = ".local/state/git-worktree-care"
)

// likeness is a worktree as it was before the trouble.
type likeness struct {
	path         string
	files, build map[string]string
	git          string
}

func remember(w *sandbox.World, path string) likeness {
	w.T.Helper()
	return likeness{path, w.Snapshot(path, "node_modules"), buildOf(w, path), w.GitView(path)}
}

func buildOf(w *sandbox.World, path string) map[string]string {
	entries := w.Snapshot(path)
	maps.DeleteFunc(entries, func(rel, _ string) bool { return !strings.Contains(rel, "node_modules") })
	return entries
}

// standsExactly requires the worktree as it was, build output aside.
func (l likeness) standsExactly(w *sandbox.World) {
	w.T.Helper()
	sandbox.Equal(w.T, "files", w.Snapshot(l.path, "node_modules"), l.files)
	sandbox.Equal(w.T, "git's view", w.GitView(l.path), l.git)
}

// stands is standsExactly without the times of folders, which move when entries come and go.
func (l likeness) stands(w *sandbox.World) {
	w.T.Helper()
	sandbox.Equal(w.T, "files", untimed(w.Snapshot(l.path, "node_modules")), untimed(l.files))
	sandbox.Equal(w.T, "git's view", w.GitView(l.path), l.git)
}

// standsRelinked is stands for a worktree whose admin folder has another name now.
func (l likeness) standsRelinked(w *sandbox.World) {
	w.T.Helper()
	l.files = maps.Clone(l.files)
	l.files[".git"] = w.Snapshot(l.path)[".git"]
	l.stands(w)
}

// without leaves a folder of compiler output out of what is expected.
func (l likeness) without(dir string) likeness {
	l.files = maps.Clone(l.files)
	maps.DeleteFunc(l.files, func(rel, _ string) bool { return rel == dir || strings.HasPrefix(rel, dir+"/") })
	return l
}

func untimed(entries map[string]string) map[string]string {
	entries = maps.Clone(entries)
	for rel, entry := range entries {
		if strings.HasPrefix(entry, "d") {
			entries[rel], _, _ = strings.Cut(entry, " ")
		}
	}
	return entries
}

// hasNoHalfBuild requires that each folder of build output is whole or gone.
func (l likeness) hasNoHalfBuild(w *sandbox.World) {
	w.T.Helper()
	want := maps.Clone(l.build)
	maps.DeleteFunc(want, func(rel, _ string) bool {
		above, _, _ := strings.Cut(rel, "node_modules")
		return !w.Exists(filepath.Join(l.path, above, "node_modules"))
	})
	sandbox.Equal(w.T, "build output", buildOf(w, l.path), want)
}

// hasItsBuild requires each dependency folder as it was.
func (l likeness) hasItsBuild(w *sandbox.World) {
	w.T.Helper()
	sandbox.Equal(w.T, "dependency folders", buildOf(w, l.path), l.build)
}

// bringBack restores the worktree if it is gone, or lacks a dependency folder.
func (l likeness) bringBack(w *sandbox.World) {
	w.T.Helper()
	lacks := !w.Exists(l.path)
	for rel := range l.build {
		if filepath.Base(rel) == "node_modules" && !w.Exists(filepath.Join(l.path, rel)) {
			lacks = true
		}
	}
	if lacks {
		w.Run(sandbox.Program, "restore", l.path).OK()
	}
}

// debris matches what exists only while a command works. A git that is stopped while it
// writes an object leaves objects/*/tmp_*, which is not here: only gc can tell that it is dead.
var debris = regexp.MustCompile(`/\.worktree-care-|\.lock$|/locked$|/packed-refs\.new$|\.toml\d+$|^/tmp/|/(journal|locks|scratch)/`)

// tidy requires a sound repository, no debris, and refs for exactly the archives that are there.
func tidy(w *sandbox.World) {
	w.T.Helper()
	root := filepath.Dir(w.Home)
	var found []string
	// The last two may be symlinks to other disks.
	for _, top := range []string{root, w.Path(".local/share") + "/", w.Path(".local/state") + "/"} {
		sandbox.Must(w.T, filepath.WalkDir(top, func(path string, _ fs.DirEntry, err error) error {
			if debris.MatchString(path[len(root):]) {
				found = append(found, path)
			}
			if path == top && errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			return err
		}))
	}
	sandbox.Equal(w.T, "debris", found, nil)

	out := w.In(w.Repo).Sh(`git fsck --no-dangling 2>&1; git worktree prune -nv 2>&1; git for-each-ref --format='%(refname)' 'refs/worktree-care-*' | sed 's/^refs.worktree-care-[a-z]*-//; s/+.*//'`)
	var archives []string
	entries, _ := os.ReadDir(w.Path(archivesDir))
	for _, entry := range entries {
		if entry.Name() == filepath.Base(storeDir) {
			continue
		}
		manifest, err := os.ReadFile(w.Path(archivesDir + "/" + entry.Name() + "/manifest.toml"))
		if err != nil {
			w.T.Fatalf("half an archive is left: %v", err)
		}
		if !bytes.Contains(manifest, []byte("\nkind = ")) { // a trim or a stray has no refs
			archives = append(archives, entry.Name())
		}
	}
	sandbox.Equal(w.T, "git's complaints and the archives' refs", slices.Compact(slices.Sorted(strings.FieldsSeq(out))), archives)
}

// storedPieces lists what is in the store, but for its reserve.
func storedPieces(w *sandbox.World) []string {
	var names []string
	entries, _ := os.ReadDir(w.Path(storeDir)) // there may be no store
	for _, entry := range entries {
		if entry.Name() != "reserve" {
			names = append(names, entry.Name())
		}
	}
	return names
}

// namedPieces lists the pieces that any archive names in a stream, or in all for "".
func namedPieces(w *sandbox.World, stream string) []string {
	w.T.Helper()
	lists, err := filepath.Glob(w.Path(archivesDir + "/*/pieces"))
	sandbox.Must(w.T, err)
	var ids []string
	for _, list := range lists {
		data, err := os.ReadFile(list)
		sandbox.Must(w.T, err)
		manifest, _ := os.ReadFile(filepath.Dir(list) + "/manifest.toml") // a test may have deleted it
		folders := strings.Split(string(manifest), "[[dependency]]")
		for line := range strings.Lines(string(data)) {
			name, id, _ := strings.Cut(strings.TrimSpace(line), " ")
			number, _ := strconv.Atoi(strings.TrimSuffix(name, ".times")) // 0 for the stream of files
			isShed := number > 0 && number < len(folders) && strings.Contains(folders[number], "\nshed = true")
			if !isShed && (stream == "" || name == stream) {
				ids = append(ids, id)
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// swept requires that the store has exactly the pieces that the archives name.
func swept(w *sandbox.World) {
	w.T.Helper()
	sandbox.Equal(w.T, "pieces in the store", storedPieces(w), namedPieces(w, ""))
}

// awaitOrphans waits until the children of a killed command have ended too. They are known by their home.
func awaitOrphans(w *sandbox.World) {
	w.T.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		if !bytes.Contains(environments(w), []byte("HOME="+filepath.Dir(w.Home)+"/")) { // or the self-test's
			return
		}
		if time.Now().After(deadline) {
			w.T.Fatalf("a process outlives the command:\n%s", w.Sh("ps -A -ww -o pid,args"))
		}
	}
}

// environments holds the variables of every process.
func environments(w *sandbox.World) (all []byte) {
	if runtime.GOOS != "linux" {
		all, err := exec.Command("ps", "axeww", "-o", "command=").Output()
		sandbox.Must(w.T, err)
		return all
	}
	paths, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range paths {
		environ, _ := os.ReadFile(path) // it may have ended
		all = append(all, environ...)
	}
	return all
}

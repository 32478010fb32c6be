package crash_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

// twin makes a worktree with the same dependency folder as ~/wt.
func twin(w *sandbox.World, name string) likeness {
	w.T.Helper()
	return remember(w, w.Add(name, `cp -a ~/wt/node_modules .; echo "$PWD" >own`))
}

// The writer has found its pieces in the store, and has not yet named them, when their only archive is dropped.
func TestSweepSparesWhatAWriterIsAboutToName(t *testing.T) {
	t.Parallel()
	sweepers := map[string]string{
		"drop":   `git -C repo worktree-care archives drop "$OLD"`,
		"expiry": `git -C repo -c worktreeCare.soleCopyExpiry=0 -c worktreeCare.keepRecent=1d worktree-care clean`,
	}
	for name, sweeper := range sweepers {
		for _, command := range []string{"remove --force wt", "clean"} {
			t.Run(name+" against "+command, func(t *testing.T) {
				w, wt := withWork(t)
				// The writer finds all of its pieces there, but for the times of its last folder.
				w.Sh(`care archive wt; touch ~/wt/src/node_modules`)
				wt = remember(w, wt.path)
				old := w.Archives()[0]
				writer := configured(w, trimsNow...).With("OLD=" + old.ID)
				at(writer, "write piece", "unset GIT_CONFIG_COUNT; "+sweeper).Care(strings.Fields(command)...).OK()
				sandbox.Equal(t, "the old archive stays", w.Exists(old.Dir), false)
				w.Care("clean").OK()
				swept(w)
				wholeOrRestorable(w, wt)
			})
		}
	}
}

// The sweep has made up its mind when a writer comes that needs the same pieces.
func TestWriterWaitsForASweep(t *testing.T) {
	w, wt := withWork(t)
	twin(w, "old")
	w.Care("remove", "--force", "old").OK()
	w.Sh(`mkfifo ~/go`)
	sweep := at(w, "sweep", `touch paused; read -r _ <go`).Start(sandbox.Program, "archives", "drop", w.Archives()[0].ID)
	w.Await(`test -e ~/paused`)
	writer := w.Background(`care remove --force wt; touch ~/removed`)
	// It is given a second in which to do the wrong thing.
	w.Await(`ls ~/` + archivesDir + `/*/scratch || test -e ~/removed`)
	w.Sh(`for i in $(seq 10); do test -e ~/removed || sleep 0.1; done; echo >~/go`)
	sweep.Wait().OK()
	writer.Wait().OK()
	wholeOrRestorable(w, wt)
}

// trimSteps are the instants between which a trim's checks lie.
var trimSteps = []string{"rename", "trim", "parked", "write journal", "write piece", "read piece back", "write wt", "unlink", "rmdir"}

// dependencyWrites each put the word "late" into the first dependency folder, wherever it is at that instant.
var dependencyWrites = map[string]string{
	"new file":  `echo late >"$dir/new"`,
	"overwrite": `echo late | perl -e 'open F, "+<", shift and print F <STDIN> and close F or exit 1' "$dir/zz-edited"`,
	"by path":   `mkdir -p wt/node_modules/pkg; echo late >wt/node_modules/pkg/new`,
}

func TestWriteIntoADependencyFolderAtEachStepOfItsTrim(t *testing.T) {
	t.Parallel()
	for name, write := range dependencyWrites {
		for _, step := range someOf(t, trimSteps, 2) {
			t.Run(name+" at "+step, func(t *testing.T) {
				w := sandbox.New(t)
				// With no commit to compare, the first file that the pass deletes is one of the folder's.
				wt := remember(w, w.Add("wt", work+`; git reset -q main; echo earl >node_modules/zz-edited`))
				const find = `dir=wt/node_modules; test -e $dir || dir=$(echo wt/.worktree-care-*); `
				at(configured(w, trimsNow...), step, find+write).Care("clean").OK()
				tidy(w)
				w.Sh(`grep -rqx late ~/wt/node_modules`)
				if !w.Exists("wt/node_modules/pkg/blob") { // it was made anew once the trim had the old one
					sandbox.Equal(t, "who wrote", name, "by path")
					w.Sh(`rm -r ~/wt/node_modules`)
				}
				wt.bringBack(w)
				now := untimed(buildOf(w, wt.path))
				for rel, entry := range untimed(wt.build) {
					if rel != "node_modules/zz-edited" {
						sandbox.Equal(t, rel, now[rel], entry)
					}
				}
			})
		}
	}
}

// A file changes that a later batch will store, or that the first has stored.
func TestWriteBetweenBatches(t *testing.T) {
	t.Parallel()
	for _, file := range []string{"lib/8", "lib/2"} {
		t.Run(file, func(t *testing.T) {
			w := onSmallDisk(t)
			wt := remember(w, w.Add("wt", work+manyBatches))
			leaveRoomForABatch(w)
			at(configured(w, trimsNow...), "batch", `echo late >>"$(echo wt/.worktree-care-*)/`+file+`"; rm filler`).
				Care("clean").OK()
			tidy(w)
			sandbox.Equal(t, "the late write", w.Sh(`tail -c 5 ~/wt/node_modules/`+file), "late")
			wt.bringBack(w)
			now := untimed(buildOf(w, wt.path))
			now["node_modules/"+file] = wt.build["node_modules/"+file]
			sandbox.Equal(t, "dependency folders", now, untimed(wt.build))
		})
	}
}

const expireAll = `git -C ~/repo -c worktreeCare.archiveExpiry=0 -c worktreeCare.soleCopyExpiry=0 worktree-care clean`

func TestExpiryAtEachStepOfATrim(t *testing.T) {
	t.Parallel()
	for _, step := range someOf(t, trimSteps, 1) {
		t.Run(step, func(t *testing.T) {
			w, wt := withWork(t)
			const twice = "unset GIT_CONFIG_COUNT; " + expireAll + "; " + expireAll
			at(configured(w, trimsNow...), step, twice).Care("clean").OK()
			w.Sh(twice + "; test ! -e ~/wt/node_modules")
			inPlace(w, wt)
			w.Sh(twice)
			sandbox.Equal(t, "pieces once nothing needs them", storedPieces(w), nil)
		})
	}
}

// The expiry finds the trim unneeded, since it has not yet taken anything, and acts on that once it has.
func TestExpiryThatATrimOvertakes(t *testing.T) {
	w, wt := withWork(t)
	w.Add("old", "")
	w.Sh(`care remove --force old; mkfifo ~/go-trim ~/go-expiry`)
	trimming := at(configured(w, trimsNow...), "rename", `touch stored; read -r _ <go-trim`).Start(sandbox.Program, "clean")
	w.Await(`test -e ~/stored`)
	w.Sh(`care clean`) // starts the time that the trim has left
	expiry := at(configured(w, expiresNow...), "write journal", `touch decided; read -r _ <go-expiry`).
		Start(sandbox.Program, "clean")
	w.Await(`test -e ~/decided`)
	w.Sh(`echo >~/go-trim`)
	trimming.Wait().OK()
	w.Sh(`echo >~/go-expiry`)
	expiry.Wait().OK()
	inPlace(w, wt)
}

// With no room for its lock, a trim may drop compiler output. It must have the lock before it stores anything.
func TestRecoveryLeavesARunningTrimOnAFullDiskAlone(t *testing.T) {
	w := onSmallDisk(t)
	wt := remember(w, w.Add("wt", work+bigBuild))
	w.Sh(fillers["inodes"], "0")
	at(configured(w, trimsNow...), "rename", `unset GIT_CONFIG_COUNT; git -C repo worktree-care clean`).Care("clean").OK()
	w.Sh(`rm -r ~/filler; test ! -e ~/wt/node_modules`)
	inPlace(w, wt)
}

func TestTrimThatWasRolledBackLeavesNoNote(t *testing.T) {
	w, wt := withWork(t)
	const failNextEntry = `mv ` + stateDir + `/journal saved; : >` + stateDir + `/journal`
	at(configured(w, trimsNow...), "write wt", failNextEntry).Care("clean").Exit(1)
	w.Sh(`rm ~/` + stateDir + `/journal; mv ~/saved ~/` + stateDir + `/journal; care clean`)
	wt.hasItsBuild(w)
	sandbox.Equal(t, "a note is left", w.Exists("repo/.git/worktrees/wt/worktree-care-trimmed.toml"), false)
	tidy(w)
}

func TestDamagedPieceThatManyArchivesShare(t *testing.T) {
	t.Parallel()
	damages := map[string]string{
		"missing":     `rm "$1"`,
		"cut short":   `resize 999 "$1"`,
		"overwritten": `printf damage | dd of="$1" bs=1 seek=30000 conv=notrunc`,
		"another":     `cp "$2" "$1"`,
	}
	names := []string{"missing", "cut short", "overwritten", "another"}
	for _, i := range sandbox.Random(t).Perm(len(names))[:rounds(1, len(names))] {
		t.Run(names[i], func(t *testing.T) {
			w := sandbox.New(t)
			wt := remember(w, w.Add("wt", `build; echo mine >own`))
			removed := []likeness{twin(w, "one"), twin(w, "two")}
			mender := twin(w, "mender")
			w.Care("remove", "--force", "one", "two").OK()
			configured(w, append([]string{"keep", "mender"}, trimsNow...)...).Care("clean").OK()
			ids := strings.Fields(w.Sh(`ls ~/` + archivesDir + ` | grep -vx store`))
			sandbox.Equal(t, "archives", len(ids), 3)

			store := w.Path(storeDir) + "/"
			w.Sh(damages[names[i]], store+w.Sh(`ls -S "$1" | head -n 1`, store), store+namedPieces(w, "files")[0])
			w.Care("archives", "verify").Exit(1).Says(ids...)
			w.Care("restore", "one").Exit(1).Says("node_modules cannot come back", "--no-dependencies")
			w.Care("restore", "wt").Exit(1).Says("node_modules cannot come back", "mends it")
			sandbox.Equal(t, "something came back", w.Exists("one") || w.Exists("wt/node_modules"), false)
			tidy(w)

			w.Care("remove", "--force", "mender").OK()
			w.Care("archives", "verify").OK()
			for _, each := range append(removed, wt, mender) {
				wholeOrRestorable(w, each)
			}
		})
	}
}

// makeNewer gives a manifest the version 99, and the checksum for that.
func makeNewer(w *sandbox.World, dir string) {
	manifest, err := os.ReadFile(dir + "/manifest.toml")
	sandbox.Must(w.T, err)
	body, _, _ := strings.Cut(strings.Replace(string(manifest), "version = 3", "version = 99", 1), "# sha256 ")
	newer := fmt.Appendf(nil, "%s# sha256 %x\n", body, sha256.Sum256([]byte(body)))
	sandbox.Must(w.T, os.WriteFile(dir+"/manifest.toml", newer, 0o600))
}

func TestArchiveThatCannotBeReadStopsTheSweep(t *testing.T) {
	w, wt := withWork(t)
	w.Add("other", `build`)
	w.Care("remove", "--force", "other").OK()
	other := w.Archives()[0]
	remove(w)
	archives := w.Archives()
	ours := archives[slices.IndexFunc(archives, func(a sandbox.Archive) bool { return a.ID != other.ID })]
	w.Sh(`cp -a "$1" ~/backup`, ours.Dir)
	before := storedPieces(w)

	script := func(text string) func() { return func() { w.In(ours.Dir).Sh(text) } }
	for name, damage := range map[string]func(){
		"list cut short":     script(`sed_in 1d pieces`),
		"list missing":       script(`rm pieces`),
		"manifest cut short": script(`resize 200 manifest.toml`),
		"newer manifest":     func() { makeNewer(w, ours.Dir) },
	} {
		t.Log(name)
		damage()
		if w.Exists(other.Dir) {
			w.Care("archives", "drop", other.ID).OK().Says("no space is freed", ours.ID)
		}
		w.Care("clean").Says("no space is freed", ours.ID)
		w.Care("doctor").Exit(1).Says("no space is freed", ours.ID, "move that folder")
		sandbox.Equal(t, "pieces", storedPieces(w), before)
		w.Sh(`cp -a ~/backup/. "$1"`, ours.Dir)
	}
	w.Care("clean").OK()
	swept(w)
	sandbox.Equal(t, "the dropped archive's pieces are gone", len(storedPieces(w)) < len(before), true)
	wholeOrRestorable(w, wt)
}

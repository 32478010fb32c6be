package crash_test

import (
	"path/filepath"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

// onSmallDisk moves the whole world, HOME and TMPDIR included, to a file system of its own.
func onSmallDisk(t *testing.T) *sandbox.World {
	w := sandbox.Empty(t)
	config := w.Sh(`cat ~/.gitconfig`)
	w.Mount(filepath.Dir(w.Home), "-t", "tmpfs", "-o", "size=16m,nr_inodes=1500", "tmpfs")
	w.In("/").Sh(`mkdir "$HOME" "$TMPDIR"; echo "$1" >~/.gitconfig`, config)
	return w.Seed()
}

// bigBuild is compiler output that is enough, in bytes and in inodes, to make room for an archive.
const bigBuild = cache + `; cd ignored/cache/debug/deps; head -c 3000000 /dev/zero >big; seq 200 | xargs touch`

// fillers use up a disk until so many pages or inodes are left.
var fillers = map[string]string{
	"bytes":  `head -c $(($1 * 4096)) /dev/zero >~/spare; cat /dev/zero >~/filler 2>&- || true; : >~/spare`,
	"inodes": `mkdir ~/filler; cd ~/filler; seq 1500 | xargs touch 2>&- || true; seq "$1" | xargs rm -f`,
}

func TestFullDiskIsTrimmedAndThenRemovalWorks(t *testing.T) {
	for name, fill := range fillers {
		t.Run(name, func(t *testing.T) {
			w := onSmallDisk(t)
			wt := remember(w, w.Add("wt", work+bigBuild)).without("ignored/cache")
			w.Sh(`commit other; git push -q`) // so that only a trial merge can tell where the work stands
			w.Sh(fill, "0")
			sandbox.Equal(t, "a write to the full disk fails", w.Try(`echo x >~/probe`).Code != 0, true)
			freed := outcome(configured(w, trimsNow...), "trim waiting").Freed
			sandbox.Equal(t, "the build output is freed", freed > 2900000 && !w.Exists("wt/node_modules"), true)
			wt.stands(w)
			outcome(configured(w, removesNow...), "remove local")
			wt.bringBack(w)
			wt.stands(w)
			wt.hasItsBuild(w)
			tidy(w)
		})
	}
}

// The disk runs out at a different point of the removal each time.
func TestRemovalOnANearlyFullDisk(t *testing.T) {
	for name, fill := range fillers {
		for _, spare := range spares(t) {
			t.Run(name+"/"+spare, func(t *testing.T) {
				w := onSmallDisk(t)
				wt := remember(w, w.Add("wt", work+bigBuild)).without("ignored/cache")
				w.Sh(fill, spare)
				outcome(configured(w, removesNow...), "remove local")
				w.Sh(`rm -r ~/filler; care clean`)
				tidy(w)
				wt.bringBack(w)
				wt.stands(w)
				wt.hasItsBuild(w)
			})
		}
	}
}

func TestRestoreOnANearlyFullDisk(t *testing.T) {
	for name, fill := range fillers {
		for _, spare := range spares(t) {
			t.Run(name+"/"+spare, func(t *testing.T) {
				w := onSmallDisk(t)
				wt := remember(w, w.Add("wt", work))
				remove(w)
				w.Sh(fill, spare)
				sandbox.Equal(t, "success, and only that, gives a worktree", w.Care("restore", "wt").Code == 0, w.Exists("wt"))
				w.Sh(`rm -r ~/filler; care clean`)
				tidy(w)
				wholeOrRestorable(w, wt)
			})
		}
	}
}

func spares(t *testing.T) []string {
	all := strings.Fields("0 1 2 3 4 5 6 7 8 9 10 12 14 16 18 20 22 24 27 30 35 40 50")
	if sandbox.Long() {
		return all
	}
	return []string{all[sandbox.Random(t).IntN(len(all))]}
}

func TestArchivesExpireOnAFullDisk(t *testing.T) {
	for name, fill := range fillers {
		t.Run(name, func(t *testing.T) {
			w := onSmallDisk(t)
			w.Add("wt", work)
			remove(w)
			w.Sh(fill, "0")
			configured(w, expiresNow...).Care("clean").OK()
			sandbox.Equal(t, "parts that are left", w.Sh(`find ~/`+archivesDir+` -path '*/store/*' -o -name '*.bundle'`), "")
			// Deleting its refs can take more inodes than its parts gave back.
			configured(w, expiresNow...).Sh(`rm -r ~/filler; care clean`)
			sandbox.Equal(t, "archives", len(w.Archives()), 0)
			tidy(w)
		})
	}
}

func TestArchiveFolderOnAnotherDisk(t *testing.T) {
	w := sandbox.New(t).NoWaits()
	w.Mount(w.Path(archivesDir), "-t", "tmpfs", "-o", "size=1m", "tmpfs")
	wt := remember(w, w.Add("wt", work))
	refused := func(cause string) {
		t.Helper()
		w.Care("clean").Exit(1).Says("no archive could be written", cause)
		wt.stands(w)
		tidy(w)
	}
	w.Sh(`mount -o remount,ro ~/` + archivesDir)
	refused("read-only file system")
	w.Sh(`mount -o remount,rw ~/` + archivesDir + `; head -c 2000000 /dev/urandom >~/wt/ignored`)
	wt = remember(w, wt.path)
	refused("no space left")
	wt.bringBack(w) // the dependency folders did fit

	w.Sh(`mount -o remount,size=4m ~/` + archivesDir)
	wt = remember(w, wt.path)
	outcome(w, "remove local")
	w.Sh(`mount -o remount,ro ~/` + archivesDir)
	wholeOrRestorable(w, wt)
	tidy(w)
}

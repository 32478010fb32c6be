package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"worktree-care/test/sandbox"
)

// twins makes the worktrees x, y and z, each with its own copy of the same 9 MiB of packages.
const twins = figureTools + `for w in x y z; do git worktree add -q --detach ../$w; done; cd ..
	mkdir -p x/node_modules/p; head -c 1M /dev/urandom | split -a3 -b 12000 - x/node_modules/p/a
	noise x/node_modules/p/big 8M; echo tiny >x/node_modules/p/tiny
	for w in y z; do cp -a --reflink=never x/node_modules $w; done
`

type sharing struct {
	Freed  int64
	Shared []struct {
		Supported      bool
		Files, Skipped int
		Freed          int64
	}
}

func shareable(w *sandbox.World) int64 {
	return sandbox.Ask[struct{ Shareable int64 }](w, "du").Shareable
}

// statsOf has every field of stat for each path. It reads no folder, which would move an atime.
func statsOf(t *testing.T, paths []string) map[string]unix.Stat_t {
	t.Helper()
	stats := map[string]unix.Stat_t{}
	for _, path := range paths {
		var stat unix.Stat_t
		sandbox.Must(t, unix.Lstat(path, &stat))
		stats[path] = stat
	}
	return stats
}

func onEachSharingDisk(t *testing.T, test func(t *testing.T, w *sandbox.World)) {
	t.Helper()
	for _, kind := range []string{"xfs", "btrfs"} {
		t.Run(kind, func(t *testing.T) { test(t, onDisk(t, kind)) })
	}
}

func TestShareFreesSpaceAndChangesNothing(t *testing.T) {
	onEachSharingDisk(t, func(t *testing.T, w *sandbox.World) {
		w.Sh(twins + `noise x/data/near 100K; mkdir y/data z/data; cp --reflink=never x/data/near y/data
			printf different | dd of=y/data/near bs=1 seek=90000 conv=notrunc status=none
			head -c 100K /dev/zero >x/data/holes; echo end >>x/data/holes; cp --reflink=never --sparse=always x/data/holes y/data
			echo 'home = /usr' >z/data/pyvenv.cfg`)
		const sums = "find ../[xyz] -type f -exec cksum {} + | sort"
		content := w.Sh(sums)
		near(t, "the estimate", shareable(w), 18*mebibyte, mebibyte)
		before := used(w)
		paths := strings.Fields(w.Sh(`find ~/disk/[xyz] | tee ~/paths; xargs touch -ha -d '1 week ago' <~/paths`))
		stats := statsOf(t, paths)

		first := sandbox.Ask[sharing](w, "share")
		sandbox.Equal(t, "the stat fields", statsOf(t, paths), stats)
		near(t, "what the disk gained", before-used(w), 18*mebibyte, mebibyte/2)
		near(t, "what it says", first.Freed, before-used(w), mebibyte/4)
		sandbox.Equal(t, "the content", w.Sh(sums), content)
		near(t, "the estimate afterwards", shareable(w), 0, mebibyte/4)
		w.Care("log").OK().StdoutSays("share", "freed 18 MiB")

		w.Sh("echo mine | dd of=../y/node_modules/p/big conv=notrunc status=none")
		sandbox.Equal(t, "who has the edit", w.Sh("grep -la ^mine ../[xyz]/node_modules/p/big"), "../y/node_modules/p/big")
		w.Sh("cp --reflink=never ../x/node_modules/p/big ../z/data")
		second := sandbox.Ask[sharing](w, "share")
		sandbox.Equal(t, "the files of the second run", second.Shared[0].Files, 1)
		sandbox.Equal(t, "what it freed", second.Freed, 8*mebibyte)
	})
}

func TestShareRemembers(t *testing.T) {
	w := onDisk(t, "xfs")
	w.Sh(twins)
	filesRead := func() string {
		w.Sh(": >~/trace")
		w.Faulty("FAULT_TRACE="+w.Path("trace")).Run(sandbox.Program, "share").OK()
		return w.Sh("grep -c '^compare' ~/trace || true")
	}
	sandbox.Equal(t, "the first run reads", filesRead() != "0", true)
	sandbox.Equal(t, "what the second reads", filesRead(), "0")
	w.Sh(`echo damage | dd of="$(echo "$XDG_CACHE_HOME"/git-worktree-care/shared-*)" conv=notrunc status=none`)
	sandbox.Equal(t, "a run with no memory reads", filesRead() != "0", true)
	w.Sh(`rm -r "$XDG_CACHE_HOME"`)
	w.Care("share").OK().StdoutSays("nothing new to share in 4 checkouts")
}

func TestWritersThatRaceShareLoseNothing(t *testing.T) {
	onEachSharingDisk(t, func(t *testing.T, w *sandbox.World) {
		w.Sh(figureTools + `for w in x y; do git worktree add -q --detach ../$w; done; cd ..
			noise x/data/a 64K; cp -a --reflink=never x/data y`)
		// A write just before the kernel's call, when the files have been found to be the same.
		const write = "FAULT_RUN=echo late | dd of=$HOME/disk/y/data/a conv=notrunc status=none"
		late := sandbox.JSON[sharing](w.Faulty("FAULT_RUN_AT=share", write).Run(sandbox.Program, "share", "--json").OK())
		sandbox.Equal(t, "the files that were skipped", late.Shared[0].Skipped > 0, true)
		sandbox.Equal(t, "who has the write", w.Sh("grep -la ^late ../[xy]/data/a"), "../y/data/a")

		// The writer gives each twin the same new bytes in turn, so there is always something to share.
		stop := make(chan struct{})
		var writer sync.WaitGroup
		writer.Go(func() {
			if err := writeTwins(stop, w.Path("disk/x/data"), w.Path("disk/y/data")); err != nil {
				t.Error(err)
			}
		})
		defer writer.Wait()
		defer close(stop)
		for runs, shared := 0, 0; shared < 50; runs++ {
			shared += sandbox.Ask[sharing](w, "share").Shared[0].Files
			if runs > 100 {
				t.Fatal("nothing was shared while the writer ran")
			}
		}
	})
}

// writeTwins keeps writing files in place, and makes sure before each write that the last one is still there.
func writeTwins(stop chan struct{}, dirs ...string) error {
	const files = 200
	written := map[string][]byte{}
	for turn := 0; ; turn++ {
		for _, dir := range dirs {
			path := filepath.Join(dir, fmt.Sprint("file", turn%files))
			if found, _ := os.ReadFile(path); !bytes.Equal(found, written[path]) {
				return fmt.Errorf("%s lost a write in turn %d", path, turn)
			}
			written[path] = bytes.Repeat(fmt.Appendf(nil, "%8d", turn), 2048)
			f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o644)
			if err != nil {
				return err
			}
			_, err = f.Write(written[path])
			if err := errors.Join(err, f.Close()); err != nil {
				return err
			}
		}
		select {
		case <-stop:
			return nil
		case <-time.After(time.Millisecond):
		}
	}
}

func TestAfterShareFiguresAreTrueAndTrimsComeBack(t *testing.T) {
	onEachSharingDisk(t, func(t *testing.T, w *sandbox.World) {
		w.Sh(twins + `for w in x y z; do
				seq 2000000 >$w/node_modules/p/big; seq 900000 | tee $w/node_modules/p/cjs >$w/node_modules/p/esm
			done; cp -a x/node_modules ~/model`)
		w.Care("share").OK()
		near(t, "the total", usage(w).Bytes.Total, 22*mebibyte, 2*mebibyte)
		near(t, "one alone", sandbox.Ask[passTotals](w, "clean", "-n", "x").Deleted, 0, mebibyte/2)
		near(t, "two of three", sandbox.Ask[passTotals](w, "clean", "-n", "x", "y").Deleted, 0, mebibyte/2)
		before := used(w)
		estimate := usage(w).Bytes.Reclaimable
		pass := sandbox.Ask[passTotals](w, "clean", "--trim-only")
		gained := before - used(w)
		near(t, "freed", pass.Freed, gained, mebibyte)
		near(t, "the estimate", estimate, gained, gained/5)
		w.Sh("test ! -e ../y/node_modules; care restore y; diff -r ~/model ../y/node_modules")
	})
}

func TestATrimLeavesWhatWasShared(t *testing.T) {
	w := onDisk(t, "xfs")
	w.Sh(twins)
	w.Care("share").OK()
	w.Care("trim", "x").OK().StdoutSays("a trim leaves node_modules")
	before := used(w)
	w.Sh("care remove --force x; care restore x; diff -r ../x/node_modules ../y/node_modules")
	near(t, "more in use after a removal and its undo", used(w)-before, 0, mebibyte)
}

func TestPassesShareIfTheConfigSaysSo(t *testing.T) {
	w := onDisk(t, "xfs")
	w.Config("keepRecent", "1d")
	w.Sh(twins)
	sandbox.Equal(t, "with no config", len(sandbox.Ask[sharing](w, "clean").Shared), 0)
	w.Config("share", "true")
	sandbox.Equal(t, "in a dry run", len(sandbox.Ask[sharing](w, "clean", "-n").Shared), 0)
	w.Care("du").OK().StdoutSays("share` would free about 18 MiB")
	near(t, "an automatic pass", sandbox.Ask[sharing](w, "clean", "--auto").Shared[0].Freed, 18*mebibyte, mebibyte)
	w.Sh("cp --reflink=never ../x/node_modules/p/big ../x/node_modules/again")
	w.Care("clean").OK().StdoutSays("freed 8.0 MiB by sharing the blocks of 1 file")
}

func TestShareAsANormalUser(t *testing.T) {
	w := onDisk(t, "xfs")
	w.Sh(twins + "chmod -R a-w y/node_modules")
	user := w.Unprivileged()
	w.Sh("chown 0 ../z/node_modules/p/big")
	got := sandbox.Ask[sharing](user, "share")
	near(t, "freed", got.Freed, 10*mebibyte, mebibyte/2)
	sandbox.Equal(t, "the files that were skipped", got.Shared[0].Skipped, 1)
}

func TestShareSaysWhereItCannot(t *testing.T) {
	w := idle(t)
	w.NeedRoot()
	w.Need("mkfs.xfs")
	w.Sh(`truncate -s 320M ~/image; mkfs.xfs -q -m reflink=0 ~/image`)
	w.Mount(w.Path("xfs"), "-o", "loop", w.Path("image"))
	w.Mount(w.Path("tmpfs"), "-t", "tmpfs", "tmpfs")
	for _, disk := range []string{"xfs", "tmpfs"} {
		w.Sh(`cp -a ~/repo ~/"$1"`, disk)
		there := w.In(disk + "/repo")
		there.Sh(twins)
		there.Care("share").OK().StdoutSays("cannot share")
		sandbox.Equal(t, "the estimate", shareable(there), 0)
	}
}

package crash_test

import (
	"fmt"
	"path/filepath"
	"strconv"
	"testing"

	"worktree-care/test/sandbox"
)

// These tests take dependency folders off the disk that has the store and the state on it.

// manyBatches adds 3 MB that compress well, with a hard link that spans the batches, a read-only
// folder, and a file that has to wait until the others have made room.
const manyBatches = `; cd node_modules; mkdir lib; for n in 1 2 3 4 5 6 7 8; do yes "module $n" | head -c 250000 >lib/$n; done
	yes large | head -c 1000000 >lib/0-large; ln lib/1 twin; chmod 555 lib`

// leaveRoomForABatch fills the disk but for 1.25 MiB.
func leaveRoomForABatch(w *sandbox.World) { w.Sh(fillers["bytes"], "320") }

// installed adds 12 MB to the dependencies, which compress to a quarter: more than the disk has left.
const installed = `; mkdir node_modules/lib; for n in $(seq 40); do
	{ head -c 75000 /dev/urandom; head -c 225000 /dev/zero; } >node_modules/lib/$n; done`

// onDisk is onSmallDisk with 40 MiB of tmpfs or ext4.
func onDisk(t *testing.T, kind string) *sandbox.World {
	w := sandbox.Empty(t)
	config := w.Sh(`cat ~/.gitconfig`)
	root := filepath.Dir(w.Home)
	if kind == "tmpfs" {
		w.Mount(root, "-t", "tmpfs", "-o", "size=40m", "tmpfs")
	} else {
		w.Need("mkfs.ext4")
		image := sandbox.Another(t).Path("image")
		w.Sh(`resize $((48 << 20)) "$1"; mkfs.ext4 -q -m 0 -b 4096 "$1"`, image)
		w.Mount(root, "-o", "loop", image)
	}
	w.In("/").Sh(`mkdir "$HOME" "$TMPDIR"; echo "$1" >~/.gitconfig`, config)
	return w.Seed()
}

// fillUp leaves so many KiB. Ext4 gives some room back once it has written what it had only promised.
func fillUp(w *sandbox.World, kib int) {
	w.Sh(`head -c "$1"K /dev/zero >~/spare; : >~/filler
		for round in 1 2 3; do dd if=/dev/zero bs=4096 >>~/filler 2>&- || true; sync -f ~; done
		: >~/spare; sync -f ~`, fmt.Sprint(kib))
}

func freeKiB(w *sandbox.World) int {
	w.T.Helper()
	free, err := strconv.Atoi(w.Sh(`sync -f ~; df -Pk ~ | awk 'NR == 2 { print $4 }'`))
	sandbox.Must(w.T, err)
	return free
}

// onEachFullDisk tries a trim and a removal on each file system. The quick form picks one of the four.
func onEachFullDisk(t *testing.T, try func(w *sandbox.World, action string, config []string)) {
	t.Parallel()
	cases := []struct {
		kind, action string
		config       []string
	}{
		{"tmpfs", "trim", trimsNow},
		{"ext4", "trim", trimsNow},
		{"tmpfs", "remove", removesNow},
		{"ext4", "remove", removesNow},
	}
	for _, i := range sandbox.Random(t).Perm(len(cases))[:rounds(1, len(cases))] {
		c := cases[i]
		t.Run(c.action+" on "+c.kind, func(t *testing.T) { try(onDisk(t, c.kind), c.action, c.config) })
	}
}

// freesAndComesBack requires that a pass gains most of what compression allows, and loses nothing.
func freesAndComesBack(w *sandbox.World, wt likeness, action string, config []string) {
	w.T.Helper()
	before := freeKiB(w)
	sandbox.Equal(w.T, "action", configured(w, config...).Clean()[0].Action, action)
	sandbox.Equal(w.T, "the dependency folder stays", w.Exists("wt/node_modules"), false)
	if gain := freeKiB(w) - before; gain < 7000 {
		w.T.Fatalf("the disk gained %d KiB", gain)
	}
	tidy(w)
	w.Sh(`rm ~/filler`)
	wt.bringBack(w)
	inPlace(w, wt)
}

func TestDiskWithTwoMiBLeftIsFreed(t *testing.T) {
	onEachFullDisk(t, func(w *sandbox.World, action string, config []string) {
		wt := remember(w, w.Add("wt", work+installed))
		fillUp(w, 2048)
		freesAndComesBack(w, wt, action, config)
	})
}

func TestFullDiskIsFreedAfterInstall(t *testing.T) {
	onEachFullDisk(t, func(w *sandbox.World, action string, config []string) {
		wt := remember(w, w.Add("wt", work+installed))
		w.Care("install").OK()
		awaitOrphans(w)
		fillUp(w, 0)
		sandbox.Equal(w.T, "a write to the full disk fails", w.Try(`seq 9999 >~/probe`).Code != 0, true)
		freesAndComesBack(w, wt, action, config)
	})
}

func TestFullDiskWithNoReserveKeepsTheFolderWhole(t *testing.T) {
	onEachFullDisk(t, func(w *sandbox.World, action string, config []string) {
		wt := remember(w, w.Add("wt", work+installed))
		fillUp(w, 0)
		configured(w, config...).Care("clean").Exit(1).Says("no space left", "free a few MiB", "worktreeCare.archiveDir")
		wt.stands(w)
		wt.hasItsBuild(w)

		w.Sh(`resize $(($(wc -c <~/filler) - (3 << 20))) ~/filler`)
		freesAndComesBack(w, wt, action, config)
	})
}

// The batches stop at a file for which the others have not made enough room.
func TestFileThatNoBatchHasRoomFor(t *testing.T) {
	w := onSmallDisk(t)
	const large = `; { head -c 3000000 /dev/urandom; head -c 5000000 /dev/zero; } >node_modules/large`
	wt := remember(w, w.Add("wt", work+large))
	fillUp(w, 2048)
	configured(w, trimsNow...).Care("clean").Exit(1).Says("free a few MiB")
	wt.hasItsBuild(w)
	if free := freeKiB(w); free < 1024 {
		t.Fatalf("the failed trim left only %d KiB", free)
	}
	tidy(w)
}

// Something else takes the room that the first batch has made.
func TestDiskFillsUpBetweenBatches(t *testing.T) {
	w := onSmallDisk(t)
	wt := remember(w, w.Add("wt", work+manyBatches))
	leaveRoomForABatch(w)
	// With a link to each file, deleting it frees nothing.
	const takeAll = `cp -al wt/.worktree-care-* links; cat /dev/zero >>filler 2>&- || true`
	at(configured(w, trimsNow...), "batch", takeAll).Care("clean")
	wt.hasNoHalfBuild(w)
	w.Sh(`rm -rf ~/filler ~/links; care clean`)
	tidy(w)
	wt.bringBack(w)
	sandbox.Equal(t, "dependency folders", untimed(buildOf(w, wt.path)), untimed(wt.build))
}

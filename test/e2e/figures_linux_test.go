package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"worktree-care/test/sandbox"
)

const mebibyte = 1 << 20

// figureTools makes files for the scripts of these tests. Of the files of `many`, half are tiny.
const figureTools = `
noise() { mkdir -p "$(dirname "$1")"; head -c "$2" /dev/urandom >"$1"; }
many() {
	mkdir -p "$1"
	head -c 3M /dev/urandom | split -a3 -b 6000 - "$1/a"
	head -c 250K /dev/urandom | split -a3 -b 500 - "$1/b"
}
`

// cargoProject is a world whose target/ is compiler output, and whose data/ is ignored.
func cargoProject(t *testing.T) *sandbox.World {
	t.Helper()
	w := idle(t)
	w.Sh(`printf 'target\ndata\n' >>.gitignore; touch Cargo.toml; git add -A; git commit -qm cargo; git push -q`)
	return w
}

// onDisk moves the repository to a file system of its own at ~/disk, where the archives go too.
func onDisk(t *testing.T, kind string) *sandbox.World {
	t.Helper()
	w := cargoProject(t)
	w.NeedRoot()
	w.Need("mkfs." + kind)
	w.Sh(`truncate -s 320M ~/image; "mkfs.$1" -q ~/image`, kind)
	w.Mount(w.Path("disk"), "-o", "loop", w.Path("image"))
	w.Sh("cp -a ~/repo ~/disk/repo")
	w.Config("archiveDir", w.Path("disk/archives"))
	return w.In("disk/repo")
}

// used is what df says, once it holds still.
func used(w *sandbox.World) int64 {
	w.T.Helper()
	before := int64(-1)
	for {
		w.Sh("sync -f .")
		var fs unix.Statfs_t
		sandbox.Must(w.T, unix.Statfs(w.Dir, &fs))
		now := int64(fs.Blocks-fs.Bfree) * fs.Frsize
		if now == before {
			return now
		}
		before = now
		time.Sleep(50 * time.Millisecond)
	}
}

type passTotals struct {
	Freed, Deleted, Stored int64
	Results                []sandbox.Outcome
}

func usage(w *sandbox.World) sandbox.Worktree { return sandbox.Ask[sandbox.Worktree](w, "du") }

func near(t *testing.T, what string, got, want, slack int64) {
	t.Helper()
	t.Logf("%s: %d KiB against %d", what, got>>10, want>>10)
	if got < want-slack || got > want+slack {
		t.Errorf("%s is %d KiB, and should be within %d of %d", what, got>>10, slack>>10, want>>10)
	}
}

func TestFreedIsWhatTheDiskGains(t *testing.T) {
	// Each way fills the worktrees x, y and z. What is outside them stays.
	const among = `many x/target/debug/deps; noise x/target/debug/big.rlib 8M; cp -a $1 x/target y; cp -a $1 x/target z`
	const outside = `many repo/target/debug/deps; noise repo/target/debug/big.rlib 8M
		for w in x y z; do cp -a $1 repo/target $w; noise $w/target/debug/own.rlib 3M; done`
	const twins = `many x/target/debug/deps; cp -a $1 x/target/debug/deps x/target/debug/build`
	const symlinks = `noise x/target/debug/big.rlib 4M; cd x/target/debug; seq -f ../to-%g 600 | xargs ln -s -t .`
	ways := []struct{ name, script, flag string }{
		{"copies", among + "; noise x/data/x 6M; seq 900000 >y/data.txt", "--reflink=never"},
		{"links among them", among, "--link"},
		{"links to the outside", outside, "--link"},
		{"clones among them", among, "--reflink=always"},
		{"clones of the outside", outside, "--reflink=always"},
		{"clones in one of them", twins, "--reflink=always"},
		{"symlinks", symlinks, ""},
	}
	for _, kind := range []string{"ext4", "xfs", "btrfs"} {
		t.Run(kind, func(t *testing.T) {
			w := onDisk(t, kind)
			for _, way := range ways {
				if kind == "ext4" && way.flag == "--reflink=always" {
					continue
				}
				w.Sh(figureTools+`rm -rf target; for w in x y z; do git worktree add -q --detach ../$w; done; cd ..
					`+way.script, way.flag)
				before := used(w)
				estimate := usage(w).Bytes.Reclaimable
				pass := sandbox.Ask[passTotals](w, "clean")
				gained := before - used(w)
				near(t, way.name+": freed", pass.Freed, gained, max(gained/20, 3*mebibyte/2))
				if way.script == twins { // the sample seldom has both of a pair, and an estimate does not look further
					continue
				}
				near(t, way.name+": the estimate", estimate, gained, gained/5)
				w.Sh("test ! -e ../x; test ! -e ../y; test ! -e ../z")
			}
		})
	}
}

func TestANewCloneShowsInAWarmList(t *testing.T) {
	w := onDisk(t, "xfs")
	w.Sh(figureTools + "git worktree add -q ../x; noise ../x/target/debug/big.rlib 8M; sleep 2.1")
	near(t, "alone", w.List()[0].Bytes.Reclaimable, 8*mebibyte, mebibyte)
	w.Sh("cp --reflink=always ../x/target/debug/big.rlib ../copy")
	near(t, "with a clone", w.List()[0].Bytes.Reclaimable, 0, mebibyte)
	w.Care("list").OK().StdoutSays("8.0 MiB has hard links or clones that stay")
}

func TestTotalsCountLinksOnce(t *testing.T) {
	w := cargoProject(t)
	w.Add("x", figureTools+"noise target/debug/big.rlib 8M")
	w.Add("y", "cp -al ../x/target .")
	near(t, "the total", usage(w).Bytes.Total, 8*mebibyte, mebibyte)
	near(t, "one alone", sandbox.Ask[passTotals](w, "clean", "-n", "x").Freed, 0, mebibyte)
	dry := sandbox.Ask[passTotals](w, "clean", "-n", "--free", "3m")
	near(t, "a dry run, which needs both", dry.Freed, 8*mebibyte, mebibyte)
}

func TestFreedIsNetOfTheArchive(t *testing.T) {
	w := cargoProject(t)
	w.Add("x", figureTools+"noise target/debug/big.rlib 4M; noise data/x 3M")
	w.Care("list").OK().StdoutSays("3.0 MiB would be archived")
	for _, args := range [][]string{{"clean", "-n"}, {"clean"}} {
		result := sandbox.Ask[passTotals](w, args...).Results[0]
		near(t, fmt.Sprint(args, " deleted"), result.Deleted, 7*mebibyte, mebibyte/4)
		near(t, fmt.Sprint(args, " stored"), result.Stored, 3*mebibyte, mebibyte/4)
		sandbox.Equal(t, "freed", result.Freed, result.Deleted-result.Stored)
	}
	logged := sandbox.Ask[struct{ Events []passTotals }](w, "log").Events[0]
	near(t, "freed in the log", logged.Freed, 4*mebibyte, mebibyte/4)
	near(t, "stored in the log", logged.Stored, 3*mebibyte, mebibyte/4)
}

func TestTheAdminFolderCounts(t *testing.T) {
	w := cargoProject(t)
	w.Add("x", `seq 500000 >"$(git rev-parse --git-dir)/notes"`)
	near(t, "the size", w.Status("x").Bytes.Total, 3400<<10, mebibyte/4)
	near(t, "deleted", w.Clean()[0].Deleted, 3400<<10, mebibyte/4)
}

func TestAPassSkipsWhatFillsTheDisk(t *testing.T) {
	w := cargoProject(t)
	w.Add("linked", figureTools+"noise data/x 3M; ln data/x ~/stays")
	w.Add("history", figureTools+"noise big 3M; git add big; git commit -qm add; git rm -q big; git commit -qm drop")
	// Each of these would lose alone, and together they do not.
	w.Add("twin1", figureTools+"noise data/x 3M")
	w.Add("twin2", "cp -al ../twin1/data .")
	// Each of these has a small share of a large loss.
	want := verdicts{"linked": "keep no-gain", "history": "keep no-gain", "twin1": "remove empty", "twin2": "remove empty"}
	w.Sh(figureTools + "noise ~/common 2M")
	for _, name := range []string{"a", "b", "c"} {
		w.Add(name, "mkdir data; ln ~/common data/x")
		want[name] = "keep no-gain"
	}
	listed(w, want)
	w.Verdict("twin1", "remove empty")
	w.Verdict("linked", "keep no-gain")
	cleaned(w, want)
	cleaned(w, verdicts{"linked": "remove empty"}, "linked")
	w.Care("remove", "--force", "history").OK()
}

func TestDependenciesThatFreeNothingStay(t *testing.T) {
	w := cargoProject(t)
	const linked = figureTools + `noise node_modules/p/blob 3M; ln node_modules/p/blob ~/"store-${PWD##*/}"; `
	w.Add("bare", linked)
	w.Add("built", linked+"noise target/debug/big.rlib 1M")
	results := map[string]string{}
	for _, r := range w.Clean("--trim-only") {
		results[filepath.Base(r.Path)] = r.Action
	}
	sandbox.Equal(t, "the actions", results, map[string]string{"bare": "keep", "built": "trim"})
	left := w.In(w.Home).Sh("find bare built -name blob -o -name big.rlib")
	sandbox.Equal(t, "what is left", strings.Fields(left), []string{"bare/node_modules/p/blob", "built/node_modules/p/blob"})
}

func TestASnapshotIsNoOwnerThatStays(t *testing.T) {
	w := onDisk(t, "btrfs")
	w.Sh(figureTools + `seq 80 | xargs touch; git add .; git commit -qm more; git push -q
		for w in x y; do git worktree add -q ../$w; mkdir ../$w/node_modules; seq 900000 >../$w/node_modules/big; done
		ln ../y/node_modules/big ../stays; sync -f .; btrfs -q subvolume snapshot -r .. ../snap
		touch ../x/1; git -C ../x status >/dev/null; sync -f .`)
	w.Care("list").OK().StdoutSays("Snapshots hold")
	before := used(w)
	pass := sandbox.Ask[struct {
		Deleted    int64
		InSnapshot int64 `json:"in_snapshot"`
	}](w, "clean", "--trim-only")
	w.Sh("test ! -e ../x/node_modules; test -e ../y/node_modules")
	near(t, "given back now", pass.Deleted, 0, mebibyte/4)
	w.Sh("btrfs -q subvolume delete ../snap; btrfs -q filesystem sync .; btrfs -q subvolume sync -s 1 .")
	near(t, "given back with the snapshot", pass.InSnapshot, before-used(w)+storeBytes(w), mebibyte)
}

func TestACostOnAnotherDiskIsNoLoss(t *testing.T) {
	w := cargoProject(t)
	w.Mount(w.Path("other"), "-t", "tmpfs", "tmpfs")
	w.Config("archiveDir", w.Path("other/archives"))
	w.Add("wt", figureTools+"noise node_modules/p/blob 3M; ln node_modules/p/blob ~/stays")
	before := pictureOf(w, "wt")
	cleaned(w, verdicts{"wt": "remove empty"})
	w.Sh("rm ~/stays; care restore wt")
	sandbox.Equal(t, "the worktree", pictureOf(w, "wt"), before)
}

func TestALinkedFolderIsStoredWhereNoRenameReachesTheArchive(t *testing.T) {
	w := cargoProject(t)
	w.Sh("mkdir ~/real")
	w.Mount(w.Path("bound"), "--bind", w.Path("real")) // which has the same device
	w.Config("archiveDir", w.Path("bound/archives"))
	w.Add("wt", linkedInstall)
	roundTrip(w, "wt", "rm -r ~/store")
	sandbox.Equal(t, "archives", len(w.Archives()), 1)
}

package e2e_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"worktree-care/test/sandbox"
)

// withDisk mounts a folder of another file system at ~/ext, and returns the scripts that take it away and bring it back.
func withDisk(w *sandbox.World) (unplug, plug string) {
	w.Mount(w.Path("spare"), "-t", "tmpfs", "tmpfs")
	w.Mount(w.Path("ext"), "--bind", w.Path("spare"))
	return `cd; umount ext`, `cd; mount --bind spare ext`
}

func TestNoArchiveIsWrittenUnderAMountPoint(t *testing.T) {
	for name, before := range map[string]string{
		"noted":                    ``,
		"known to a prior release": `rm -r ~/.local/state/git-worktree-care/archive-disks`,
	} {
		t.Run(name, func(t *testing.T) {
			w := sandbox.New(t).NoWaits()
			unplug, plug := withDisk(w)
			w.Config("archiveDir", w.Path("ext/archives"))
			w.Add("old", `echo mine >notes`)
			w.Sh(`care remove --force old; ` + unplug + "\n" + before)
			w.Add("new", `echo mine >notes`)

			w.Care("clean").Exit(1).Says("nothing is mounted at ~/ext", "mount that disk")
			w.Care("log").Says("out of reach")
			w.Care("doctor").Exit(1).Says("out of reach")
			w.Care("archives").OK().Says("out of reach")
			w.Care("open", "old").Exit(1).Says("out of reach")
			w.Sh(`test -e ~/new/notes; test -z "$(ls -A ~/ext)"`)

			w.Sh(plug)
			w.Sh(`care clean; test ! -e ~/new; care open old; rm -r ~/ext/archives`)
			w.Sh(`care remove --force old`) // what is deleted from a mounted disk holds nothing up
		})
	}
}

func TestAStoreUnderTheMountPointIsNotOurs(t *testing.T) {
	w := sandbox.New(t)
	unplug, _ := withDisk(w)
	w.Config("archiveDir", w.Path("ext/archives"))
	w.Sh(`mkdir ~/ext/archives; care clean; ` + unplug + `; mkdir -p ext/archives/store`)
	w.Add("wt", "")
	w.Care("remove", "wt").Exit(1).Says("out of reach")
}

func TestTheWayOutOfALostDiskWorks(t *testing.T) {
	w := sandbox.New(t)
	unplug, _ := withDisk(w)
	w.Config("archiveDir", w.Path("ext/archives"))
	w.Add("wt", `build`)
	w.Sh(`care trim wt; ` + unplug)
	for range 2 { // the folder of archives, and then the trim
		refusal := w.Care("remove", "wt").Exit(1).Says("out of reach")
		w.Sh(regexp.MustCompile(`: (rm .*)`).FindStringSubmatch(refusal.Stderr)[1])
	}
	w.Care("remove", "wt").OK()
}

func TestARemovalWaitsForATrimThatIsAway(t *testing.T) {
	w := sandbox.New(t)
	unplug, plug := withDisk(w)
	w.Add("wt", `build`)
	w.Sh(`git -c worktreeCare.archiveDir=~/ext/archives worktree-care trim wt; ` + unplug)
	w.Care("remove", "wt").Exit(1).Says("the worktree stays, since a trim has its node_modules", "out of reach")
	w.Sh(plug)
	w.Sh(`care remove wt; care restore wt; test -e ~/wt/node_modules/pkg/blob`)
}

func TestNothingExpiresOrIsRestoredWhileItsDiskIsAway(t *testing.T) {
	w := sandbox.New(t)
	unplug, plug := withDisk(w)
	w.Sh(`git clone -q ~/origin.git ~/ext/repo; cd ~/ext/repo; git worktree add -q ../wt; care remove wt
		cd ~/repo; git worktree add -q ~/ext/other; care remove other; ` + unplug)
	w.Care("restore", "other").Exit(3).Says("nothing is mounted at")
	w.AgeArchives(100 * 24 * time.Hour)
	w.Care("clean", "--all").OK()
	w.Sh(plug)
	w.In("ext/repo").Care("restore", "wt").OK()
}

func TestARestoreBringsBackWhatFits(t *testing.T) {
	w := sandbox.New(t)
	w.Mount(w.Path("small"), "-t", "tmpfs", "-o", "size=16m", "tmpfs")
	w.Sh(`for name in x y; do git worktree add -q ~/small/$name; mkdir ~/small/$name/node_modules
			yes | head -c 5000000 >~/small/$name/node_modules/a; done
		care trim x y; head -c 8000000 /dev/zero >~/small/filler`)
	type restored struct {
		Dependencies []string
		NoRoom       []struct{ Bytes int64 } `json:"no_room"`
	}
	const present = `ls ~/small/x ~/small/y | grep -c node_modules || true`
	for i, command := range []string{"restore --last --json --dry-run", "restore --last --json"} {
		result := w.Care(strings.Fields(command)...).Exit(1).Says("node_modules: it needs 4.8 MiB", "can spare 2.")
		got := sandbox.JSON[struct{ Restored []restored }](result).Restored
		sandbox.Equal(t, "what fits", []int{len(got[0].Dependencies), len(got[1].Dependencies)}, []int{1, 0})
		sandbox.Equal(t, "the room that the rest needs", got[1].NoRoom[0].Bytes/1e6, 5)
		sandbox.Equal(t, "folders that are back", w.Sh(present), fmt.Sprint(i))
	}

	w.Sh(`rm ~/small/filler; care restore --last; care remove x; head -c 8000000 /dev/zero >~/small/filler`)
	w.Care("open", "x").OK().Says("there is no room for these folders")
	w.Sh(`rm ~/small/filler; care open x; cmp ~/small/[xy]/node_modules/a`)
}

func TestAWorktreeThatDoesNotFitIsNotBegun(t *testing.T) {
	w := sandbox.New(t)
	w.Mount(w.Path("small"), "-t", "tmpfs", "-o", "size=4m,nr_inodes=200", "tmpfs")
	w.Add("large", `yes | head -c 5000000 >data`)
	w.Add("many", `seq 300 | xargs touch`)
	w.Sh(`care remove --force large many`)
	w.Care("restore", "large", "--to", w.Path("small/a")).Exit(1).Says("there is no room for", "it needs 4.8 MiB")
	w.Care("restore", "many", "--to", w.Path("small/a")).Exit(1).Says("it needs room for 3")
	w.Care("restore", "large", "--dry-run").OK().Says("Would restore ~/large, on large", "about 4.8 MiB, and fits")
	w.Sh(`test ! -e ~/large; test -z "$(ls -A ~/small)"`)
}

func TestADiskWithNoInodeLeftIsTrimmed(t *testing.T) {
	w := sandbox.New(t)
	w.Mount(w.Path("small"), "-t", "tmpfs", "-o", "nr_inodes=300", "tmpfs")
	w.Sh(`git clone -q ~/origin.git ~/small/repo; cd ~/small/repo; git worktree add -q ../wt; cd ../wt; build
		seq 99 | (cd node_modules; xargs touch); cd ..; seq 300 | xargs touch 2>&- || true`)
	in := w.In("small/repo")
	in.Care("list").OK().Says("(100% of its inodes)", "critical pressure")
	in.Sh(`care trim wt; test ! -e ../wt/node_modules; rm ../1* ../?? 2>&- || true; care restore wt; test -e ../wt/node_modules/99`)
}

func TestOutputThatCannotBeWrittenFails(t *testing.T) {
	w := sandbox.New(t)
	w.Add("wt", `echo edit >>file`)
	w.Try(`care list >/dev/full`).Exit(1).Says("the output could not be written")
	w.Sh(`care remove --force wt`)
	w.Try(`care archives show --patch wt >/dev/full`).Exit(1)
}

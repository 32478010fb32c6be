package crash_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"worktree-care/test/sandbox"
)

// volume is a file system in a file of the test's own.
type volume struct {
	t          testing.TB
	image, dir string
}

func newVolume(w *sandbox.World, kind, image, dir string) volume {
	w.Need("mkfs." + kind)
	size := map[string]string{"ext4": "64M", "xfs": "300M"}[kind]
	w.In("/").Sh(`truncate -s "$1" "$2"; "mkfs.$3" -q "$2"`, size, image, kind)
	w.In("/").Mount(dir, "-o", "loop", image)
	return volume{w.T, image, dir}
}

func (v volume) run(name string, args ...string) {
	v.t.Helper()
	if out, err := exec.Command(name, args...).CombinedOutput(); err != nil {
		v.t.Fatalf("%s %s: %v: %s", name, args, err, out)
	}
}

func (v volume) plug() { v.run("mount", "-o", "loop", v.image, v.dir) }

// unplug tries for a while, since a process that another test is starting may briefly hold our descriptors.
func (v volume) unplug() {
	for deadline := time.Now().Add(10 * time.Second); unix.Unmount(v.dir, 0) != nil; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			v.t.Fatal("cannot unmount ", v.dir)
		}
	}
}

// survival is how much of what was not synced reaches a disk before its power goes.
type survival uint32

// These are the flags of the kernel's shutdown request.
const (
	everything survival = iota
	onlyItsLog          // names and sizes, and no content, as happens by itself every few seconds
	nothing
)

func (s survival) String() string { return []string{"everything", "only its log", "nothing"}[s] }

// cutPower stops all writes to the volume, until it is plugged in anew.
func (v volume) cutPower(survives survival) {
	const shutdownRequest = 0x8004587D // XFS_IOC_GOINGDOWN, which ext4 has too
	dir, err := os.Open(v.dir)
	sandbox.Must(v.t, err)
	defer dir.Close()
	var info unix.Stat_t
	sandbox.Must(v.t, unix.Fstat(int(dir.Fd()), &info))
	backing, _ := os.ReadFile(fmt.Sprintf("/sys/dev/block/%d:%d/loop/backing_file", unix.Major(info.Dev), unix.Minor(info.Dev)))
	if strings.TrimSpace(string(backing)) != v.image {
		v.t.Fatalf("%s is not on our own volume", v.dir)
	}
	sandbox.Must(v.t, unix.IoctlSetPointerInt(int(dir.Fd()), shutdownRequest, int(survives)))
}

// machine is a world on volumes. The first has the home folder. If there are more, they have the data and the state.
type machine []volume

func newMachine(t *testing.T, kind string, apart bool) (machine, *sandbox.World) {
	w := sandbox.Empty(t)
	beside := sandbox.Another(t)
	config := w.Sh(`cat ~/.gitconfig`)
	m := machine{newVolume(beside, kind, beside.Path("home.img"), filepath.Dir(w.Home))}
	w.In("/").Sh(`mkdir -p "$HOME/.local" "$TMPDIR"; echo "$1" >~/.gitconfig`, config)
	if apart {
		for _, name := range []string{"share", "state"} {
			m = append(m, newVolume(beside, kind, beside.Path(name+".img"), beside.Path(name)))
			sandbox.Must(t, os.Symlink(beside.Path(name), w.Path(".local/"+name)))
		}
		w = w.With("XDG_DATA_HOME="+beside.Path("share"), "XDG_STATE_HOME="+beside.Path("state"))
	}
	return m, w.With("XDG_CACHE_HOME=" + beside.Path("cache")).Seed()
}

func (m machine) save() {
	for _, v := range m {
		v.unplug()
		v.run("cp", "--sparse=always", v.image, v.image+".start")
		v.plug()
	}
}

func (m machine) reset() {
	for _, v := range m {
		v.unplug()
		v.run("cp", "--sparse=always", "--remove-destination", v.image+".start", v.image)
		v.plug()
	}
}

func (m machine) reboot() {
	for _, v := range m {
		v.unplug()
		v.plug()
	}
}

package selftest

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"worktree-care/internal/folder"
)

// roomNeeded is several times what the self-test takes.
const roomNeeded = 2 << 20

var (
	errNoRoom   = errors.New("it has no room for a scratch folder")
	errNotOwned = errors.New("what is made there belongs to another user")
)

// disk is a file system, with the folders on it that hold worktrees.
type disk struct {
	mount   string
	folders []string
}

func disksOf(folders []string) []disk {
	var disks []disk
	for _, dir := range folders {
		mount := mountOf(dir)
		i := slices.IndexFunc(disks, func(d disk) bool { return d.mount == mount })
		if i < 0 {
			disks = append(disks, disk{mount: mount, folders: []string{dir}})
		} else if !slices.Contains(disks[i].folders, dir) {
			disks[i].folders = append(disks[i].folders, dir)
		}
	}
	return disks
}

func mountOf(dir string) string {
	measured, _ := folder.DiskOf(dir) // withScratch says what is wrong with one that cannot be measured
	return measured.Mount
}

// place is a folder in which to make the scratch folder.
type place struct {
	dir    string
	isTemp bool
}

func tempPlace() place { return place{dir: folder.TempDir(), isTemp: true} }

// places has the temporary folder first if it is on this disk, since no editor or backup watches that.
func (d disk) places() []place {
	var places []place
	if temp := tempPlace(); mountOf(temp.dir) == d.mount {
		places = append(places, temp)
	}
	for _, dir := range d.folders {
		places = append(places, place{dir: dir})
	}
	return places
}

// withScratch calls use with an empty folder, and deletes that afterwards.
func (p place) withScratch(ctx context.Context, use func(dir string) error) error {
	measured, err := folder.DiskOf(p.dir)
	if err != nil {
		return err
	}
	if !measured.HasRoom(roomNeeded) {
		return errNoRoom
	}
	useIfOurs := func(dir string) error {
		var info syscall.Stat_t
		if syscall.Stat(dir, &info) != nil || int(info.Uid) != os.Geteuid() {
			return errNotOwned
		}
		return use(dir)
	}
	if p.isTemp {
		return folder.WithTemp(ctx, useIfOurs)
	}
	return folder.WithTempIn(ctx, p.dir, useIfOurs)
}

// isForWantOfRoom goes by the words, which are all that other processes give us.
func isForWantOfRoom(err error) bool {
	message := strings.ToLower(err.Error())
	return strings.Contains(message, syscall.ENOSPC.Error()) || strings.Contains(message, syscall.EDQUOT.Error())
}

// withoutPath keeps the names of the user's folders out of a report.
func withoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

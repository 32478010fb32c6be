package folder

import (
	"math"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Disk is a file system, measured as df does.
type Disk struct {
	Mount             string
	Total, Free       int64
	UsedPercent       float64
	FreeInodes        int64 // -1 if it does not count them
	InodesUsedPercent float64
}

// DiskOf measures the file system that holds path, or would hold it.
func DiskOf(path string) (Disk, error) {
	path, here := nearestExisting(path)
	var fs unix.Statfs_t
	if err := unix.Statfs(path, &fs); err != nil {
		return Disk{}, pathError("statfs", path, err)
	}
	// Climb to the mount point.
	for path != "/" {
		var above unix.Stat_t
		if unix.Stat(filepath.Dir(path), &above) != nil || (above.Dev != here.Dev && !isSubvolume(path, &fs)) {
			break
		}
		path = filepath.Dir(path)
		here = above
	}
	disk := Disk{
		Mount:      path,
		Total:      int64(fs.Blocks) * blockSize(&fs),
		Free:       int64(fs.Bavail) * blockSize(&fs),
		FreeInodes: -1,
	}
	// Blocks reserved for root count as neither used nor free. The percentage is rounded up.
	if used := fs.Blocks - fs.Bfree; used+fs.Bavail > 0 {
		disk.UsedPercent = float64((100*used + used + fs.Bavail - 1) / (used + fs.Bavail))
	}
	if fs.Files > 0 {
		disk.FreeInodes = int64(fs.Ffree)
		disk.InodesUsedPercent = math.Ceil(100 * (float64(fs.Files) - float64(fs.Ffree)) / float64(fs.Files))
	}
	return disk, nil
}

// nearestExisting returns path or, if that is not there, the first folder above it that is.
func nearestExisting(path string) (string, unix.Stat_t) {
	var info unix.Stat_t
	for unix.Stat(path, &info) != nil && path != filepath.Dir(path) {
		path = filepath.Dir(path)
	}
	return path, info
}

// OnOneDevice reports whether a rename is likely to lead from one path to the other. Neither need be there yet.
func OnOneDevice(a, b string) bool {
	_, infoOfA := nearestExisting(a)
	_, infoOfB := nearestExisting(b)
	return infoOfA.Dev == infoOfB.Dev
}

// What is left free, for the few files that come with any work.
const (
	spareBytes  = 1 << 20
	spareInodes = 64
)

// Fits reports whether the disk can take that much.
func (d Disk) Fits(size Size) bool {
	return d.Free > size.Bytes+spareBytes && (d.FreeInodes < 0 || d.FreeInodes > size.Entries+spareInodes)
}

// HasRoom is Fits for a few files.
func (d Disk) HasRoom(bytes int64) bool { return d.Fits(Size{Bytes: bytes}) }

package folder

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"worktree-care/internal/pathname"
)

// PinnedAdvice ends the advice about an entry that cannot be deleted.
const PinnedAdvice = ""

// otherDeviceIsMount is false, since statx or the mount table names every mount.
const otherDeviceIsMount = false

// stat fills in n and returns its device.
func stat(parent int, name string, n *Node) (uint64, error) {
	var st unix.Statx_t
	err := unix.Statx(parent, name, unix.AT_SYMLINK_NOFOLLOW|unix.AT_NO_AUTOMOUNT, unix.STATX_BASIC_STATS, &st)
	if errors.Is(err, unix.ENOSYS) || errors.Is(err, unix.EPERM) { // an old kernel, or an old sandbox
		old, err := fstatat(parent, name, n)
		if err != nil {
			return 0, err
		}
		return old.Dev, nil
	}
	device := unix.Mkdev(st.Dev_major, st.Dev_minor)
	*n = Node{
		Size:     int64(st.Size),
		Disk:     int64(st.Blocks) * 512,
		Inode:    inodeID(device, st.Ino),
		Changed:  st.Ctime.Sec*1e9 + int64(st.Ctime.Nsec),
		Modified: unix.Timespec{Sec: st.Mtime.Sec, Nsec: int64(st.Mtime.Nsec)},
		Links:    st.Nlink,
		UID:      st.Uid,
		GID:      st.Gid,
		Mode:     st.Mode,
		Mount:    st.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0,
		Pinned:   st.Attributes&(unix.STATX_ATTR_IMMUTABLE|unix.STATX_ATTR_APPEND) != 0,
	}
	return device, err
}

var direntBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// namesIn lists an open folder. An os.File would cost a tenth of the whole walk.
func namesIn(fd int) (names []string, err error) {
	buf, _ := direntBuffers.Get().(*[32 << 10]byte)
	defer direntBuffers.Put(buf)
	for {
		n, err := unix.Getdents(fd, buf[:])
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil || n == 0 {
			return names, err
		}
		names = appendNames(names, string(buf[:n]))
	}
}

// appendNames reads records of struct linux_dirent64. Unlike unix.ParseDirent, it keeps those
// with an inode of 0, which some FUSE file systems give to real files.
func appendNames(names []string, records string) []string {
	const lengthAt = unsafe.Offsetof(unix.Dirent{}.Reclen)
	const nameAt = unsafe.Offsetof(unix.Dirent{}.Name)
	names = slices.Grow(names, len(records)/32)
	for records != "" {
		length := binary.NativeEndian.Uint16([]byte(records[lengthAt : lengthAt+2]))
		if name, _, _ := strings.Cut(records[nameAt:length], "\x00"); name != "." && name != ".." {
			names = append(names, name)
		}
		records = records[length:]
	}
	return names
}

// statxMarksMounts is true from Linux 5.8 on, and makes the mount table needless for a walk.
var statxMarksMounts = sync.OnceValue(func() bool {
	var st unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, "/", 0, unix.STATX_TYPE, &st)
	return err == nil && st.Attributes_mask&unix.STATX_ATTR_MOUNT_ROOT != 0
})

// mountsUnder returns the mount points at or beneath dir that stat would not mark.
func mountsUnder(dir string) (map[string]bool, error) {
	if statxMarksMounts() {
		return nil, nil
	}
	table, err := procfs.GetMounts()
	mounts := map[string]bool{}
	for _, mount := range table {
		if point := pathname.FromMountTable(mount.MountPoint); pathname.Within(point, dir) {
			mounts[point] = true
		}
	}
	return mounts, err
}

func renameNoReplace(from, to string) error {
	return unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, unix.RENAME_NOREPLACE)
}

func blockSize(fs *unix.Statfs_t) int64 { return fs.Frsize }

// ownAttribute leaves out the attributes that the system puts on each new file by itself.
func ownAttribute(name string) bool {
	return strings.HasPrefix(name, "user.") || strings.HasPrefix(name, "system.posix_acl_") ||
		name == "security.capability"
}

func makeSpecial(parent int, name, _ string, mode uint32) error {
	return unix.Mknodat(parent, name, mode, 0)
}

// isSubvolume reports whether dir, which has another device than its parent, is on the same btrfs mount.
func isSubvolume(dir string, disk *unix.Statfs_t) bool {
	var n Node
	_, err := stat(unix.AT_FDCWD, dir, &n)
	return err == nil && disk.Type == unix.BTRFS_SUPER_MAGIC && statxMarksMounts() && !n.Mount
}

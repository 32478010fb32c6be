package folder

import (
	"os"

	"golang.org/x/sys/unix"
)

// PinnedAdvice ends the advice about an entry that cannot be deleted.
const PinnedAdvice = "; if it is locked or only in the cloud, unlock or download it in Finder"

// otherDeviceIsMount is true, since nothing else marks a mount here.
const otherDeviceIsMount = true

func isSubvolume(string, *unix.Statfs_t) bool { return false }

// stat fills in n and returns its device.
func stat(parent int, name string, n *Node) (uint64, error) {
	st, err := fstatat(parent, name, n)
	if err != nil {
		return 0, err
	}
	const locked = unix.UF_IMMUTABLE | unix.UF_APPEND | unix.SF_IMMUTABLE | unix.SF_APPEND | unix.SF_NOUNLINK
	// A dataless entry is only in the cloud. Archiving it would download it, and deleting it would free nothing.
	n.Pinned = st.Flags&(locked|unix.SF_DATALESS) != 0
	return uint64(st.Dev), nil
}

// namesIn lists an open folder.
func namesIn(fd int) ([]string, error) {
	own, err := openDir(fd, ".")
	if err != nil {
		return nil, err
	}
	f := os.NewFile(uintptr(own), ".")
	defer f.Close()
	return f.Readdirnames(0)
}

// mountsUnder returns dir if it is itself a mount point. Beneath it, every mount has a device of its own.
func mountsUnder(dir string) (map[string]bool, error) {
	var fs unix.Statfs_t
	if unix.Statfs(dir, &fs) == nil && unix.ByteSliceToString(fs.Mntonname[:]) == dir {
		return map[string]bool{dir: true}, nil
	}
	return nil, nil
}

func renameNoReplace(from, to string) error { return unix.RenamexNp(from, to, unix.RENAME_EXCL) }

func blockSize(fs *unix.Statfs_t) int64 { return int64(fs.Bsize) }

// ownAttribute leaves out the attribute that the system puts on each new file by itself.
func ownAttribute(name string) bool { return name != "com.apple.provenance" }

// makeSpecial cannot make a socket here. One that nobody listens on holds nothing.
func makeSpecial(_ int, _, path string, mode uint32) error {
	if mode&unix.S_IFMT == unix.S_IFSOCK {
		return unix.ENOTSUP
	}
	return unix.Mkfifo(path, 0o600)
}

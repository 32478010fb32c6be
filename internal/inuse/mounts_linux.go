package inuse

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"worktree-care/internal/pathname"

	"github.com/prometheus/procfs"
)

// One folder can have several paths: through a bind mount, or inside a container. To compare them, a path
// is turned into a file system and a place within it, and that into each path that leads there for us.

// mount makes a folder of a file system appear at a path.
type mount struct {
	device string // names the file system
	root   string // the folder, as a path within the file system
	point  string // where it appears
}

// mountTable is the mounts of one namespace, in the order in which they were made.
type mountTable []mount

func mountTableOf(infos []*procfs.MountInfo) mountTable {
	table := make(mountTable, len(infos))
	for i, info := range infos {
		table[i] = mount{
			device: info.MajorMinorVer,
			root:   pathname.FromMountTable(info.Root),
			point:  pathname.FromMountTable(info.MountPoint),
		}
	}
	return table
}

// locate returns the file system that a path is on, and its path there.
func (t mountTable) locate(path string) (device, inside string) {
	var nearest mount // of several at one point, the last one hides the others
	for _, m := range t {
		if pathname.Within(path, m.point) && len(m.point) >= len(nearest.point) {
			nearest = m
		}
	}
	return nearest.device, filepath.Join(nearest.root, strings.TrimPrefix(path, nearest.point))
}

// pathsOf undoes locate. A folder has as many paths as there are mounts above it.
func (t mountTable) pathsOf(device, inside string) []string {
	var paths []string
	for _, m := range t {
		if m.device == device && pathname.Within(inside, m.root) {
			paths = append(paths, filepath.Join(m.point, strings.TrimPrefix(inside, m.root)))
		}
	}
	return paths
}

// hasMountOf reports whether the table mounts the same folder, at any point.
func (t mountTable) hasMountOf(other mount) bool {
	return slices.ContainsFunc(t, func(m mount) bool { return m.device == other.device && m.root == other.root })
}

// namespaces translates the paths of other processes, which may be in containers, into ours.
type namespaces struct {
	ours   mountTable
	tables map[string]mountTable // by the namespace's name
}

func readNamespaces() namespaces {
	infos, _ := procfs.GetMounts() // with no table, each path is taken as it is spelt
	ourName, _ := os.Readlink("/proc/self/ns/mnt")
	ours := mountTableOf(infos)
	return namespaces{ours: ours, tables: map[string]mountTable{ourName: ours}}
}

// tableOf returns the mounts that a process sees, and whether it is the first to be seen with them.
func (n namespaces) tableOf(p procfs.Proc) (table mountTable, first bool) {
	name, err := os.Readlink(procPath(p.PID, "ns/mnt"))
	// Another user's namespace has no readable name, but its mounts can still be read.
	nameless := errors.Is(err, fs.ErrPermission)
	if known, ok := n.tables[name]; ok && !nameless {
		return known, false
	}
	infos, _ := p.MountInfo() // it may have ended
	table = mountTableOf(infos)
	if !nameless {
		n.tables[name] = table
	}
	return table, true
}

// aliases returns our other paths for a path in the namespace with the given mounts.
func (n namespaces) aliases(theirs mountTable, path string) []string {
	device, inside := theirs.locate(path)
	paths := n.ours.pathsOf(device, inside)
	return slices.DeleteFunc(paths, func(alias string) bool { return alias == path })
}

// mountedBy returns our paths for the folders that a container has mounted and we have not.
func (n namespaces) mountedBy(theirs mountTable) []string {
	var paths []string
	for _, m := range theirs {
		if !n.ours.hasMountOf(m) {
			paths = append(paths, n.ours.pathsOf(m.device, m.root)...)
		}
	}
	return paths
}

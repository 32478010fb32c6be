package inuse

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"worktree-care/internal/pathname"

	"github.com/prometheus/procfs"
)

// mount shows the folder root of a file system at point.
type mount struct {
	device, root, point string
}

// mountTable is the mounts of one namespace, in the order in which they were made.
type mountTable []mount

func mountTableOf(infos []*procfs.MountInfo) mountTable {
	table := make(mountTable, len(infos))
	for i, info := range infos {
		table[i] = mount{device: info.MajorMinorVer, root: pathname.FromMountTable(info.Root), point: pathname.FromMountTable(info.MountPoint)}
	}
	return table
}

// locate returns the file system that a path is on, and its path there.
func (t mountTable) locate(path string) (device, inside string) {
	var nearest mount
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

// namespaces translates the paths of other processes, which may be in containers, into ours.
type namespaces struct {
	ours   mountTable
	tables map[string]mountTable // by the namespace's name
}

func readNamespaces() namespaces {
	infos, _ := procfs.GetMounts() // with no table, each path is taken as it is spelt
	own, _ := os.Readlink("/proc/self/ns/mnt")
	ours := mountTableOf(infos)
	return namespaces{ours: ours, tables: map[string]mountTable{own: ours}}
}

// tableOf returns the mounts that a process sees, and whether it is the first to be seen with them.
func (n namespaces) tableOf(p procfs.Proc) (table mountTable, first bool) {
	name, err := os.Readlink("/proc/" + strconv.Itoa(p.PID) + "/ns/mnt")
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
	paths := n.ours.pathsOf(theirs.locate(path))
	return slices.DeleteFunc(paths, func(alias string) bool { return alias == path })
}

// mountedBy returns our paths for the folders that a container has mounted.
func (n namespaces) mountedBy(theirs mountTable) []string {
	var paths []string
	for _, m := range theirs {
		inherited := slices.ContainsFunc(n.ours, func(own mount) bool { return own.device == m.device && own.root == m.root })
		if !inherited {
			paths = append(paths, n.ours.pathsOf(m.device, m.root)...)
		}
	}
	return paths
}

package inuse

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"

	"worktree-care/internal/text"
)

// openPaths reads /proc. What it does not show of other users' processes cannot be known.
func openPaths(ctx context.Context, timeout time.Duration) ([]Use, error) {
	if _, err := os.Stat("/proc/self/fd"); err != nil {
		return lsofPaths(ctx, timeout)
	}
	root, err := procfs.NewDefaultFS()
	if err != nil {
		return nil, err
	}
	all, err := root.AllProcs()
	if err != nil {
		return nil, err
	}
	sockets, binds := boundSockets(), newBindFinder()
	var uses []Use
	for _, p := range all {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		stat, err := p.Stat()
		if err != nil || stat.Flags&kernelThread != 0 {
			continue
		}
		for _, path := range append(heldBy(p), binds.sources(p)...) {
			if path = cmp.Or(sockets[path], path); strings.HasPrefix(path, "/") {
				uses = append(uses, Use{Path: path, PID: p.PID, PPID: stat.PPID, Name: stat.Comm})
			}
		}
	}
	return uses, nil
}

const kernelThread = 0x00200000 // PF_KTHREAD

// heldBy lists a process's folder, root, open files and mapped files, its program among them.
func heldBy(p procfs.Proc) []string {
	paths, _ := p.FileDescriptorTargets()
	cwd, _ := p.Cwd()
	root, _ := p.RootDir()
	paths = append(paths, cwd, root)
	// Not ProcMaps, which folds runs of spaces in a path.
	maps, _ := os.ReadFile("/proc/" + strconv.Itoa(p.PID) + "/maps")
	for line := range strings.Lines(string(maps)) {
		if i := strings.IndexByte(line, '/'); i >= 0 {
			paths = append(paths, strings.ReplaceAll(strings.TrimSuffix(line[i:], "\n"), `\012`, "\n"))
		}
	}
	return slices.Compact(paths)
}

// boundSockets maps the way /proc shows an open socket to the path that it is bound to.
func boundSockets() map[string]string {
	// Not NetUNIX, which loses a path that holds a space. A row is six fields, INODE and PATH.
	row := regexp.MustCompile(`(?m)^(?:\S+ +){6}(\d+) (/.*)$`)
	table, _ := os.ReadFile("/proc/net/unix")
	bound := map[string]string{}
	for line := range strings.Lines(string(table)) {
		if !strings.Contains(line, " /") {
			continue
		}
		if m := row.FindStringSubmatch(line); m != nil {
			bound["socket:["+m[1]+"]"] = text.RealPath(m[2])
		}
	}
	return bound
}

// bindFinder finds the folders that containers have mounted, whose own paths for them mean nothing here.
type bindFinder struct {
	ours []*procfs.MountInfo
	seen map[string]bool
}

func newBindFinder() bindFinder {
	ours, _ := procfs.GetMounts()
	own, _ := os.Readlink("/proc/self/ns/mnt")
	return bindFinder{ours: ours, seen: map[string]bool{own: true}}
}

func (b bindFinder) sources(p procfs.Proc) (paths []string) {
	// Another user's namespace has no readable name, but its mounts can still be read.
	if namespace, err := os.Readlink("/proc/" + strconv.Itoa(p.PID) + "/ns/mnt"); !errors.Is(err, fs.ErrPermission) {
		if b.seen[namespace] {
			return nil
		}
		b.seen[namespace] = true
	}
	theirs, _ := p.MountInfo()
	for _, mount := range theirs {
		// A mount that we have too was only inherited.
		if slices.ContainsFunc(b.ours, func(own *procfs.MountInfo) bool {
			return own.MajorMinorVer == mount.MajorMinorVer && own.Root == mount.Root
		}) {
			continue
		}
		for _, own := range b.ours {
			if own.MajorMinorVer == mount.MajorMinorVer && text.Within(mount.Root, own.Root) {
				paths = append(paths, text.MountPath(filepath.Join(own.MountPoint, strings.TrimPrefix(mount.Root, own.Root))))
			}
		}
	}
	return paths
}

// startOf returns what tells a running process from a later one with the same pid.
func startOf(pid int) (start string, running bool) {
	p, err := procfs.NewProc(pid)
	if err != nil {
		return "", false
	}
	stat, err := p.Stat()
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(string(boot)) + "/" + strconv.FormatUint(stat.Starttime, 10), err == nil && stat.State != "Z"
}

package inuse

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"worktree-care/internal/pathname"

	"github.com/prometheus/procfs"
)

const kernelThread = 0x00200000 // PF_KTHREAD

// listProcesses reads /proc. What it does not show of other users' processes cannot be known.
func listProcesses(ctx context.Context, timeout time.Duration) ([]process, error) {
	if _, err := os.Stat("/proc/self/fd"); err != nil {
		return lsofProcesses(ctx, timeout)
	}
	all, err := procfs.AllProcs()
	if err != nil {
		return nil, err
	}
	sockets := boundSockets()
	spaces := readNamespaces()
	var processes []process
	for _, p := range all {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		stat, err := p.Stat()
		if err != nil || stat.Flags&kernelThread != 0 {
			continue
		}
		found := process{pid: p.PID, parent: stat.PPID, name: stat.Comm, args: argumentsOf(p.PID), pipes: pipesOf(p.PID)}
		found.cwd, _ = p.Cwd() // another user's is hidden
		found.held = heldBy(p, found.cwd, sockets)

		mounts, first := spaces.tableOf(p)
		found.aliases = func(path string) []string { return spaces.aliases(mounts, path) }
		if first {
			found.held = append(found.held, spaces.mountedBy(mounts)...)
		}
		processes = append(processes, found)
	}
	return processes, nil
}

// heldBy lists a process's folder, root, open files, bound sockets and mapped files, its program among them.
func heldBy(p procfs.Proc, cwd string, sockets map[string]string) []string {
	paths, _ := p.FileDescriptorTargets()
	for i, path := range paths {
		if bound, ok := sockets[path]; ok {
			paths[i] = bound
		}
	}
	root, _ := p.RootDir()
	paths = append(paths, cwd, root)
	// Not ProcMaps, which folds runs of spaces in a path.
	maps, _ := os.ReadFile("/proc/" + strconv.Itoa(p.PID) + "/maps")
	for line := range strings.Lines(string(maps)) {
		if i := strings.IndexByte(line, '/'); i >= 0 {
			paths = append(paths, strings.ReplaceAll(strings.TrimSuffix(line[i:], "\n"), `\012`, "\n"))
		}
	}
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return !strings.HasPrefix(path, "/") })
}

func argumentsOf(pid int) []string {
	p, err := procfs.NewProc(pid)
	if err != nil {
		return nil
	}
	args, _ := p.CmdLine() // it may have ended
	return args
}

func pipesOf(pid int) []string {
	var pipes []string
	for _, stream := range []string{"0", "1", "2"} {
		target, _ := os.Readlink("/proc/" + strconv.Itoa(pid) + "/fd/" + stream)
		if strings.HasPrefix(target, "pipe:") {
			pipes = append(pipes, target)
		}
	}
	return pipes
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
			bound["socket:["+m[1]+"]"] = pathname.Real(m[2])
		}
	}
	return bound
}

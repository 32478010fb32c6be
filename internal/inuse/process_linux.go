package inuse

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"worktree-care/internal/pathname"

	"github.com/prometheus/procfs"
)

const kernelThreadFlag = 0x00200000 // PF_KTHREAD

func procPath(pid int, name string) string {
	return "/proc/" + strconv.Itoa(pid) + "/" + name
}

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
		if err != nil || stat.Flags&kernelThreadFlag != 0 {
			continue
		}
		found := process{
			pid:    p.PID,
			parent: stat.PPID,
			name:   stat.Comm,
			args:   argumentsOf(p.PID),
			pipes:  pipesOf(p.PID),
		}
		if found.name == "MainThread" && len(found.args) > 0 { // Node.js names its thread so, from version 24 on
			found.name = filepath.Base(found.args[0])
		}
		found.cwd, _ = p.Cwd() // another user's is hidden
		found.held = heldBy(p, found.cwd, sockets)

		mounts, first := spaces.tableOf(p)
		found.aliases = func(path string) []string { return spaces.aliases(mounts, path) }
		if first { // one process is enough to stand for its container
			found.held = append(found.held, spaces.mountedBy(mounts)...)
		}
		processes = append(processes, found)
	}
	return processes, nil
}

// heldBy lists a process's folder, root, open files, bound sockets and mapped files, its program among them.
func heldBy(p procfs.Proc, cwd string, sockets map[string]string) []string {
	paths, _ := p.FileDescriptorTargets() // another user's are hidden, like the rest
	for i, path := range paths {
		if bound, ok := sockets[path]; ok {
			paths[i] = bound
		}
	}
	root, _ := p.RootDir()
	paths = append(paths, cwd, root)
	paths = append(paths, mappedFiles(p.PID)...)
	paths = slices.Compact(paths)
	return slices.DeleteFunc(paths, func(path string) bool { return !strings.HasPrefix(path, "/") })
}

// mappedFiles does not use procfs's ProcMaps, which folds runs of spaces in a path.
func mappedFiles(pid int) []string {
	var paths []string
	table, _ := os.ReadFile(procPath(pid, "maps"))
	for line := range strings.Lines(string(table)) {
		start := strings.IndexByte(line, '/')
		if start < 0 {
			continue
		}
		escaped := strings.TrimSuffix(line[start:], "\n")
		paths = append(paths, strings.ReplaceAll(escaped, `\012`, "\n"))
	}
	return paths
}

func argumentsOf(pid int) []string {
	p, err := procfs.NewProc(pid)
	if err != nil {
		return nil
	}
	args, _ := p.CmdLine() // it may have ended
	return args
}

// pipesOf returns the pipes among a process's standard streams, each as "pipe:[INODE]".
func pipesOf(pid int) []string {
	var pipes []string
	for _, stream := range []string{"0", "1", "2"} {
		target, _ := os.Readlink(procPath(pid, "fd/"+stream))
		if strings.HasPrefix(target, "pipe:") {
			pipes = append(pipes, target)
		}
	}
	return pipes
}

// boundSockets maps "socket:[INODE]", which is how /proc shows an open socket, to the path that it is bound to.
func boundSockets() map[string]string {
	// procfs's NetUNIX loses a path that holds a space. A row is six fields, INODE and PATH.
	row := regexp.MustCompile(`(?m)^(?:\S+ +){6}(\d+) (/.*)$`)
	table, _ := os.ReadFile("/proc/net/unix")
	bound := map[string]string{}
	for line := range strings.Lines(string(table)) {
		if !strings.Contains(line, " /") { // most have no path, and this is cheaper than the pattern
			continue
		}
		if match := row.FindStringSubmatch(line); match != nil {
			inode := match[1]
			bound["socket:["+inode+"]"] = pathname.Real(match[2])
		}
	}
	return bound
}

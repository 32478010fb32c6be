// Package auto tests what runs by itself: hooks, shims, passes and restore on reopen.
package auto

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"worktree-care/test/sandbox"
)

func TestMain(m *testing.M) { sandbox.Main(m) }

const stateDir = `"$XDG_STATE_HOME/git-worktree-care"`

// idle makes a repository in which everything may go at once, and waits for any pass when the test ends.
func idle(t *testing.T) *sandbox.World {
	w := sandbox.New(t).NoWaits()
	t.Cleanup(func() { quiet(w) })
	return w
}

// quiet waits until no pass is starting or running.
func quiet(w *sandbox.World) {
	w.T.Helper()
	for deadline := time.Now().Add(time.Minute); passRunning(w); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.T.Fatal("a pass never ended")
		}
	}
}

func passRunning(w *sandbox.World) bool {
	claim, _ := os.ReadFile(w.Path(".local/state/git-worktree-care/claim"))
	if pid, _ := strconv.Atoi(strings.TrimSpace(string(claim))); pid > 0 && syscall.Kill(pid, 0) == nil {
		return true
	}
	if runtime.GOOS != "linux" {
		return w.In("/").Try(`ps axeww -o command= | grep 'clean --aut[o]' | grep -qF "HOME=$HOME"`).Code == 0
	}
	commands, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	return slices.ContainsFunc(commands, func(path string) bool {
		if command, _ := os.ReadFile(path); !bytes.Contains(command, []byte("clean\x00--auto")) {
			return false
		}
		environment, _ := os.ReadFile(filepath.Dir(path) + "/environ")
		return bytes.Contains(environment, []byte("HOME="+w.Home))
	})
}

// later moves every stamp into the past, as if that much time had gone by.
func later(w *sandbox.World, minutes int) {
	w.T.Helper()
	quiet(w)
	stamps, _ := filepath.Glob(w.Path(".local/state/git-worktree-care/passed/*"))
	for _, path := range append(stamps, w.Path(".local/state/git-worktree-care/due"), w.Path(".local/state/git-worktree-care/last")) {
		info, err := os.Stat(path)
		sandbox.Must(w.T, err)
		then := info.ModTime().Add(-time.Duration(minutes) * time.Minute)
		sandbox.Must(w.T, os.Chtimes(path, then, then))
	}
}

const aDay = 24 * 60

// fileHooks skips a test of hook files where git takes hooks from config.
func fileHooks(w *sandbox.World) {
	if w.GitAtLeast(54) {
		w.T.Skip("this git has config-defined hooks")
	}
}

// userFiles is everything in the home folder but our own folders and git's data, without times.
func userFiles(w *sandbox.World) map[string]string {
	files := w.Snapshot(w.Home, ".local", ".cache", "objects", "logs", "index")
	for path, entry := range files {
		fields := strings.SplitN(entry, " ", 3)
		files[path] = fields[0] + " " + fields[2]
	}
	return files
}

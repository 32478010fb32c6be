package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"
)

// World is a throwaway home folder. Its methods that return a World give a view with one thing changed.
type World struct {
	T    testing.TB
	Home string
	Repo string // ~/repo
	Dir  string // where commands run; Repo at first
	Env  []string
	user *syscall.Credential
}

const globalConfig = `[user]
	name = Test
	email = test@example.com
[init]
	defaultBranch = main
[protocol "file"]
	allow = always
[advice]
	detachedHead = false
[maintenance]
	auto = false
[worktreeCare]
	# How full this machine's disk is must not change a verdict.
	highPressure = 100
	criticalPressure = 100
`

// Empty makes a home with a git config and no repository. A test that calls it runs in parallel.
func Empty(t testing.TB) *World {
	t.Helper()
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	return Another(t)
}

// Another is Empty for a test that has a World already, or must not run in parallel.
func Another(t testing.TB) *World {
	t.Helper()
	root, err := os.MkdirTemp("", "sandbox-")
	Must(t, err)
	root, err = filepath.EvalSymlinks(root)
	Must(t, err)
	t.Cleanup(func() {
		_ = exec.Command("chmod", "-R", "u+rwx", root).Run()
		Must(t, os.RemoveAll(root))
	})
	home := root + "/home"
	w := &World{T: t, Home: home, Repo: home + "/repo", Dir: home, Env: []string{
		"HOME=" + home, "TMPDIR=" + root + "/tmp", "PATH=" + filepath.Dir(Binary()) + ":" + os.Getenv("PATH"),
		"XDG_DATA_HOME=" + home + "/.local/share", "XDG_STATE_HOME=" + home + "/.local/state",
		"XDG_CACHE_HOME=" + home + "/.cache", "XDG_CONFIG_HOME=" + home + "/.config",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + root, "GIT_EDITOR=true", "TZ=UTC", "LANG=C.UTF-8", "SHELL=/bin/sh",
	}}
	Must(t, os.Mkdir(home, 0o755), os.Mkdir(root+"/tmp", 0o755), os.WriteFile(home+"/.gitconfig", []byte(globalConfig), 0o644))
	return w
}

// Must ends the test at the first error.
func Must(t testing.TB, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

// Path returns a path under the home folder.
func (w *World) Path(rel string) string { return filepath.Join(w.Home, rel) }

// In runs commands in another folder, absolute or under the home folder.
func (w *World) In(dir string) *World {
	view := *w
	if view.Dir = dir; !filepath.IsAbs(dir) {
		view.Dir = w.Path(dir)
	}
	return &view
}

// With adds NAME=VALUE entries to the environment.
func (w *World) With(env ...string) *World {
	view := *w
	view.Env = slices.Concat(w.Env, env)
	return &view
}

// Faulty runs the build that can be killed or paused at any step: see internal/failpoint.
func (w *World) Faulty(env ...string) *World {
	return w.With(append(env, "PATH="+filepath.Join(binaries, "faults")+":"+os.Getenv("PATH"))...)
}

// NoWaits makes everything idle at once.
func (w *World) NoWaits() *World {
	w.T.Helper()
	w.Config("keepRecent", "0", "keepPushed", "0", "keepLocal", "0", "keepBuildOutput", "0")
	return w
}

// Config sets worktreeCare.KEY to VALUE, for each pair, in the global config.
func (w *World) Config(pairs ...string) {
	w.T.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		w.Run("git", "config", "--global", "worktreeCare."+pair[0], pair[1]).OK()
	}
}

// Add makes the worktree ~/NAME on a new branch NAME, runs script there, and returns its path.
func (w *World) Add(name, script string) string {
	w.T.Helper()
	w.Run("git", "worktree", "add", "-q", "-b", name, w.Path(name)).OK()
	if script != "" {
		w.In(name).Sh(script)
	}
	return w.Path(name)
}

// Exists reports whether something is at a path, absolute or under the home folder.
func (w *World) Exists(path string) bool {
	_, err := os.Lstat(w.In(path).Dir)
	return err == nil
}

// NeedRoot skips the test for a normal user.
func (w *World) NeedRoot() {
	w.T.Helper()
	if os.Geteuid() != 0 {
		w.T.Skip("needs root")
	}
}

// NeedLinux skips the test on other systems.
func (w *World) NeedLinux() {
	w.T.Helper()
	if runtime.GOOS != "linux" {
		w.T.Skip("needs Linux")
	}
}

// Need skips the test without a program, except in CI, which must have them all.
func (w *World) Need(programs ...string) {
	w.T.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") != "" {
			w.T.Fatal(err)
		} else if err != nil {
			w.T.Skip(err)
		}
	}
}

// GitAtLeast reports whether the git on PATH is 2.minor or newer.
func (w *World) GitAtLeast(minor int) bool {
	w.T.Helper()
	var major, have int
	_, err := fmt.Sscanf(w.Run("git", "--version").OK().Stdout, "git version %d.%d", &major, &have)
	Must(w.T, err)
	return major > 2 || have >= minor
}

// NeedGit skips the test for a git older than 2.minor.
func (w *World) NeedGit(minor int) {
	w.T.Helper()
	if !w.GitAtLeast(minor) {
		w.T.Skipf("needs git 2.%d", minor)
	}
}

// Unprivileged runs commands as a normal user. Under root, it gives the world to nobody first.
func (w *World) Unprivileged() *World {
	w.T.Helper()
	view := *w
	if os.Geteuid() == 0 {
		const nobody = 65534
		w.Run("chown", "-hR", fmt.Sprint(nobody, ":", nobody), filepath.Dir(w.Home)).OK()
		view.user = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return &view
}

// Mount runs mount with the arguments and the folder dir, which it makes, until the test ends.
// It skips the test where that is not allowed.
func (w *World) Mount(dir string, args ...string) {
	w.T.Helper()
	w.NeedLinux()
	w.NeedRoot()
	Must(w.T, os.MkdirAll(dir, 0o755))
	if r := w.Run("mount", append(args, dir)...); r.Code != 0 {
		w.T.Skip("cannot mount: ", r.Stderr)
	}
	w.T.Cleanup(func() { _ = exec.Command("umount", "-l", dir).Run() })
}

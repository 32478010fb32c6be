package inuse

import (
	"context"
	"math"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"testing"
	"time"

	"worktree-care/internal/pathname"
	"worktree-care/internal/proc"
)

// sleeper starts a process that stands in dir with the files open.
func sleeper(t *testing.T, dir string, files ...*os.File) *exec.Cmd {
	t.Helper()
	cmd := exec.Command("sleep", "600")
	cmd.Dir, cmd.ExtraFiles = dir, files
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	return cmd
}

func TestOddNamesAreSeenInUse(t *testing.T) {
	names := []string{
		"plain", "two  spaces ", "new\nline", "tab\t", "bell\a", "del\x7f", `back\slash`, `not\n`, `\x41`, "^A",
		"é日本", "x (deleted)", "a\\n\n",
	}
	if runtime.GOOS == "linux" {
		names = append(names, "latin\xe9", "high\xff")
	}
	root := pathname.Real(t.TempDir())
	var files []*os.File
	for _, name := range names {
		if err := os.Mkdir(root+"/"+name, 0o755); err != nil {
			t.Fatal(err)
		}
		f, err := os.Create(root + "/" + name + "/file")
		if err != nil {
			t.Fatal(err)
		}
		defer f.Close()
		files = append(files, f)
	}
	holder := sleeper(t, "/", files...).Process.Pid
	stander := sleeper(t, root+"/new\nline").Process.Pid
	ways := map[string]func(context.Context, time.Duration) ([]process, error){
		"native": listProcesses,
		"lsof":   lsofProcesses,
	}
	for way, look := range ways {
		t.Run(way, func(t *testing.T) {
			if _, err := exec.LookPath("lsof"); err != nil && way == "lsof" && os.Getenv("CI") == "" {
				t.Skip(err)
			}
			processes, err := look(t.Context(), time.Minute)
			if err != nil {
				t.Fatal(err)
			}
			var uses []Use
			for _, p := range processes {
				uses = append(uses, p.uses(p.held, false)...)
			}
			want := []Use{{Path: root + "/new\nline", PID: stander, Name: "sleep"}}
			for _, f := range files {
				want = append(want, Use{Path: f.Name(), PID: holder, Name: "sleep"})
			}
			for _, use := range want {
				if !slices.Contains(uses, use) {
					t.Errorf("%q of %s was not seen", use.Path, use)
				}
			}
		})
	}
}

func TestLsofThatShowsNothingIsAFailure(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	for _, program := range []string{"/usr/bin/true", "/usr/bin/false"} {
		_ = os.Remove(dir + "/lsof")
		if err := os.Symlink(program, dir+"/lsof"); err != nil {
			t.Fatal(err)
		}
		if uses, err := lsofProcesses(t.Context(), time.Minute); err == nil {
			t.Errorf("with %s as lsof: got %v, want an error", program, uses)
		}
	}
}

func TestAlive(t *testing.T) {
	pid := sleeper(t, "/").Process.Pid
	alive := map[int]bool{pid: true, 1: true, 0: false, -1: false, math.MaxInt32: false, math.MaxInt: false}
	for pid, want := range alive {
		if got := proc.Alive(pid); got != want {
			t.Errorf("pid %d: got %v", pid, got)
		}
	}
	zombie := sleeper(t, "/").Process
	if err := zombie.Kill(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); proc.Alive(zombie.Pid); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("a process that was killed, and not waited for, counts as alive")
		}
	}
}

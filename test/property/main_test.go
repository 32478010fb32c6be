// Package property_test removes and restores generated worktrees, and very large ones.
package property_test

import (
	"bytes"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

func TestMain(m *testing.M) { sandbox.Main(m) }

// tryGit runs git with no shell around it, which thousands of states would pay for.
func tryGit(w *sandbox.World, stdin string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = w.Dir, w.Env, strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("git %q in %s: %w\n%s%s", args, w.Dir, err, out, &stderr)
	}
	return string(out), err
}

func git(w *sandbox.World, args ...string) string {
	w.T.Helper()
	out, err := tryGit(w, "", args...)
	sandbox.Must(w.T, err)
	return out
}

package search_test

import (
	"context"
	"os/exec"
	"testing"

	"worktree-care/internal/inventory/search"
)

func TestASearchEndsWithItsTime(t *testing.T) {
	home := t.TempDir()
	create := exec.CommandContext(t.Context(), "git", "init", "-q", home+"/code/app")
	create.Env = []string{"HOME=" + home}
	if err := create.Run(); err != nil {
		t.Fatal(err)
	}
	if found, complete := search.ByLevel(t.Context(), []string{home}); len(found) != 1 || !complete {
		t.Errorf("with time: found %v, complete %t", found, complete)
	}
	over, cancel := context.WithCancel(t.Context())
	cancel()
	if found, complete := search.ByLevel(over, []string{home}); len(found) != 0 || complete {
		t.Errorf("with no time: found %v, complete %t", found, complete)
	}
}

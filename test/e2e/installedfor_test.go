package e2e

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

func TestAStoredFolderSaysWhatItWasInstalledFor(t *testing.T) {
	w := idle(t)
	w.Add("wt", `echo '{}' >package-lock.json; build; echo '{}' >node_modules/.package-lock.json`)
	digest := fmt.Sprintf("%x", sha256.Sum256([]byte("{}\n")))
	w.Clean("--trim-only")
	manifest := w.Sh(`cat "$XDG_DATA_HOME"/git-worktree-care/archives/*/manifest.toml`)
	for _, line := range []string{`lock_file = "package-lock.json"`, `lock_sha256 = "` + digest, `recipe = "`, "recipe_folders = 1"} {
		sandbox.Equal(t, line+" is in "+manifest, strings.Contains(manifest, "\n"+line), true)
	}
}

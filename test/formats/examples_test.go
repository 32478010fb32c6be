package formats_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

func TestTheManualsExamplesRun(t *testing.T) {
	w := sandbox.New(t)
	w.Sh(`mkdir ~/code`)
	w.Add("fix-login", "commit login; build; echo secret >.env")
	w.Add("merged", "commit done; git -C ~/repo merge -q merged")
	// What each example must have done, or printed.
	checks := []string{
		`grep -q fix-login ~/printed`,
		`grep -q 'recent use' ~/printed`,
		`grep -q '1 trimmed' ~/printed; test -e ~/fix-login/node_modules/pkg/blob`,
		`test ! -e ~/merged; test ! -e ~/fix-login`,
		`grep -qx secret ~/printed; test ! -e ~/fix-login`,
		`grep -q 'On branch fix-login' ~/printed; test -e ~/fix-login/node_modules/pkg/blob`,
		`test -e .git/worktrees/fix-login/locked`,
		`grep -q '^ok .* hooks' ~/printed`,
	}
	examples := stepsIn(t, "git-worktree-care.md", "EXAMPLES")
	sandbox.Equal(t, "examples", len(examples), len(checks))
	for i, example := range examples {
		w.Sh("exec >~/printed\n" + example)
		w.Sh("cat ~/printed\n" + checks[i])
	}
}

// warnings have a code like any error, but never end a command.
var warnings = []string{
	"archived-work", "behind", "displaced", "expiring", "merged", "on-remote", "salvaged", "submodules", "unlinked",
}

func TestTheManualHasEachErrorCode(t *testing.T) {
	pages := readPage(t, "git-worktree-care-json.md") + readPage(t, "git-worktree-care-policy.md")
	call := regexp.MustCompile(`(?:fault\.|\s)(?:Failed|Usage|Refused)\("([a-z-]+)"`)
	found := 0
	sandbox.Must(t, filepath.WalkDir(sandbox.Source()+"/internal", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") {
			return err
		}
		source, err := os.ReadFile(path)
		for _, match := range call.FindAllStringSubmatch(string(source), -1) {
			found++
			code := match[1]
			named := regexp.MustCompile("(?m)^" + code + "  |^\\*\\*" + code + "\\*\\*$|`" + code + "`")
			if !named.MatchString(pages) && !slices.Contains(warnings, code) {
				t.Errorf("the manual lacks the code %s of %s", code, path)
			}
		}
		return err
	}))
	if found == 0 {
		t.Fatal("no code was found in the source")
	}
}

package auto

import (
	"path/filepath"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

// selfTestChecks is every check of a self-test that runs to its end on one disk.
const selfTestChecks = "program system disk worktree hook process trim remove restore"

// checksAt runs the self-test, and returns the checks that it reports at a level.
func checksAt(w *sandbox.World, level string, exit int) string {
	w.T.Helper()
	r := w.Care("doctor", "--self-test", "--json").Exit(exit)
	if root := filepath.Dir(w.Home); strings.Contains(r.Stdout+r.Stderr, root) {
		w.T.Fatalf("the report has a path under %s:\n%s%s", root, r.Stdout, r.Stderr)
	}
	var checks []string
	for _, finding := range sandbox.JSON[struct {
		Findings []struct{ Check, Level string }
	}](r).Findings {
		if finding.Level == level {
			checks = append(checks, finding.Check)
		}
	}
	return strings.Join(checks, " ")
}

// before runs a script in the scratch folder, just before a check.
func before(w *sandbox.World, check, script string) *sandbox.World {
	return w.Faulty("FAULT_RUN_AT=self-test "+check, `FAULT_RUN=cd "$TMPDIR"/git-worktree-care-* && `+script)
}

func nothingInTemp(w *sandbox.World) {
	w.T.Helper()
	sandbox.Equal(w.T, "temporary files", w.Sh(`ls -A "$TMPDIR"`), "")
}

func TestSelfTestPassesApartFromAllThatIsTheUsers(t *testing.T) {
	w := sandbox.New(t)
	w.Add("topic", "build")
	w.Config("preRemove", "touch "+w.Path("ran"), "archiveDir", w.Path("kept"), "keep", "*")
	w.Sh("git config --global commit.gpgSign true")
	w = w.With("GIT_CONFIG_GLOBAL="+w.Path(".gitconfig"), "GIT_DIR="+w.Path("repo/.git"), "GIT_INDEX_FILE="+w.Path("index"))
	files := w.Snapshot(w.Home)
	sandbox.Equal(t, "passed", checksAt(w, "ok", 0), selfTestChecks)
	sandbox.Equal(t, "the home folder", w.Snapshot(w.Home), files)
	nothingInTemp(w)
}

func TestEachCheckOfTheSelfTestCanFail(t *testing.T) {
	for name, c := range map[string]struct{ at, script, fails string }{
		"git cannot start a repository": {"worktree", "echo x >repo/.git", "worktree"},
		"a hook cannot touch its stamp": {"hook", "mkdir -p hook/now", "hook"},
		"a file is gone after the trim": {"trim", "rm Trees/*/notes", "trim"},
		"a removal is refused":          {"remove", `git -C repo worktree lock "$PWD"/Trees/*`, "remove"},
		"a mode differs in the end":     {"remove", "chmod 600 Trees/*/notes", "restore"},
	} {
		t.Run(name, func(t *testing.T) {
			w := sandbox.Empty(t)
			sandbox.Equal(t, "failed", checksAt(before(w, c.at, c.script), "problem", 1), c.fails)
			nothingInTemp(w)
		})
	}
}

func TestInstallTurnsNothingOnIfTheSelfTestFails(t *testing.T) {
	w := sandbox.New(t)
	files := userFiles(w)
	failing := before(w, "worktree", "echo x >repo/.git")
	failing.Care("install", "--global", "--agents=claude", "--json").Exit(3).
		StdoutSays(`"code": "self-test"`, "no worktree could be made").
		StderrSays("nothing was installed", "doctor --self-test")
	sandbox.Equal(t, "the user's files", userFiles(w), files)
	sandbox.Equal(t, "our own files", w.Sh("find ~/.local -type f 2>/dev/null || true"), "")

	// Neither of these turns a pass on, and so neither runs it.
	failing.Care("install", "--dry-run", "--json").OK().Says(`"self_test": "not-run"`)
	failing.In(w.Home).Care("install", "--skill").OK()
}

func TestAnInterruptedSelfTestLeavesNothing(t *testing.T) {
	w := sandbox.New(t)
	files := userFiles(w)
	before(w, "process", "kill -INT $PPID").Care("install").Exit(1).Says("interrupted")
	sandbox.Equal(t, "the user's files", userFiles(w), files)
	nothingInTemp(w)
}

// Package golden_test pins what every command prints.
//
// Each testdata/NAME.script runs twice, in a new world each time: as it stands, for NAME.golden, and
// with --json, for NAME.json.golden. A line of a script is one of:
//
//	run ARGS      run the program, and record its stdout, stderr and exit code; ARGS are shell words
//	text ARGS     the same, but not with --json
//	sh SCRIPT     prepare something; it must succeed
//	spawn SCRIPT  start a process that lasts until the end
//	cd DIR        go to a folder under the home folder
//	env NAME=VAL  set a variable from here on
//
// After a deliberate change, run `test/run ./test/golden -update` and read the diff. What install
// does depends on git's version, so do that with a git before 2.54 and with a later one.
package golden_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestMain(m *testing.M) { sandbox.Main(m) }

// helpers is what scripts can call, beside the sandbox's own functions.
const helpers = `
# add NAME: make the worktree ~/NAME, and go there.
add() { git -C ~/repo worktree add -q -b "$1" ~/"$1"; cd ~/"$1"; }
# fill FILE MIB: give a worktree a size that no file system blurs, and so a fixed place in a list.
fill() { mkdir -p "$(dirname "$1")"; head -c $(($2 * 1048576)) /dev/zero >"$1"; }
# set_all VALUE KEY...: set some keys of ours.
set_all() { value=$1; shift; for key; do git config --global "worktreeCare.$key" "$value"; done; }
# field NAME ARGS...: print the first text of that name in a command's JSON.
field() { name=$1; shift; care --json "$@" | sed -n "s/^ *\"$name\": \"\(.*\)\",*\$/\1/p" | head -n 1; }
# managed NAME, archive_file NAME: print the path of a managed worktree, or of a file in the one archive.
managed() { echo ~/.local/share/git-worktree-care/worktrees/*/"$1"; }
archive_file() { echo ~/.local/share/git-worktree-care/archives/*/"$1"; }
# approval WORKTREE: print the flags that approve its plan.
approval() {
	echo --approve --plan-sha256 "$(field plan_sha256 compare "$1")" --target-revision "$(git rev-parse main)"
}
`

// environment gives commits the same ids on any day, and lines so wide that no size or path moves a break.
var environment = []string{
	"GIT_AUTHOR_DATE=2020-01-01T00:00:00Z",
	"GIT_COMMITTER_DATE=2020-01-01T00:00:00Z",
	"COLUMNS=1000",
}

func TestTranscripts(t *testing.T) {
	scripts, err := filepath.Glob("testdata/*.script")
	sandbox.Must(t, err)
	if len(scripts) == 0 {
		t.Fatal("there are no scripts")
	}
	for _, script := range scripts {
		name := strings.TrimSuffix(filepath.Base(script), ".script")
		t.Run(name, func(t *testing.T) { checkTranscript(t, name, false) })
		t.Run(name+".json", func(t *testing.T) { checkTranscript(t, name, true) })
	}
}

func checkTranscript(t *testing.T, name string, asJSON bool) {
	script, err := os.ReadFile("testdata/" + name + ".script")
	sandbox.Must(t, err)
	w := sandbox.Empty(t).With(environment...).Seed()
	if name == "install" && w.GitAtLeast(54) {
		system := w.With("PATH=/usr/bin")
		if !w.Exists("/usr/bin/git") || system.GitAtLeast(54) {
			t.Skip("the transcript is that of a new git beside an older /usr/bin/git")
		}
		name += "-config-hooks"
	}
	if asJSON {
		name += ".json"
	}
	file := "testdata/" + name + ".golden"

	got := play(w, string(script), asJSON)
	if *update {
		sandbox.Must(t, os.WriteFile(file, []byte(got), 0o644))
		return
	}
	want, err := os.ReadFile(file)
	sandbox.Must(t, err)
	sandbox.Equal(t, file, got, string(want))
}

// play runs a script, and returns its transcript.
func play(w *sandbox.World, script string, asJSON bool) string {
	var transcript strings.Builder
	masks := newMasks(w)
	for line := range strings.Lines(script) {
		verb, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch verb {
		case "", "#":
		case "sh":
			w.Sh(helpers + rest)
		case "spawn":
			w.Background(rest)
		case "cd":
			w = w.In(rest)
		case "env":
			w = w.With(rest)
		case "run", "text":
			if asJSON && verb == "text" {
				continue
			}
			if asJSON {
				rest = "--json " + rest
			}
			// The arguments go by the environment, so that no process has a worktree in its command line.
			result := w.With("ARGS=" + rest).Try(helpers + `eval "exec git-worktree-care $ARGS"`)
			fmt.Fprintf(&transcript, "%s\n", strings.TrimSpace("$ "+rest))
			writeStream(&transcript, "stdout", masks.apply(result.Stdout))
			writeStream(&transcript, "stderr", masks.apply(result.Stderr))
			fmt.Fprintf(&transcript, "--- exit %d\n\n", result.Code)
		default:
			w.T.Fatalf("a script cannot have the line %q", line)
		}
	}
	return transcript.String()
}

func writeStream(transcript *strings.Builder, name, output string) {
	if output == "" {
		return
	}
	if !strings.HasSuffix(output, "\n") {
		output += "\n--- no newline at the end\n"
	}
	fmt.Fprintf(transcript, "--- %s\n%s", name, output)
}

// Package e2e runs the program as its users do, on real repositories.
package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"worktree-care/test/sandbox"
)

func TestMain(m *testing.M) { sandbox.Main(m) }

const day = 24 * time.Hour

// idle makes a world in which every wait is over.
func idle(t *testing.T) *sandbox.World {
	t.Helper()
	w := sandbox.New(t)
	appendFile(w, ".gitconfig", "[worktreeCare]\nkeepRecent = 0\nkeepPushed = 0\nkeepLocal = 0\nkeepBuildOutput = 0\n")
	return w
}

// appendFile adds to a file under the home folder, and makes it and its folders if need be.
func appendFile(w *sandbox.World, rel, content string) {
	w.T.Helper()
	sandbox.Must(w.T, os.MkdirAll(filepath.Dir(w.Path(rel)), 0o755))
	f, err := os.OpenFile(w.Path(rel), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	sandbox.Must(w.T, err)
	_, err = f.WriteString(content)
	sandbox.Must(w.T, err, f.Close())
}

// age makes it look as if a worktree was last used that long ago.
func age(w *sandbox.World, name string, by time.Duration) {
	w.T.Helper()
	then, admin := time.Now().Add(-by), w.Repo+"/.git/worktrees/"+name
	log, err := os.ReadFile(admin + "/logs/HEAD")
	sandbox.Must(w.T, err)
	log = regexp.MustCompile(`> \d+ `).ReplaceAll(log, fmt.Appendf(nil, "> %d ", then.Unix()))
	sandbox.Must(w.T, os.WriteFile(admin+"/logs/HEAD", log, 0o644))
	stamp := unix.NsecToTimeval(then.UnixNano())
	for _, dir := range []string{w.Path(name), admin} {
		sandbox.Must(w.T, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			return unix.Lutimes(path, []unix.Timeval{stamp, stamp})
		}))
	}
}

// verdicts gives "ACTION REASON" by folder name.
type verdicts = map[string]string

// listed requires the verdicts of `list`.
func listed(w *sandbox.World, want verdicts, args ...string) {
	w.T.Helper()
	got := verdicts{}
	for _, wt := range w.List(args...) {
		got[filepath.Base(wt.Path)] = wt.Action + " " + wt.Reason
	}
	sandbox.Equal(w.T, "list "+strings.Join(args, " "), got, want)
}

// cleaned requires the results of `clean`, and that exactly those called removed are gone.
func cleaned(w *sandbox.World, want verdicts, args ...string) {
	w.T.Helper()
	got := verdicts{}
	results := w.Clean(args...)
	for _, r := range results {
		got[filepath.Base(r.Path)] = r.Action + " " + r.Reason
	}
	sandbox.Equal(w.T, fmt.Sprint("clean ", args, results), got, want)
	for _, r := range results {
		sandbox.Equal(w.T, "the folder "+r.Path+" is there", w.Exists(r.Path), r.Action != "remove" && r.Reason != "missing")
	}
}

// fails requires an exit code and the code in the JSON of a failure, which must have a hint.
func fails(w *sandbox.World, exit int, code string, args ...string) sandbox.Result {
	w.T.Helper()
	r := w.Care(append([]string{"--json"}, args...)...).Exit(exit)
	failure := sandbox.JSON[sandbox.Failure](r).Error
	sandbox.Equal(w.T, "the code of "+failure.Message, failure.Code, code)
	if failure.Message == "" || failure.Hint == "" {
		w.T.Fatalf("%v does not say what happened and what to do: %s", args, r.Stdout)
	}
	return r
}

// protected requires that neither a pass nor `remove --force` changes anything in the worktree.
func protected(w *sandbox.World, name, reason string) {
	w.T.Helper()
	before := w.Snapshot(w.Path(name))
	cleaned(w, verdicts{name: "keep " + reason}, name)
	fails(w, 3, reason, "remove", "--force", name)
	sandbox.Equal(w.T, "files of "+name, w.Snapshot(w.Path(name)), before)
}

// picture is all that a restore must bring back.
type picture struct {
	Files map[string]string
	Git   string
}

// pictureOf leaves out the links to the admin folder, which a restore writes anew.
func pictureOf(w *sandbox.World, name string, skip ...string) picture {
	w.T.Helper()
	return picture{w.Snapshot(w.Path(name), append(skip, ".git")...), w.GitView(name)}
}

// collect makes git forget everything that no ref holds.
const collect = "git reflog expire --expire=now --expire-unreachable=now --all; git gc -q --prune=now"

// roundTrip removes a worktree, runs a script in the main checkout, restores it, and requires that
// it is as it was. If objects were pruned meanwhile, the repository must still be sound.
func roundTrip(w *sandbox.World, name, meanwhile string, skip ...string) {
	w.T.Helper()
	before := pictureOf(w, name, skip...)
	w.Care("remove", "--force", name).OK()
	w.Sh(`test ! -e "$1"; `+meanwhile, w.Path(name))
	w.Care("restore", w.Path(name)).OK()
	sandbox.Equal(w.T, name+" after the restore", pictureOf(w, name, skip...), before)
	if strings.Contains(meanwhile, collect) {
		w.Sh("git fsck --no-dangling; git gc -q")
	}
}

// nothingArchived requires that no archive, whole or half, and none of its refs and pieces exist.
func nothingArchived(w *sandbox.World) {
	w.T.Helper()
	left := w.Sh(`git for-each-ref 'refs/worktree-care-*'
		find "$XDG_DATA_HOME/git-worktree-care/archives" -mindepth 1 ! -name store 2>/dev/null || true`)
	sandbox.Equal(w.T, "what is left of archives", left, "")
}

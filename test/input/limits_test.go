package input_test

import (
	"path/filepath"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

// bounded runs the program with 10 seconds of processor time and 1 GiB of data, which no load on the machine changes.
func bounded(w *sandbox.World, args ...string) sandbox.Result {
	return w.Try(`ulimit -t 10; ulimit -d 1048576; exec git-worktree-care "$@"`, args...)
}

func TestManifestsPastTheLimitsAreRefused(t *testing.T) {
	w := sandbox.New(t)
	w.Care("remove", w.Add("topic", "")).OK()
	a := w.Archives()[0]
	refused := func(phrase string) {
		t.Helper()
		bounded(w, "restore", a.ID).Exit(1).Says("manifest.toml", phrase)
		sandbox.Equal(t, "the other part is there", w.Exists(a.Dir+"/pieces"), true)
	}
	for _, body := range []string{
		"a = " + strings.Repeat("[", 4<<20),
		"a = " + strings.Repeat("{a = ", 1<<20),
		strings.Repeat("a.", 1<<20) + "a = 1",
		"[" + strings.Repeat("a.", 1<<20) + "a]",
	} {
		writeManifest(w, a.Dir, "version = 1\n"+body+"\n")
		refused("damaged")
	}
	w.In(a.Dir).Sh(`resize $((1 << 40)) manifest.toml`)
	refused("limit of 8")
	w.In(a.Dir).Sh(`rm manifest.toml; mkfifo manifest.toml`)
	refused("not a regular file")
}

func TestPartsThatNeverEndAreRefused(t *testing.T) {
	for _, part := range []string{`pieces`, `../store/$(sed -n '1s/.* //p' pieces)`} {
		w := sandbox.Another(t).Seed()
		w.Care("remove", w.Add("topic", "")).OK()
		a := w.Archives()[0]
		path := w.In(a.Dir).Sh("echo " + part)
		for _, script := range []string{`resize $((1 << 40)) "$1"`, `ln -sf /dev/zero "$1"`, `rm "$1"; mkfifo "$1"`} {
			w.In(a.Dir).Sh(script, path)
			bounded(w, "restore", a.ID).Exit(1).Says("is damaged", filepath.Base(path))
		}
		bounded(w, "archives", "show", a.ID).Exit(1).Says("is damaged", filepath.Base(path))
	}
}

func TestAPieceThatUnpacksWithoutEndIsRefused(t *testing.T) {
	w := sandbox.New(t)
	w.Need("zstd")
	w.Care("remove", w.Add("topic", "")).OK()
	a := w.Archives()[0]
	w.In(a.Dir).Sh(`head -c 200000000 /dev/zero | zstd -1 >"../store/$(sed -n '1s/.* //p' pieces)"`)
	bounded(w, "restore", a.ID).Exit(1).Says("is damaged", "size exceeds")
}

func TestRegistryRecordsPastTheLimitsKeepEverything(t *testing.T) {
	w := sandbox.New(t).NoWaits()
	dir := w.Add("topic", "")
	for _, c := range [][2]string{
		{".claude/sessions/1.json", `resize $((1 << 40)) "$1"`},
		{".claude/sessions/1.json", `mkfifo "$1"`},
		{".claude/sessions/1.json", `head -c 4000000 /dev/zero | tr '\0' '[' >"$1"`},
		{".copilot/session-state/s/workspace.yaml", `head -c 4000000 /dev/zero | tr '\0' '[' >"$1"`},
		{".copilot/session-state/s/workspace.yaml", `{ echo 'a0: &a0 [x]'; for n in $(seq 40); do echo "a$n: &a$n [*a$((n - 1)), *a$((n - 1))]"; done; echo 'cwd: *a40'; } >"$1"`},
	} {
		w.In(w.Home).Sh(`rm -rf .claude .copilot; mkdir -p "$(dirname "$1")";`+c[1], c[0])
		bounded(w, "clean").Exit(1).Says(c[0][strings.LastIndex(c[0], "/"):])
		sandbox.Equal(t, "the worktree is there", w.Exists(dir), true)
	}
}

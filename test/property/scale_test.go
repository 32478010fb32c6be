package property_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

const mib = 1 << 20

// fixedMemory is what a command may hold whatever it works on. Most of that is the store's compressors and
// buffers, and the rest is room for the collector, whose timing moves the peak.
const fixedMemory = 96 * mib

// peakMemory runs a command, and requires that neither it nor any git that it starts ever holds more than limit bytes.
func peakMemory(w *sandbox.World, limit int64, args ...string) {
	w.T.Helper()
	// A process inherits the peak of the one that started it, so a small one must come between.
	helper, err := os.Executable()
	sandbox.Must(w.T, err)
	var peak int64
	_, err = fmt.Sscan(w.With(measureVariable+"=1").Run(helper, append([]string{sandbox.Binary()}, args...)...).OK().Stdout, &peak)
	sandbox.Must(w.T, err)
	w.T.Logf("%s: %d MiB at most", args[0], peak/mib)
	if peak > limit || peak < mib {
		w.T.Errorf("%s held %d MiB, and the limit is %d", args[0], peak/mib, limit/mib)
	}
}

func TestMemoryIsFlatForALargeFile(t *testing.T) {
	// The file is larger than the limit, so a program that held it would fail.
	const limit = fixedMemory
	const fill = `resize "$1" large; head -c 1000000 /dev/urandom >>large;`
	size, kinds := 128*mib, map[string]string{"untracked": fill}
	if sandbox.Long() {
		size, kinds["committed"], kinds["edited"] = 2048*mib, fill+`git add large; git commit -qm large`, `commit large;`+fill
	}
	for kind, script := range kinds {
		t.Run(kind, func(t *testing.T) {
			w := sandbox.Another(t).Seed()
			dir := w.Add("topic", "")
			w.In(dir).Sh(script, fmt.Sprint(size))
			before := w.Snapshot(dir)
			peakMemory(w, limit, "remove", "--force", dir)
			peakMemory(w, limit, "restore", dir)
			sandbox.Equal(t, "files", w.Snapshot(dir), before)
		})
	}
}

func TestMemoryIsModestForManyEntries(t *testing.T) {
	entries := 10_000
	if sandbox.Long() {
		entries = 1_000_000
	}
	w := sandbox.New(t)
	dir := w.Add("topic", "")
	for i := range entries {
		// Half is dependencies, and half is data.
		path := fmt.Sprintf("%s/%s/package-%d/module-%d.js", dir, []string{dependencies, "ignored"}[i/100%2], i/100, i)
		if i%100 == 0 {
			sandbox.Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		} else {
			sandbox.Must(t, os.WriteFile(path, nil, 0o644))
		}
	}
	limit := int64(fixedMemory + 400*entries)
	peakMemory(w, limit, "list")
	peakMemory(w, limit, "remove", dir)
	peakMemory(w, limit, "restore", dir)
	sandbox.Equal(t, "entries of data", strings.TrimSpace(w.In(dir).Sh(`find ignored/* | wc -l`)), fmt.Sprint(entries/2))
}

func TestArchiveOfACleanWorktreeIsSmall(t *testing.T) {
	w := sandbox.New(t)
	// Go's own source has real names and real sizes.
	w.With("GOROOT=" + goRoot(t)).Sh(`(cd "$GOROOT/src"; find . -name '*.go' -type f -size -16 | LC_ALL=C sort | head -n 2000 | tar -cf - -T -) | tar -xf -
		chmod -R u+w .; git -c core.looseCompression=0 add .; git commit -qm source; git update-ref refs/remotes/origin/main HEAD`)
	dir := w.Add("topic", `test "$(git ls-files | wc -l)" -gt 2000`)
	files := w.Snapshot(dir)
	view := w.GitView(dir)
	w.Care("remove", dir).OK()
	var size int64
	// The store is beside the archive's own folder.
	parts, err := filepath.Glob(filepath.Dir(w.Archives()[0].Dir) + "/*/*")
	sandbox.Must(t, err)
	for _, part := range parts {
		info, err := os.Stat(part)
		sandbox.Must(t, err)
		size += info.Size()
	}
	if t.Logf("%d bytes", size); size >= 64<<10 {
		t.Errorf("the archive takes %d bytes", size)
	}
	w.Care("restore", dir).OK()
	sandbox.Equal(t, "files", w.Snapshot(dir), files)
	sandbox.Equal(t, "git's view", w.GitView(dir), view)
}

func goRoot(t *testing.T) string {
	out, err := exec.Command("go", "env", "GOROOT").Output()
	sandbox.Must(t, err)
	return strings.TrimSpace(string(out))
}

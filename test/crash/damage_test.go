package crash_test

import (
	"os"
	"slices"
	"testing"

	"worktree-care/test/sandbox"
)

func TestDamagedArchivePart(t *testing.T) {
	for _, part := range []string{"manifest.toml", "pieces", "commits.bundle"} {
		t.Run(part, func(t *testing.T) {
			w, wt := withWork(t)
			remove(w)
			a, random := w.Archives()[0], sandbox.Random(t)
			file := a.Dir + "/" + part
			sound, err := os.ReadFile(file)
			sandbox.Must(t, err)
			var damaged [][]byte
			for range rounds(1, 60) {
				flipped := slices.Clone(sound)
				// Not the last byte: a manifest may lose its last newline to an editor.
				flipped[random.IntN(len(sound)-1)] ^= 1 << random.IntN(8)
				damaged = append(damaged, flipped, sound[:random.IntN(len(sound)-1)])
			}
			for _, data := range append(damaged, nil) {
				sandbox.Must(t, os.WriteFile(file, data, 0o600))
				w.Care("archives", "verify").Exit(1).Says(a.ID, part)
				if part != "commits.bundle" {
					w.Care("restore", a.ID).Exit(1).Says(part)
					sandbox.Equal(t, "something was restored", w.Exists("wt"), false)
				}
			}
			if part != "commits.bundle" { // for which the repository has the other copy
				sandbox.Must(t, os.WriteFile(file, sound, 0o600))
			}
			wholeOrRestorable(w, wt)
			tidy(w)
		})
	}
}

const loseObjects = `git branch -qD wt; git for-each-ref --format='delete %(refname)' 'refs/worktree-care-*' | git update-ref --stdin
	git reflog expire --expire=now --all; git gc -q --prune=now`

func TestLostRefsAndObjectsComeFromTheBundle(t *testing.T) {
	w, wt := withWork(t)
	remove(w)
	w.Sh(loseObjects)
	bundle := w.Archives()[0].Dir + "/commits.bundle"
	w.Sh(`cp "$1" ~/backup; head -c 300 ~/backup >"$1"`, bundle)
	w.Care("archives", "verify").Exit(1).Says("commits.bundle is damaged")
	w.Care("restore", "wt").Exit(1)
	sandbox.Equal(t, "something was restored", w.Exists("wt"), false)
	w.Sh(`cp ~/backup "$1"`, bundle)
	wholeOrRestorable(w, wt)
	tidy(w)
}

// A file that git holds is not in the tar, so its blob is a part of the archive too.
func TestBlobWithOtherBytesIsNeverRestored(t *testing.T) {
	w, wt := withWork(t)
	remove(w)
	w.Sh(`cd .git/objects; loose() { echo "$1" | sed 's|..|&/|'; }
		ours=$(loose "$(git rev-parse wt:src/code)"); other=$(loose "$(echo src/evil | git hash-object -w --stdin)")
		rm -f "$ours"; cp "$other" "$ours"`)
	w.Care("archives", "verify").Exit(1)
	if w.Care("restore", "wt").Code == 0 { // from the bundle
		sandbox.Equal(t, "files", w.Snapshot(wt.path, "node_modules"), wt.files)
	} else {
		sandbox.Equal(t, "something was restored", w.Exists("wt"), false)
	}
}

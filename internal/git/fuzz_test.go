package git

import (
	"bufio"
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"
)

var someID = OID(strings.Repeat("ab", 20))

// FuzzRecords gives one text to each parser of git's output. None may panic, or give what the text lacks.
func FuzzRecords(f *testing.F) {
	for _, seed := range []string{
		"H 100644 ID 0\ta b\x00s 120000 ID 2\tc\x00",
		"1 .M N... 100644 100644 100755 ID ID a b\x002 R. N... 100644 100644 100644 ID ID R100 new\x00old\x00? c/\x00! d\x00",
		"u UU N... 100644 100644 100644 100644 ID ID ID a\x00",
		"0\x00ID\x00a\x00\x001\x00ID\x00\x00",
		"ID ID A <a@example.com> 1700000000 +0000\tcommit: a\n",
		"# v2 git bundle\n-ID subject\nID refs/heads/a\n\nPACK",
		"index ID..ID\nBinary files differ\n@@ -1 +1 @@\n+a\n~end\n~end\n",
	} {
		f.Add(strings.ReplaceAll(seed, "ID", string(someID)))
	}
	f.Fuzz(func(t *testing.T, out string) {
		records := split([]byte(out), "\x00")
		var paths []string
		entries, _ := parseIndex(records)
		for _, e := range entries {
			paths = append(paths, e.Path)
		}
		status, _ := parseStatus(records)
		for _, change := range status.Changes {
			paths = append(paths, change.Path)
		}
		ids, _ := readBundleHeader(bufio.NewReader(strings.NewReader(out)))
		for _, merge := range parseMerges(records) {
			ids, paths = append(ids, merge.Tree), append(paths, merge.Conflicts...)
		}
		for _, entry := range parseReflog([]byte(out)) {
			ids = append(ids, entry.Commit)
		}
		for _, path := range slices.Concat(paths, status.Untracked, status.Ignored) {
			if !strings.Contains(out, path) {
				t.Errorf("made up the path %q", path)
			}
		}
		for _, id := range ids {
			if !id.Valid() || !strings.Contains(out, string(id)) {
				t.Errorf("made up the id %q", id)
			}
		}
		ends := 0
		for line := range strings.Lines(out) {
			if line == spanEnd {
				ends++
			}
		}
		if digests, err := parseDigests(strings.NewReader(out)); err != nil || len(digests) != ends {
			t.Errorf("%d digests of %d diffs: %v", len(digests), ends, err)
		}
	})
}

func FuzzRebuildIndex(f *testing.F) {
	files := []Entry{{Path: "a", ID: someID, Mode: ModeFile}, {Path: "dir/longer", ID: someID, Mode: ModeFile}}
	tree := Listing{Files: files, Folders: map[string]OID{"": someID, "dir": someID}}
	seed := append(indexHeader(len(files)), make([]byte, len(files)*indexStatSize)...)
	seed = append(seed, "TREE\x00\x00\x00\x22\x00-1 1\ndir\x001 0\n"+strings.Repeat("\x00", 40)...)
	f.Add(seed)
	f.Fuzz(func(t *testing.T, stripped []byte) {
		rebuilt, err := RebuildIndex(bytes.NewReader(stripped), tree)
		if err != nil {
			return
		}
		if index, _ := io.ReadAll(rebuilt); !bytes.Contains(index, []byte("dir/longer")) {
			t.Fatalf("the index %q lacks a path of its tree", index)
		}
	})
}

package archive

import (
	"archive/tar"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/pathname"
	"worktree-care/internal/text"
)

func FuzzListed(f *testing.F) {
	f.Add("100644 0 0 12 1700000000.000000001 a b")
	f.Add("140755 1 2 0 -5.999999999 \xff\n")
	f.Fuzz(func(t *testing.T, record string) {
		e, err := parseListed(record)
		if err != nil {
			return
		}
		again, err := parseListed(strings.TrimSuffix(string(appendListed(nil, e)), "\x00"))
		if err != nil || again.Path != e.Path || again.Mode != e.Mode ||
			again.Size != e.Size || !again.Modified.Equal(e.Modified) {
			t.Fatalf("%+v was read back as %+v, %v", e, again, err)
		}
	})
}

// FuzzTar builds whatever a tar holds, beside a folder that must stay empty.
func FuzzTar(f *testing.F) {
	var seed bytes.Buffer
	w := tar.NewWriter(&seed)
	for _, e := range []folder.Entry{
		{Path: "dir", Mode: unix.S_IFDIR | 0o755},
		{Path: "dir/file", Mode: unix.S_IFREG | 0o644},
		{Path: "hard", Mode: unix.S_IFREG, LinkTo: "dir/file"},
		{Path: "link", Mode: unix.S_IFLNK, Target: "../beside"},
		{Path: "link/file", Mode: unix.S_IFREG},
	} {
		if err := w.WriteHeader(headerOf(InWorktree, e)); err != nil {
			f.Fatal(err)
		}
	}
	f.Add(seed.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		dir := t.TempDir()
		inside, beside := filepath.Join(dir, "inside"), filepath.Join(dir, "beside")
		for _, made := range []string{inside, beside} {
			if err := os.Mkdir(made, 0o700); err != nil {
				t.Fatal(err)
			}
		}
		b, err := folder.NewBuilder(inside)
		if err != nil {
			t.Fatal(err)
		}
		_ = readTar(t.Context(), bytes.NewReader(data), nil, func(_ Area, e folder.Entry, content io.Reader) error {
			if content == nil {
				content = strings.NewReader("")
			}
			_ = b.Add(e, io.LimitReader(content, 1024)) // going on after a refusal tries more
			return nil
		})
		_ = b.Close()
		if err := folder.Discard(t.Context(), inside); err != nil {
			t.Fatal(err)
		}
		if left, _ := os.ReadDir(dir); len(left) != 1 || os.Remove(beside) != nil {
			t.Fatalf("something was written outside: %v", left)
		}
	})
}

// FuzzManifest gives every text a checksum that matches, as a forger would.
func FuzzManifest(f *testing.F) {
	id, commit := "20260101-0123abcd", git.OID(strings.Repeat("a", 40))
	seed, err := manifestFormat.Encode(Manifest{
		ID: id, Created: time.Unix(1, 0).UTC(), Path: "/w\xff", GitDir: "/r/.git", AdminName: "w",
		Head: commit, IndexTree: commit,
		Refs:       []Pair{{text.Raw(mainPrefix + id), text.Raw(commit)}},
		Submodules: []Submodule{{"sub", "modules/sub"}},
	})
	if _, parseErr := parseManifest("seed", append(seed, checksumLine(seed)...)); err != nil || parseErr != nil {
		f.Fatal(err, parseErr)
	}
	f.Add(string(seed))
	f.Fuzz(func(t *testing.T, body string) {
		m, err := parseManifest("fuzzed", []byte(body+checksumLine([]byte(body))))
		if err != nil {
			return
		}
		if filepath.Dir(filepath.Join("/r/worktrees", string(m.AdminName))) != "/r/worktrees" {
			t.Fatalf("took the admin name %q", m.AdminName)
		}
		for _, s := range m.Submodules {
			if !pathname.Within(filepath.Join("/admin", string(s.GitDir)), "/admin") {
				t.Fatalf("took the submodule %q", s)
			}
		}
		for _, ref := range m.Refs {
			if !strings.HasPrefix(string(ref.Name), refPrefix) {
				t.Fatalf("took the ref %q", ref.Name)
			}
		}
	})
}

package e2e

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"worktree-care/test/sandbox"
)

// setAttribute skips the test on a file system that does not take it.
func setAttribute(t *testing.T, path, name string, value []byte) {
	t.Helper()
	if err := unix.Setxattr(path, name, value, 0); err != nil {
		t.Skipf("cannot set %s: %v", name, err)
	}
}

// attributesUnder gives the group, the mode and the extended attributes of each entry.
func attributesUnder(t *testing.T, dir string) map[string]string {
	t.Helper()
	found := map[string]string{}
	buf := make([]byte, 64<<10)
	sandbox.Must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		var info unix.Stat_t
		sandbox.Must(t, err, unix.Lstat(path, &info))
		found[path] = fmt.Sprintf("%d %o", info.Gid, info.Mode)
		size, err := unix.Llistxattr(path, buf)
		sandbox.Must(t, err)
		for name := range strings.FieldsFuncSeq(string(buf[:size]), func(r rune) bool { return r == 0 }) {
			size, err := unix.Lgetxattr(path, name, buf)
			sandbox.Must(t, err)
			found[path+" "+name] = string(buf[:size])
		}
		return nil
	}))
	return found
}

func TestRestoreInheritsNothing(t *testing.T) {
	// user::rwx user:1234:rwx group::r-x mask::rwx other::r-x
	acl, err := hex.DecodeString("0200000001000700ffffffff02000700d204000004000500ffffffff10000700ffffffff20000500ffffffff")
	sandbox.Must(t, err)
	for name, meanwhile := range map[string]string{"a new folder": "", "an empty folder": "mkdir ~/wt"} {
		t.Run(name, func(t *testing.T) {
			w := sandbox.New(t)
			path := w.Add("wt", "commit dir/tracked; echo secret >.env; mkfifo dir/pipe; mkdir shared; echo own >shared/plain")
			setAttribute(t, path+"/shared", "system.posix_acl_default", acl)
			before := attributesUnder(t, path)
			w.Care("remove", "--force", "wt").OK()
			for _, parent := range []string{w.Home, w.Repo + "/.git"} {
				setAttribute(t, parent, "system.posix_acl_default", acl)
				w.Sh(`chgrp 1234 "$1" 2>/dev/null || true; chmod g+s "$1"`, parent)
			}
			w.Sh(meanwhile + "\ncare restore wt; care restore wt --file .env --to ~/taken")
			sandbox.Equal(t, "the worktree", attributesUnder(t, path), before)
			for _, other := range []string{w.Repo + "/.git/worktrees/wt", w.Path("taken")} {
				for entry := range attributesUnder(t, other) {
					if strings.Contains(entry, "posix_acl") {
						t.Errorf("inherited: %s", entry)
					}
				}
			}
		})
	}
}

func TestOddAndLargeAttributesComeBack(t *testing.T) {
	for name, attributes := range map[string]struct {
		names []string
		value []byte
	}{
		"odd":   {[]string{"user.a=b", "user.a%3Db", "user.line\nbreak"}, []byte("\x00\xff\n")},
		"empty": {[]string{"user.empty"}, nil},
		"large": {strings.Fields("user.a user.b user.c user.d user.e user.f user.g user.h user.i user.j user.k user.l " +
			"user.m user.n user.o user.p user.q"), bytes.Repeat([]byte("x"), 64<<10)},
	} {
		t.Run(name, func(t *testing.T) {
			w := sandbox.New(t)
			w.Need("zstd")
			path := w.Add("wt", "echo secret >.env")
			for _, name := range attributes.names {
				setAttribute(t, path, name, attributes.value)
				setAttribute(t, path+"/file", name, attributes.value)
			}
			before := attributesUnder(t, path)
			roundTrip(w, "wt", "")
			sandbox.Equal(t, "attributes", attributesUnder(t, path), before)
			byHand := w.Sh(`cd "$1/../store"; sed -n 's/^files //p' "$1/pieces" | xargs cat | zstd -d | tar -xOf - worktree/.env`, w.Archives()[0].Dir)
			sandbox.Equal(t, "what stock tar reads", byHand, "secret")
		})
	}
}

func TestHolesComeBackAsHoles(t *testing.T) {
	const size = 8<<20 + 17
	w := sandbox.New(t)
	path := w.Add("wt", "")
	dataAt := map[string]int64{"start": 0, "middle": 3<<20 - 2, "end": size - 4}
	for name, offset := range dataAt {
		f, err := os.Create(path + "/" + name)
		sandbox.Must(t, err)
		_, err = f.WriteAt([]byte("data"), offset)
		sandbox.Must(t, err, f.Truncate(size), f.Close())
	}
	w.In("wt").Sh("git add middle") // which comes back from a blob
	w.Sh("cp -R ~/wt ~/before; care remove -f wt; care restore wt")
	for name := range dataAt {
		var info unix.Stat_t
		sandbox.Must(t, unix.Stat(path+"/"+name, &info))
		if info.Blocks*512 > size/2 {
			t.Errorf("%s takes %d bytes of the disk", name, info.Blocks*512)
		}
		w.Sh(`cmp ~/wt/"$1" ~/before/"$1"`, name)
	}
}

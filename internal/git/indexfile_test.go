package git

import (
	"crypto/sha1"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// realIndex returns the index file that a script leaves in a new repository, and git's own reading of it.
func realIndex(t testing.TB, format ObjectFormat, script string) ([]byte, []Entry) {
	t.Helper()
	dir := t.TempDir()
	cmd := exec.Command("sh", "-ec", `git init -q --object-format="$1"; mkdir dir; ln -s a link
		for name in a ab abc abcd abcde abcdef abcdefg abcdefgh "dir/odd
name"; do echo 1 >"$name"; done; chmod +x ab; git add .; tree=$(git write-tree)
		`+script+`; git ls-files --stage -v --sparse -z`, "sh", string(format))
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1", "PATH=" + os.Getenv("PATH")}
	out, err := cmd.Output()
	entries, parseErr := parseIndex(split(out, "\x00"))
	file, readErr := os.ReadFile(dir + "/.git/index")
	if err != nil || parseErr != nil || readErr != nil {
		t.Fatal(err, parseErr, readErr)
	}
	return file, entries
}

func TestOnlyAPlainIndexIsReadWithoutGit(t *testing.T) {
	for script, plain := range map[string]bool{
		"true": true,
		"git update-index --add --cacheinfo 160000,$tree,sub":                           true,
		"git update-index --assume-unchanged a":                                         false,
		"git update-index --skip-worktree a":                                            false,
		"git update-index --split-index":                                                false,
		"git update-index --index-version 4":                                            false,
		"echo 1 >new; git add -N new":                                                   false,
		`printf '100644 %s 2\tz\n' $(git rev-parse :a) | git update-index --index-info`: false,
	} {
		for _, format := range []ObjectFormat{SHA1, SHA256} {
			file, want := realIndex(t, format, script)
			if got, ok := parsePlainIndex(file, format); ok != plain || (ok && !slices.Equal(got, want)) {
				t.Errorf("%s, %s: read as %v (%t), and git has %v", script, format, got, ok, want)
			}
			file[indexHeaderSize+indexStatSize] ^= 1
			if _, ok := parsePlainIndex(file, format); ok {
				t.Errorf("%s, %s: a damaged index was read", script, format)
			}
		}
	}
}

func FuzzPlainIndex(f *testing.F) {
	seed, _ := realIndex(f, SHA1, "true")
	f.Add(seed[:len(seed)-sha1.Size])
	f.Fuzz(func(t *testing.T, body []byte) {
		sum := sha1.Sum(body)
		entries, _ := parsePlainIndex(slices.Concat(body, sum[:]), SHA1)
		for _, e := range entries {
			if !e.ID.Valid() || e.Path == "" || !strings.Contains(string(body), e.Path) {
				t.Errorf("made up %v", e)
			}
		}
	})
}

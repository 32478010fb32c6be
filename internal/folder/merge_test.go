package folder

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"testing"
)

func TestMergeAndFillIn(t *testing.T) {
	ours := map[string]string{"both": "ours", "d/both": "ours", "d/new": "ours", "kind/x": "ours", "new/x": "ours"}
	theirs := map[string]string{"both": "theirs", "d/both": "theirs", "kind": "theirs"}
	for _, test := range []struct {
		name       string
		move       func(from, to string) error
		left, more map[string]string
	}{
		{
			name: "Merge",
			move: func(from, to string) error { return Merge(from, to, "~") },
			more: map[string]string{"both~": "ours", "d/both~": "ours", "kind~/x": "ours"},
		},
		{
			name: "FillIn",
			move: FillIn,
			left: map[string]string{"both": "ours", "d/both": "ours", "kind/x": "ours"},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			from := writeTree(t, ours)
			to := writeTree(t, theirs)
			if err := os.Chmod(to+"/d", 0o500); err != nil {
				t.Fatal(err)
			}
			if err := test.move(from, to); err != nil {
				t.Fatal(err)
			}
			want := map[string]string{"d/new": "ours", "new/x": "ours"}
			maps.Copy(want, theirs)
			maps.Copy(want, test.more)
			if got := readTree(t, to); !maps.Equal(got, want) {
				t.Errorf("arrived: %v, want %v", got, want)
			}
			if got := readTree(t, filepath.Dir(from)); len(got) != len(test.left) {
				t.Errorf("left behind: %v, want %v", got, test.left)
			}
		})
	}
}

func writeTree(t *testing.T, files map[string]string) string {
	root := filepath.Join(t.TempDir(), "tree")
	for name, content := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func readTree(t *testing.T, root string) map[string]string {
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(root, name))
		files[name] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

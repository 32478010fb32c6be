package archive

import (
	"testing"

	"worktree-care/internal/fault"
	"worktree-care/internal/text"
)

func TestFind(t *testing.T) {
	at := func(id, path, branch, gitDir string) *Archive {
		return &Archive{Manifest: Manifest{ID: id, Path: text.Raw(path), Branch: text.Raw(branch), GitDir: text.Raw(gitDir)}}
	}
	c := Catalog{
		Archives: []*Archive{
			at("20300104-0000000d", "/nowhere/a/fix", "fix", "/nowhere/a/.git"),
			at("20300103-0000000c", "/nowhere/a/fix", "fix", "/nowhere/a/.git"),
			at("20300102-0000000b", "/nowhere/b/fix", "fix", "/nowhere/b/.git"),
			at("20300101-0000000a", "/nowhere/b/docs", "write/docs", "/nowhere/b/.git"),
		},
		Trims: []*Archive{at("20300105-0000000e", "/nowhere/a/trimmed", "trimmed", "/nowhere/a/.git")},
	}
	for _, row := range []struct{ name, within, want string }{
		{"20300103-0000000C", "", "20300103-0000000c"},
		{"/nowhere/a/fix/", "", "20300104-0000000d"},
		{"b/fix", "", "20300102-0000000b"},
		{"fix", "/nowhere/b/.git", "20300102-0000000b"},
		{"refs/heads/write/docs", "", "20300101-0000000a"},
		{"20300105-0000000e", "", "20300105-0000000e"},
		{"fix", "", "ambiguous"},
		{"trimmed", "", NotFound},
		{"ix", "", NotFound},
	} {
		found, err := c.Find(row.name, row.within)
		if (err != nil && !fault.Is(err, row.want)) || (err == nil && found.ID != row.want) {
			t.Errorf("%q within %q: got %v, %v; want %s", row.name, row.within, found, err, row.want)
		}
	}
}

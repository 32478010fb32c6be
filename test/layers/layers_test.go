// Package layers checks that imports point down the list in internal/layers.txt.
package layers

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

func TestImportsPointDown(t *testing.T) {
	const prefix = "worktree-care/internal/"
	list, err := os.ReadFile("../../internal/layers.txt")
	if err != nil {
		t.Fatal(err)
	}
	layers := strings.Split(string(list), "\n")
	files := 0
	err = fs.WalkDir(os.DirFS("../../internal"), ".", func(file string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(file) != ".go" {
			return err
		}
		files++
		place := slices.Index(layers, path.Dir(file))
		if place < 0 {
			t.Errorf("the package of internal/%s is missing from internal/layers.txt", file)
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), "../../internal/"+file, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range parsed.Imports {
			imported, isOurs := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), prefix)
			if isOurs && slices.Index(layers, imported) < place {
				t.Errorf("internal/%s imports %s, which is not below it", file, imported)
			}
		}
		return nil
	})
	if err != nil || files == 0 {
		t.Fatalf("read %d files: %v", files, err)
	}
}

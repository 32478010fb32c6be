// Package layers keeps the linter's import rules in step with internal/layers.txt.
package layers

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the import rules in .golangci.yml")

const (
	internalDir = "../../internal"
	linterFile  = "../../.golangci.yml"
	beginMark   = "        # BEGIN rules made from internal/layers.txt by `go test ./test/layers -update`\n"
	endMark     = "        # END\n"
)

// layerRule allows a package those of ours that it names. A "$" after a name makes the match exact.
const layerRule = `        layer-%[1]s:
          files: ["**/internal/%[1]s/*"]
          list-mode: lax
          deny: [{pkg: worktree-care/internal, desc: imports point down the list in internal/layers.txt}]
          allow:
`

// unlistedRule holds for every package but those that it names.
const unlistedRule = `        unlisted:
          deny: [{pkg: worktree-care/internal, desc: add the importing package to internal/layers.txt}]
          files:
            - "**/internal/**"
`

func TestEveryPackageIsListed(t *testing.T) {
	layers := readLayers(t)
	err := fs.WalkDir(os.DirFS(internalDir), ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.Name() == "testdata" {
			return fs.SkipDir
		}
		if path.Ext(file) == ".go" && !slices.Contains(layers, path.Dir(file)) {
			t.Errorf("the package of internal/%s is missing from internal/layers.txt", file)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestLinterFollowsTheList(t *testing.T) {
	before, rest, hasBegin := strings.Cut(readFile(t, linterFile), beginMark)
	got, after, hasEnd := strings.Cut(rest, endMark)
	if !hasBegin || !hasEnd {
		t.Fatalf(".golangci.yml needs these two lines among depguard's rules:\n%s%s", beginMark, endMark)
	}
	want := rulesFor(readLayers(t))
	if *update {
		if err := os.WriteFile(linterFile, []byte(before+beginMark+want+endMark+after), 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	if got != want {
		t.Error(".golangci.yml differs from internal/layers.txt; run: go test ./test/layers -update")
	}
}

func rulesFor(layers []string) string {
	var rules strings.Builder
	for i, layer := range layers {
		fmt.Fprintf(&rules, layerRule, layer)
		for _, allowed := range layers[i:] { // itself too, for its external tests
			fmt.Fprintf(&rules, "            - worktree-care/internal/%s$\n", allowed)
		}
	}
	rules.WriteString(unlistedRule)
	for _, layer := range layers {
		fmt.Fprintf(&rules, "            - \"!**/internal/%s/*\"\n", layer)
	}
	return rules.String()
}

func readLayers(t *testing.T) []string {
	var layers []string
	for line := range strings.Lines(readFile(t, internalDir+"/layers.txt")) {
		name := strings.TrimSpace(line)
		if name == "" || strings.HasPrefix(name, "#") {
			continue
		}
		if slices.Contains(layers, name) {
			t.Fatalf("internal/layers.txt lists %s twice", name)
		}
		layers = append(layers, name)
	}
	return layers
}

func readFile(t *testing.T, file string) string {
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

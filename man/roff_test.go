// Package man holds the manual. Its test keeps the roff in step with the Markdown.
package man

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cpuguy83/go-md2man/v2/md2man"
)

var update = flag.Bool("update", false, "write the roff anew")

func TestRoffIsFresh(t *testing.T) {
	pages, _ := filepath.Glob("*.md")
	for _, page := range pages {
		markdown, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		// Each page starts with "# NAME SECTION". As in git's pages, the text is not justified or hyphenated.
		file := "roff/" + strings.TrimSuffix(page, "md") + strings.Fields(string(markdown))[2]
		want := bytes.Replace(md2man.Render(markdown), []byte("\n.SH "), []byte("\n.ad l\n.nr HY 0\n.nh\n.SH "), 1)
		if *update {
			if err := os.WriteFile(file, want, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if got, _ := os.ReadFile(file); !bytes.Equal(got, want) {
			t.Errorf("%s is stale; run: go test ./man -update", file)
		}
	}
	if made, _ := filepath.Glob("roff/*"); len(made) != len(pages) || len(pages) == 0 {
		t.Errorf("%d pages, but %d files of roff", len(pages), len(made))
	}
}

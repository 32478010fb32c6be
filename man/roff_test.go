// Package man holds the manual. Its test keeps the roff in step with the Markdown.
package man

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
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
		markdown = tablePattern.ReplaceAllFunc(markdown, listIfWide)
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

var tablePattern = regexp.MustCompile(`(?m)(^\|.*\|\n)+`)

// listIfWide turns a table whose headings alone overflow a terminal into a list, with an entry for each row.
func listIfWide(table []byte) []byte {
	rows := strings.Split(strings.TrimSpace(string(table)), "\n")
	if len(rows[0]) <= 80 {
		return table
	}
	cellsOf := func(row string) []string { return strings.Split(strings.Trim(row, "| "), " | ") }
	headings := cellsOf(rows[0])
	var list []byte
	for _, row := range rows[2:] {
		cells := cellsOf(row)
		list = fmt.Appendf(list, "**%s**\n:", cells[0])
		for i := 1; i < len(cells); i++ {
			list = fmt.Appendf(list, " *%s*: %s.", headings[i], cells[i])
		}
		list = append(list, "\n\n"...)
	}
	return list
}

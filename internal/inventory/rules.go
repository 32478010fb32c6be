package inventory

import (
	"bytes"
	_ "embed"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"

	"worktree-care/internal/config"
	"worktree-care/internal/folder"
)

//go:embed rules.toml
var rulesTOML string

type rule struct {
	Folders, Beside, Only []string
	Inside, Without       string
}

type ruleTable struct {
	Rule []rule
	Keys struct {
		Names, Except, Paths []string
		Within               map[string][]string
	}
}

var builtIn = sync.OnceValue(func() (table ruleTable) {
	if _, err := toml.Decode(rulesTOML, &table); err != nil {
		panic(err) // the table is part of the program
	}
	return table
})

// prover decides which folders of one worktree have proof of being build output.
type prover struct {
	dir   string
	root  *folder.Node
	extra config.Globs
}

func (p prover) proven(rel string, dir *folder.Node) bool {
	fits := func(r rule) bool { return p.fits(r, rel, dir) }
	if p.extra.Match(dir.Name, rel) || slices.ContainsFunc(builtIn().Rule, fits) {
		return true
	}
	// A tool may tag a folder that it was only pointed at, so the tag does not outrank a rule that knows the folder.
	known := slices.ContainsFunc(builtIn().Rule, func(r rule) bool {
		return r.Inside != "" && dir.Child(r.Inside) != nil
	})
	return !known && p.tagged(rel, dir)
}

func (p prover) fits(r rule, rel string, dir *folder.Node) bool {
	if (r.Inside != "" && dir.Child(r.Inside) == nil) || (r.Without != "" && dir.Child(r.Without) != nil) {
		return false
	}
	unexpected := func(n folder.Node) bool { return !slices.Contains(r.Only, n.Name) && !IsDesktopLitter(n.Name) }
	if len(r.Only) > 0 && slices.ContainsFunc(dir.Children, unexpected) {
		return false
	}
	for _, pattern := range r.Folders {
		if last := path.Base(pattern); last != dir.Name && last[0] != '*' {
			continue
		}
		above := rel
		for range strings.Count(pattern, "/") + 1 {
			above = path.Dir(above)
		}
		parent, tail := p.root, rel
		if above != "." {
			parent, tail = p.root.Find(above), rel[len(above)+1:]
		}
		if matches(pattern, tail) && (len(r.Beside) == 0 || hasMarker(parent, r.Beside)) {
			return true
		}
	}
	return false
}

func matches(pattern, name string) bool {
	// Every file of every build folder comes here, and path.Match is slow. Nearly all fail at the last byte.
	if last := pattern[len(pattern)-1:]; !strings.HasSuffix(name, last) && !strings.ContainsAny(last, "*?]") {
		return false
	}
	ok, _ := path.Match(pattern, name)
	return ok
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, name) })
}

func hasMarker(dir *folder.Node, patterns []string) bool {
	for i := range dir.Children {
		if n := &dir.Children[i]; !n.IsDir() && matchesAny(patterns, n.Name) {
			return true
		}
	}
	return false
}

// tagged follows the Cache Directory Tagging Specification, by which the name alone is not enough.
func (p prover) tagged(rel string, dir *folder.Node) bool {
	const signature = "Signature: 8a477f597d28d172789f06886806bc55"
	tag := dir.Child("CACHEDIR.TAG")
	return tag != nil && tag.IsFile() && bytes.HasPrefix(p.read(rel+"/"+tag.Name, 256), []byte(signature))
}

func (p prover) read(rel string, limit int64) []byte {
	f, err := os.Open(p.dir + "/" + rel)
	if err != nil {
		return nil
	}
	defer f.Close()
	data, _ := io.ReadAll(io.LimitReader(f, limit))
	return data
}

// isKey reports whether the file at rel, inside the build folder top, is data all the same.
func (p prover) isKey(top, rel string, n *folder.Node) bool {
	keys, name := builtIn().Keys, strings.ToLower(n.Name)
	if !n.IsFile() {
		return false
	}
	const largestBundle = 1 << 20
	if strings.HasSuffix(name, ".pem") && n.Size <= largestBundle {
		// Nearly every Python environment has a bundle of public certificates.
		content := p.read(rel, largestBundle)
		return bytes.Contains(content, []byte("PRIVATE")) || !bytes.Contains(content, []byte("BEGIN CERTIFICATE"))
	}
	return (matchesAny(keys.Names, name) && !matchesAny(keys.Except, name)) ||
		matchesAny(keys.Paths, rel[len(top)+1:]) || matchesAny(keys.Within[path.Base(top)], name)
}

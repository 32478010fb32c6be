package inventory

import (
	_ "embed"
	"path"
	"sync"

	"github.com/BurntSushi/toml"

	"worktree-care/internal/inventory/known"
)

//go:embed rules.toml
var rulesTOML string

// rule is one kind of build output, or of product. The head of rules.toml explains the fields.
type rule struct {
	Folders, Beside, Only, HoldsNo known.Patterns
	KnownBy                        []string
	AlsoBeside, Inside, Without    string
	Clone                          bool

	Class    Class
	Command  string
	Commands []struct{ File, Run string }
	Locks    []string

	Stamps, Lists, Packages, NotPackages, Caches known.Patterns
	OnePackage                                   bool

	Makes, Own, Products, Copies, Logs     known.Patterns
	MakesBeside                            map[string]known.Patterns
	Binaries, BinariesBeside, WithBinaries known.Patterns

	Piecemeal bool
}

// wholeFolder is the rule of a folder that is known only by worktreeCare.buildOutput.
var wholeFolder = &rule{Class: CompilerOutput, Makes: known.Patterns{"/*"}}

type ruleTable struct {
	Rule, Product []*rule
	Keys          struct{ Names, Except, Paths known.Patterns }
	Databases     struct {
		Names          known.Patterns
		Sides, Markers []string
	}
	Symbols struct {
		Names  known.Patterns
		Builds []string
	}

	// Every folder of a worktree is looked up, so the rules are indexed.
	byName    map[string][]folderPattern
	wildcards []folderPattern // those whose last part is no plain name
	known     []*rule         // those with a KnownBy
	products  []folderPattern
}

// folderPattern is one of a rule's Folders.
type folderPattern struct {
	rule    *rule
	pattern string
	name    string // the pattern's last part
}

func (r *rule) folderPatterns() []folderPattern {
	var all []folderPattern
	for _, pattern := range r.Folders {
		all = append(all, folderPattern{rule: r, pattern: pattern, name: path.Base(pattern)})
	}
	return all
}

var builtIn = sync.OnceValue(func() *ruleTable {
	table := &ruleTable{byName: map[string][]folderPattern{}}
	meta, err := toml.Decode(rulesTOML, table)
	if err != nil {
		panic(err) // the table is part of the program
	}
	if unknown := meta.Undecoded(); len(unknown) > 0 {
		panic("rules.toml has the unknown key " + unknown[0].String())
	}
	for _, r := range table.Rule {
		if len(r.KnownBy) > 0 {
			table.known = append(table.known, r)
		}
		for _, entry := range r.folderPatterns() {
			if entry.name[0] == '*' {
				table.wildcards = append(table.wildcards, entry)
			} else {
				table.byName[entry.name] = append(table.byName[entry.name], entry)
			}
		}
	}
	for _, r := range table.Product {
		r.Class = products
		table.products = append(table.products, r.folderPatterns()...)
	}
	return table
})

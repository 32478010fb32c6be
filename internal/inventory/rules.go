package inventory

import (
	_ "embed"
	"path"
	"sync"

	"github.com/BurntSushi/toml"
)

//go:embed rules.toml
var rulesTOML string

// rule is one kind of build output. The head of rules.toml explains the fields.
type rule struct {
	Folders, Beside, Only patterns
	Inside, Without       string
	Clone                 bool

	Class    Class
	Command  string
	Commands []struct{ File, Run string }
	Locks    []string
	Stamps   patterns

	Makes, Own     patterns
	MakesBeside    map[string]patterns
	Binaries       []string
	BinariesBeside string
}

// wholeFolder is the rule of a folder that is known only by its cache tag, or by worktreeCare.buildOutput.
var wholeFolder = &rule{Class: CompilerOutput, Makes: patterns{"/*"}}

type ruleTable struct {
	Rule      []*rule
	Keys      struct{ Names, Except, Paths patterns }
	Databases struct {
		Names          patterns
		Sides, Markers []string
	}
	Symbols struct {
		Names  patterns
		Builds []string
	}

	// Every folder of a worktree is looked up, so the rules are indexed.
	byName    map[string][]folderPattern
	wildcards []folderPattern // those whose last part is no plain name
}

// folderPattern is one of a rule's Folders.
type folderPattern struct {
	rule    *rule
	pattern string
	name    string // the pattern's last part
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
		for _, pattern := range r.Folders {
			entry := folderPattern{rule: r, pattern: pattern, name: path.Base(pattern)}
			if entry.name[0] == '*' {
				table.wildcards = append(table.wildcards, entry)
			} else {
				table.byName[entry.name] = append(table.byName[entry.name], entry)
			}
		}
	}
	return table
})

// Package hooks embeds the scripts that git hooks, shims and the timer call, OpenCode's plugin, and the skill.
// `install` writes them out with each @NAME@ filled in.
package hooks

import (
	"embed"
	"strings"
)

//go:embed claim pass post-checkout reference-transaction run session opencode.js SKILL.md
var files embed.FS

// Fill returns the named file with its placeholders replaced. The pairs are each a @NAME@ and its value.
func Fill(name string, pairs ...string) []byte {
	template, err := files.ReadFile(name)
	if err != nil {
		panic(err) // the file is part of the program
	}
	return []byte(strings.NewReplacer(pairs...).Replace(string(template)))
}

// Package completions embeds the shells' completion scripts, which ask the program for the words.
package completions

import "embed"

// Files holds them, each named for its shell.
//
//go:embed bash zsh fish
var Files embed.FS

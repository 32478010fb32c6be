// Package hooks embeds the git hooks, the session shim and the agent plugin. `install` copies
// them to the data folder, with each @NAME@ filled in.
package hooks

import "embed"

// Files holds them all.
//
//go:embed claim pass post-checkout reference-transaction run session opencode.js
var Files embed.FS

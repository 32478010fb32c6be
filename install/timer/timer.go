// Package timer embeds the units that run passes on machines where nobody runs git.
package timer

import "embed"

// Files holds the units. `install --timer` fills in @RUN@.
//
//go:embed *.service *.timer *.plist
var Files embed.FS

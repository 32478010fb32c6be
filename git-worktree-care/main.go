// Command git-worktree-care makes a machine clean up after its coding agents.
package main

import (
	"os"

	"worktree-care/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:]))
}

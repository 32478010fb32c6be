package text

import (
	"os"
	"path/filepath"
	"strings"

	"worktree-care/internal/pathname"
)

// Tilde shortens a path under the home folder for display.
func Tilde(path string) string {
	if home := filepath.Clean(os.Getenv("HOME")); len(home) > 1 && pathname.Within(path, home) {
		return "~" + path[len(home):]
	}
	return path
}

// ShellPath makes a path one word of a command that is shown for pasting, with ~ for the home folder.
func ShellPath(path string) string {
	if rest, inHome := strings.CutPrefix(Tilde(path), "~/"); inHome {
		return "~/" + ShellQuote(rest)
	}
	return ShellQuote(path)
}

package text

import (
	"os"
	"path/filepath"

	"worktree-care/internal/pathname"
)

// Tilde shortens a path under the home folder for display.
func Tilde(path string) string {
	if home := filepath.Clean(os.Getenv("HOME")); len(home) > 1 && pathname.Within(path, home) {
		return "~" + path[len(home):]
	}
	return path
}

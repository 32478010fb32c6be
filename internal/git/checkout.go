package git

import (
	"path/filepath"

	"worktree-care/internal/fileio"
)

// IsCheckout reports whether dir has a .git, sound or not.
func IsCheckout(dir string) bool { return fileio.Exists(dir + "/.git") }

// CheckoutOf returns the nearest folder at or above dir that has a .git, or else dir.
func CheckoutOf(dir string) string {
	for top := dir; top != filepath.Dir(top); top = filepath.Dir(top) {
		if IsCheckout(top) {
			return top
		}
	}
	return dir
}

package setup

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// searchPathForPasses is this command's PATH. With it, a pass finds the same git, and the programs of preRemove.
func searchPathForPasses() string {
	var dirs []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if filepath.IsAbs(dir) && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return strings.Join(dirs, string(filepath.ListSeparator))
}

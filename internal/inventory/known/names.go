package known

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// IsDesktopLitter reports whether a file of that name is one that a file manager leaves in any folder
// that it shows. It is archived like any other, but is nobody's work.
func IsDesktopLitter(name string) bool {
	return name == ".DS_Store" || name == "Thumbs.db"
}

// toolCaches are written in a dependency folder whenever its packages are used.
var toolCaches = Patterns{
	".cache", ".vite", ".vite-temp", ".vitest", ".tmp", ".astro", ".prisma", "__pycache__", "*.pyc", "*.tsbuildinfo",
	"xcuserdata", ".lock", ".pnpm-workspace-state*", ".vue-global-types",
}

// IsToolCache reports whether an entry at the top of a dependency folder is made by using the packages.
// It is about the checkout's own sources, often by their absolute paths, and so is no part of an install.
func IsToolCache(name string) bool { return toolCaches.MatchName(name) }

// IsVacant reports whether nothing is at path but, at most, an empty folder.
func IsVacant(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.IsDir() {
		return err != nil
	}
	entries, err := os.ReadDir(path)
	return err == nil && len(entries) == 0
}

// LacksInstall reports whether nothing is at the place of a dependency folder but, at most, the caches of tools.
func LacksInstall(place string) bool { return LacksInstallAs(place, filepath.Base(place)) }

// LacksInstallAs is LacksInstall for a folder that was renamed from that name.
func LacksInstallAs(dir, name string) bool {
	info, err := os.Lstat(dir)
	if err != nil || !info.IsDir() {
		return err != nil
	}
	entries, err := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return err == nil && IsNoInstall(name, names)
}

// IsNoInstall reports whether a dependency folder with those entries has only what tools leave there as they run.
func IsNoInstall(folderName string, entries []string) bool {
	return !slices.ContainsFunc(entries, func(name string) bool {
		// No package's name starts with a dot.
		hidden := folderName == NodeModules && strings.HasPrefix(name, ".") && !InstallersEntries.MatchName(name)
		return !hidden && !IsToolCache(name) && !IsDesktopLitter(name)
	})
}

// InstallersEntries are the hidden names in a node_modules that belong to an install.
var InstallersEntries = Patterns{
	".bin", ".package-lock.json", ".modules.yaml", ".pnpm", ".yarn-*", ".store", ".deno", ".bun", ".staging",
}

// NodeModules is the dependency folder of npm and its like.
const NodeModules = "node_modules"

package inventory

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"worktree-care/internal/pathname"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// PackageCache is a folder where a package manager keeps what it has fetched or built, for all projects.
type PackageCache struct {
	Tool    string
	Title   string
	Path    string
	Command string // prunes it; we never run it
}

// cacheKind says where a tool keeps one of its caches.
type cacheKind struct {
	tool, title string
	// chosen are the places that variables name, of which the first counts. With none, each usual one does.
	chosen, usual []string
	command       string // "" if the tool has none, and the folder is simply deleted
}

// cacheKinds has the usual places of both Linux and macOS.
func cacheKinds(dirs state.Dirs) []cacheKind {
	home := dirs.Home
	xdgCache := filepath.Dir(dirs.Cache)
	xdgData := filepath.Dir(dirs.Data)
	macCaches := home + "/Library/Caches"
	return []cacheKind{
		{
			tool: "npm", title: "npm cache", command: "npm cache clean --force",
			chosen: []string{under("npm_config_cache", ""), under("NPM_CONFIG_CACHE", "")},
			usual:  []string{home + "/.npm"},
		},
		{
			tool: "pnpm", title: "pnpm store", command: "pnpm store prune",
			chosen: []string{
				under("pnpm_config_store_dir", ""), under("PNPM_CONFIG_STORE_DIR", ""),
				under("npm_config_store_dir", ""), under("NPM_CONFIG_STORE_DIR", ""), under("PNPM_HOME", "store"),
			},
			usual: []string{xdgData + "/pnpm/store", home + "/Library/pnpm/store", home + "/.pnpm-store"},
		},
		{
			tool: "yarn", title: "yarn cache", command: "yarn cache clean",
			chosen: []string{under("YARN_CACHE_FOLDER", "")},
			usual:  []string{xdgCache + "/yarn", macCaches + "/Yarn"},
		},
		{
			tool: "yarn", title: "yarn global cache", command: "yarn cache clean --mirror",
			chosen: []string{under("YARN_GLOBAL_FOLDER", "cache")},
			usual:  []string{home + "/.yarn/berry/cache", xdgData + "/yarn/berry/cache"},
		},
		{
			tool: "bun", title: "bun cache", command: "bun pm cache rm",
			chosen: []string{under("BUN_INSTALL_CACHE_DIR", ""), under("BUN_INSTALL", "install/cache")},
			usual:  []string{home + "/.bun/install/cache", xdgCache + "/.bun/install/cache"},
		},
		{
			tool: "go", title: "Go module cache", command: "go clean -modcache",
			chosen: []string{under("GOMODCACHE", ""), goModulesInGoPath()},
			usual:  []string{home + "/go/pkg/mod"},
		},
		{
			tool: "go", title: "Go build cache", command: "go clean -cache",
			chosen: []string{under("GOCACHE", "")},
			usual:  []string{xdgCache + "/go-build", macCaches + "/go-build"},
		},
		{
			tool: "cargo", title: "cargo registry cache",
			chosen: []string{under("CARGO_HOME", "registry")},
			usual:  []string{home + "/.cargo/registry"},
		},
		{
			tool: "cargo", title: "cargo git cache",
			chosen: []string{under("CARGO_HOME", "git")},
			usual:  []string{home + "/.cargo/git"},
		},
		{
			tool: "pip", title: "pip cache", command: "pip cache purge",
			chosen: []string{under("PIP_CACHE_DIR", "")},
			usual:  []string{xdgCache + "/pip", macCaches + "/pip"},
		},
		{
			tool: "uv", title: "uv cache", command: "uv cache clean",
			chosen: []string{under("UV_CACHE_DIR", "")},
			usual:  []string{xdgCache + "/uv", macCaches + "/uv"},
		},
		{
			tool: "gradle", title: "Gradle cache",
			chosen: []string{under("GRADLE_USER_HOME", "caches")},
			usual:  []string{home + "/.gradle/caches"},
		},
	}
}

// under returns a path in the folder that a variable names, or "" if it names none.
func under(variable, rel string) string {
	dir := pathname.ExpandHome(os.Getenv(variable))
	if !filepath.IsAbs(dir) { // such as GOCACHE=off
		return ""
	}
	return filepath.Join(dir, rel)
}

func goModulesInGoPath() string {
	list := filepath.SplitList(os.Getenv("GOPATH"))
	if len(list) == 0 || !filepath.IsAbs(list[0]) {
		return ""
	}
	return filepath.Join(list[0], "pkg/mod")
}

// PackageCaches lists the caches that are on this machine. It runs no tool, and reads no tool's settings file.
func PackageCaches(dirs state.Dirs) []PackageCache {
	var caches []PackageCache
	for _, kind := range cacheKinds(dirs) {
		places := kind.usual
		if chosen := cmp.Or(kind.chosen...); chosen != "" {
			places = []string{chosen}
		}
		for _, place := range places {
			path := pathname.Real(place)
			info, err := os.Stat(path)
			listed := slices.ContainsFunc(caches, func(c PackageCache) bool { return c.Path == path })
			if err != nil || !info.IsDir() || listed || pathname.Within(dirs.Home, path) {
				continue
			}
			command := cmp.Or(kind.command, "rm -rf "+text.ShellPath(path))
			caches = append(caches, PackageCache{Tool: kind.tool, Title: kind.title, Path: path, Command: command})
		}
	}
	return caches
}

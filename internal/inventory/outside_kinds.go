package inventory

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"howett.net/plist"

	"worktree-care/internal/fileio"
	"worktree-care/internal/inventory/known"
	"worktree-care/internal/pathname"
	"worktree-care/internal/state"
)

// outsideKind is a tool that keeps a folder of output for each project, outside the project.
type outsideKind struct {
	tool string
	// usual lists the tool's folders in its usual places, on any platform.
	usual func(state.Dirs) []string
	// linked, if set, lists folders in other places that a worktree links to. They need the same proof.
	linked func(worktree string) []string
	// marker is the file at the top of a folder in which owner finds the path of the project.
	marker string
	owner  func(marker []byte) string
	// pidFile, if set, names the server that the tool runs for a folder.
	pidFile string
	// rule lists what the tool makes at the top of a folder. The rest is data.
	rule *rule
	// divided are the folders there in which the rule lists only some entries.
	divided known.Patterns
}

var outsideKinds = []*outsideKind{
	{
		tool:   "Xcode",
		usual:  derivedDataFolders,
		marker: "info.plist",
		owner:  xcodeWorkspace,
		rule: &rule{
			Makes: known.Patterns{
				"/info.plist", "/scm.plist", "*.noindex/", "/Index", "/Logs", "/TextIndex", "/SymbolCache",
				"/ModuleCache", "/TestResults", "/OpenQuickly-*", "/SourcePackages",
			},
			Binaries: known.Patterns{"/Build/Products/*"},
			WithBinaries: known.Patterns{
				"*.{app,appex,framework,xctest,bundle,dSYM}/", "PackageFrameworks/", "*.swiftmodule", "*.o",
			},
			Own: known.Patterns{"build.db*", "/TestResults/metadata.db*", "/Logs/*/*.xcresult/database.sqlite3*"},
		},
		divided: known.Patterns{"Build"},
	},
	{
		tool:    "Bazel",
		usual:   bazelOutputBases,
		linked:  linkedOutputBases,
		marker:  "DO_NOT_BUILD_HERE",
		owner:   func(marker []byte) string { return strings.TrimRight(string(marker), "\r\n") },
		pidFile: "server/server.pid.txt",
		rule: &rule{
			Makes: known.Patterns{
				"/DO_NOT_BUILD_HERE", "/README", "/execroot", "/external", "/action_cache", "/action_outs", "/sandbox",
				"/sandbox_stash", "/_moved_trash_dir", "/bazel-workers", "/modextwd", "/install", "/server", "/lock",
				"/command.log", "/command*.profile.gz", "/java.log*", "/javalog.properties", "/*.rawproto",
			},
		},
	},
}

func derivedDataFolders(dirs state.Dirs) []string {
	return glob(dirs.Home, "Library/Developer/Xcode/DerivedData/*")
}

func xcodeWorkspace(marker []byte) string {
	var info struct {
		WorkspacePath string `plist:"WorkspacePath"`
	}
	if _, err := plist.Unmarshal(marker, &info); err != nil {
		return ""
	}
	return info.WorkspacePath
}

func bazelOutputBases(dirs state.Dirs) []string {
	xdgCacheHome := filepath.Dir(dirs.Cache)
	roots := []string{
		xdgCacheHome + "/bazel", dirs.Home + "/.cache/bazel", dirs.Home + "/Library/Caches/bazel", "/var/tmp",
	}
	var bases []string
	for _, root := range roots {
		bases = append(bases, glob(root, "_bazel_*/*")...)
	}
	return bases
}

// linkedOutputBases finds a base that --output_base or --output_user_root has put elsewhere.
func linkedOutputBases(worktree string) []string {
	target, _ := os.Readlink(filepath.Join(worktree, "bazel-out")) // most worktrees have none
	base, _, found := strings.Cut(target, "/execroot/")
	if !found || !filepath.IsAbs(base) {
		return nil
	}
	return []string{filepath.Clean(base)}
}

// glob takes dir as it is, whatever characters it has.
func glob(dir, pattern string) []string {
	paths, _ := fs.Glob(os.DirFS(dir), pattern) // the patterns are ours
	for i, path := range paths {
		paths[i] = filepath.Join(dir, path)
	}
	return paths
}

// claim is a folder of output, and the project that it names as its owner.
type claim struct {
	kind          *outsideKind
	path, project string
}

// usualClaims reads the folders in the tools' usual places.
func usualClaims(dirs state.Dirs) []claim {
	var claims []claim
	for _, kind := range outsideKinds {
		claims = append(claims, kind.claimsOf(kind.usual(dirs))...)
	}
	return claims
}

// claimsOf passes over a folder or a marker that is only a link, since that says nothing of what it leads to.
func (k *outsideKind) claimsOf(folders []string) []claim {
	const maxMarker = 1 << 20
	var claims []claim
	for _, path := range folders {
		marker := filepath.Join(path, k.marker)
		if isSymlink(path) || isSymlink(marker) {
			continue
		}
		content, err := fileio.ReadFile(marker, maxMarker)
		if err != nil {
			continue
		}
		if project := k.owner(content); filepath.IsAbs(project) {
			claims = append(claims, claim{kind: k, path: pathname.Real(path), project: pathname.Real(project)})
		}
	}
	return claims
}

func isSymlink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

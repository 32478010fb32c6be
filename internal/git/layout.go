package git

import (
	"path/filepath"
	"strings"
)

// Names in a worktree's admin folder, or in the git folder of a submodule.
const (
	IndexName          = "index"
	HeadName           = "HEAD"
	ConfigName         = "config"
	WorktreeConfigName = "config.worktree"
	GitDirLinkName     = "gitdir"    // holds the path of the worktree's .git file
	CommonDirLinkName  = "commondir" // holds the path of the shared git folder
	ModulesName        = "modules"   // the git folders of submodules
	WorktreesName      = "worktrees" // the admin folders of linked worktrees
)

// LockSuffix ends the name of the file by which a running git holds the index, a ref or a config.
const LockSuffix = ".lock"

// IsWriteLock reports whether a file in a git folder is such a lock.
func IsWriteLock(name string) bool { return strings.HasSuffix(name, LockSuffix) }

// IsSharedIndex reports whether a file in a git folder is the shared part of a split index.
func IsSharedIndex(name string) bool { return strings.HasPrefix(name, "sharedindex.") }

// HasGitDirEntries reports whether a folder looks like a git folder, given a test for its entries.
func HasGitDirEntries(has func(name string) bool) bool {
	return has(HeadName) && has("objects") && has("refs")
}

// AdminDirPath is the admin folder of that name in a shared git folder.
func AdminDirPath(gitDir, name string) string { return filepath.Join(gitDir, WorktreesName, name) }

// ShallowPath is the file that lists where the history of a shallow clone ends.
func ShallowPath(gitDir string) string { return filepath.Join(gitDir, "shallow") }

// SharedRulePaths returns the repository's and the system's files of ignore rules and attributes.
func SharedRulePaths(gitDir string) []string {
	return []string{gitDir + "/info/exclude", gitDir + "/info/attributes", "/etc/gitattributes"}
}

// UserRulePaths returns the user's files of ignore rules and attributes. One may be relative to the worktree.
func UserRulePaths(c Config) []string {
	return []string{c.UserFile("core.excludesFile", "ignore"), c.UserFile("core.attributesFile", "attributes")}
}

package donor

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"

	"worktree-care/internal/fileio"
	"worktree-care/internal/text"
)

// MaxInput is the most that is read of a lock file, a manifest or a patch.
const MaxInput = 128 << 20

// InstalledFor is what a dependency folder was installed for, as far as that is known. Only Inspect completes it.
type InstalledFor struct {
	LockFile   text.Raw `toml:"lock_file,omitempty"` // relative to the worktree
	LockSHA256 string   `toml:"lock_sha256,omitempty"`
	// Recipe is that of its Project, if any checkout with the same could use the folder as it is.
	// RecipeFolders says how many folders make up that install.
	Recipe        string `toml:"recipe,omitempty"`
	RecipeFolders int    `toml:"recipe_folders,omitzero"`
}

// LockFiles reads each lock file of the worktree at Path once, however many folders were installed for it.
type LockFiles struct {
	Path    string
	digests map[text.Raw]string
}

// Changed reports whether the worktree now has another lock file than a folder was installed for, or none.
func (l *LockFiles) Changed(i InstalledFor) bool {
	return i.LockSHA256 != "" && l.DigestOf(i.LockFile) != i.LockSHA256
}

// DigestOf returns "" if there is no lock file to read.
func (l *LockFiles) DigestOf(rel text.Raw) string {
	digest, known := l.digests[rel]
	if known || !filepath.IsLocal(string(rel)) {
		return digest
	}
	if data, err := fileio.ReadFile(filepath.Join(l.Path, string(rel)), MaxInput); err == nil {
		digest = digestOf(data)
	}
	if l.digests == nil {
		l.digests = map[text.Raw]string{}
	}
	l.digests[rel] = digest
	return digest
}

func digestOf(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

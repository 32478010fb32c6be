package inventory

import (
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"

	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/text"
)

// maxInput is the most that is read of a lock file, a manifest or a patch.
const maxInput = 128 << 20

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
	return i.LockSHA256 != "" && l.digestOf(i.LockFile) != i.LockSHA256
}

// digestOf returns "" if there is no lock file to read.
func (l *LockFiles) digestOf(rel text.Raw) string {
	digest, known := l.digests[rel]
	if known || !filepath.IsLocal(string(rel)) {
		return digest
	}
	if data, err := fileio.ReadFile(filepath.Join(l.Path, string(rel)), maxInput); err == nil {
		digest = digestOf(data)
	}
	if l.digests == nil {
		l.digests = map[text.Raw]string{}
	}
	l.digests[rel] = digest
	return digest
}

func digestOf(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// lockFileFor returns the nearest of a rule's lock files to the folder at rel, or "".
func (p prover) lockFileFor(r *rule, rel string) string {
	for rel != "." {
		rel = path.Dir(rel)
		for _, name := range r.Locks {
			if lock := p.folderAt(rel).Child(name); lock != nil && !lock.IsDir() {
				return path.Join(rel, name)
			}
		}
	}
	return ""
}

// findInstalledFor completes InstalledFor in each dependency folder. It needs their OnlyCopy.
func (w *Worktree) findInstalledFor() {
	byPath := map[string]*DependencyFolder{}
	locks := LockFiles{Path: w.Path}
	for i := range w.Files.Dependencies {
		d := &w.Files.Dependencies[i]
		byPath[d.Path] = d
		d.LockSHA256 = locks.digestOf(d.LockFile)
	}
	for rel, d := range byPath {
		if d.Node.Name == nodeModules && newestStamp(d.Node) != nil {
			w.findRecipe(path.Dir(rel), byPath)
		}
	}
}

// findRecipe marks the folders of the project in dir, if together they are an install that others could use.
func (w *Worktree) findRecipe(dir string, byPath map[string]*DependencyFolder) {
	project, err := ReadProject(w.Path, dir)
	if err != nil {
		return
	}
	folders := map[string]*folder.Node{}
	for _, rel := range project.Folders() {
		switch d := byPath[rel]; {
		case d != nil && d.OnlyCopy == "":
			folders[rel] = d.Node
		case w.Files.Root.Find(rel) != nil:
			return
		}
	}
	if project.checkInstall(folders) != nil {
		return
	}
	for rel := range folders {
		byPath[rel].Recipe = project.Recipe()
		byPath[rel].RecipeFolders = len(folders)
	}
}

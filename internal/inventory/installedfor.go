package inventory

import (
	"path"

	"worktree-care/internal/folder"
	"worktree-care/internal/inventory/donor"
	"worktree-care/internal/inventory/known"
)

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
	locks := donor.LockFiles{Path: w.Path}
	for i := range w.Files.Dependencies {
		d := &w.Files.Dependencies[i]
		byPath[d.Path] = d
		d.LockSHA256 = locks.DigestOf(d.LockFile)
	}
	for rel, d := range byPath {
		if d.Node.Name == known.NodeModules && donor.NewestStamp(d.Node) != nil {
			w.findRecipe(path.Dir(rel), byPath)
		}
	}
}

// findRecipe marks the folders of the project in dir, if together they are an install that others could use.
func (w *Worktree) findRecipe(dir string, byPath map[string]*DependencyFolder) {
	project, err := donor.ReadProject(w.Path, dir)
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
	if project.CheckInstall(folders) != nil {
		return
	}
	for rel := range folders {
		byPath[rel].Recipe = project.Recipe()
		byPath[rel].RecipeFolders = len(folders)
	}
}

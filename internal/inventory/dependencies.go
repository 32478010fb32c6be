package inventory

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"

	"worktree-care/internal/folder"
	"worktree-care/internal/inventory/known"
	"worktree-care/internal/text"
)

// venvConfig is the file that marks a virtual environment of Python.
const venvConfig = "pyvenv.cfg"

func (p prover) describeDependency(rel string, dir *folder.Node, r *rule) DependencyFolder {
	d := DependencyFolder{Path: rel, Node: dir, Installer: p.installerOf(rel, dir), rule: r}
	d.LockFile = text.Raw(p.lockFileFor(r, rel))
	return d
}

// installerOf names the tool that made the folder, if it is one that links files from a store of its own.
func (p prover) installerOf(rel string, dir *folder.Node) string {
	has := func(name string) bool { return dir.Child(name) != nil }
	if has("conda-meta") || strings.HasSuffix(rel, ".pixi/envs") {
		return "conda"
	}
	if config := dir.Child(venvConfig); config != nil && config.IsFile() {
		if bytes.Contains(p.read(rel+"/"+venvConfig, 4096), []byte("\nuv = ")) {
			return "uv"
		}
		return ""
	}
	if dir.Name != known.NodeModules || has(".package-lock.json") || has(".yarn-integrity") || has(".yarn-state.yml") {
		return ""
	}
	if has(".modules.yaml") {
		return "pnpm"
	}
	bunLocks := known.Patterns{"bun.lock", "bun.lockb"}
	if has(".bun") || len(bunLocks.Files(p.folderAt(path.Dir(rel)))) > 0 {
		return "bun"
	}
	return ""
}

func sortedByPath(folders []DependencyFolder) []DependencyFolder {
	slices.SortFunc(folders, func(a, b DependencyFolder) int { return strings.Compare(a.Path, b.Path) })
	return folders
}

// findOnlyCopies sets OnlyCopy in each dependency folder, and Products. It runs git in every clone.
func (w *Worktree) findOnlyCopies(ctx context.Context) {
	p := prover{dir: w.Path, root: w.Files.Root}
	for i := range w.Files.Dependencies {
		d := &w.Files.Dependencies[i]
		d.OnlyCopy = w.workInClones(ctx, d)
		if d.OnlyCopy != "" {
			continue
		}
		if edit := p.findHandEdit(d); edit != "" {
			d.OnlyCopy = "an edit to " + edit
		}
	}
	w.Files.Products = p.findProducts(w.Files)
}

// workInClones names the first thing that only a clone in the folder has, or returns "".
func (w *Worktree) workInClones(ctx context.Context, d *DependencyFolder) string {
	found := ""
	d.Node.Visit(d.Path, func(rel string, n *folder.Node) bool {
		if found != "" || !n.IsDir() || n.Name == ".git" {
			return false
		}
		if !hasRepositoryEntries(n) {
			return true
		}
		work, err := w.workInClone(ctx, rel, n)
		if err != nil {
			work = "a clone that git cannot read, " + rel
		}
		found = work
		return hasDotGit(n)
	})
	return found
}

package inventory

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"worktree-care/internal/folder"
	"worktree-care/internal/text"
)

// installSlack is how long after its stamp an install may still write files.
const installSlack = 10 * time.Second

// venvConfig is the file that marks a virtual environment of Python.
const venvConfig = "pyvenv.cfg"

// toolCaches are written in a dependency folder whenever its packages are used.
var toolCaches = patterns{
	".cache", ".vite", ".vite-temp", ".vitest", ".tmp", ".astro", ".prisma", "__pycache__", "*.pyc", "*.tsbuildinfo",
	"xcuserdata", ".lock", ".pnpm-workspace-state*",
}

func (p prover) describeDependency(rel string, dir *folder.Node, r *rule) DependencyFolder {
	d := DependencyFolder{Path: rel, Node: dir, stampedAt: newestTime(r.Stamps.files(dir))}
	d.LockFile = text.Raw(p.lockFileFor(r, rel))
	d.Installer = p.installerOf(d)
	if d.Installer == "bun" {
		d.stampedAt = oldestPackageTime(dir) // it writes no stamp
	}
	if d.Installer != "" {
		d.InstalledAt = d.stampedAt
	}
	return d
}

// installerOf names the tool that made the folder, if it is one that links files from a store of its own.
func (p prover) installerOf(d DependencyFolder) string {
	has := func(name string) bool { return d.Node.Child(name) != nil }
	if config := d.Node.Child(venvConfig); config != nil && config.IsFile() {
		if bytes.Contains(p.read(d.Path+"/"+venvConfig, 4096), []byte("\nuv = ")) {
			return "uv"
		}
		return ""
	}
	if d.Node.Name != "node_modules" || has(".package-lock.json") || has(".yarn-integrity") || has(".yarn-state.yml") {
		return ""
	}
	if has(".modules.yaml") {
		return "pnpm"
	}
	bunLocks := patterns{"bun.lock", "bun.lockb"}
	if has(".bun") || len(bunLocks.files(p.folderAt(path.Dir(d.Path)))) > 0 {
		return "bun"
	}
	return ""
}

func newestTime(files []*folder.Node) time.Time {
	var newest time.Time
	for _, file := range files {
		if file.ModTime().After(newest) {
			newest = file.ModTime()
		}
	}
	return newest
}

// oldestPackageTime is no later than the install, whatever has been edited since.
func oldestPackageTime(dir *folder.Node) time.Time {
	oldest := dir.ModTime()
	for i := range dir.Children {
		if child := &dir.Children[i]; child.IsDir() && child.ModTime().Before(oldest) {
			oldest = child.ModTime()
		}
	}
	return oldest
}

func sortedByPath(folders []DependencyFolder) []DependencyFolder {
	slices.SortFunc(folders, func(a, b DependencyFolder) int { return strings.Compare(a.Path, b.Path) })
	return folders
}

// findOnlyCopies sets OnlyCopy in each dependency folder. It runs git in every clone.
func (w *Worktree) findOnlyCopies(ctx context.Context) {
	for i := range w.Files.Dependencies {
		d := &w.Files.Dependencies[i]
		d.OnlyCopy = w.workInClones(ctx, d)
		if d.OnlyCopy == "" {
			d.OnlyCopy = d.handEdit(installSlack)
		}
	}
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

// handEdit names the first file that is newer than the install by more than slack, or returns "".
func (d *DependencyFolder) handEdit(slack time.Duration) string {
	if d.stampedAt.IsZero() {
		return ""
	}
	installEnd := d.stampedAt.Add(slack)
	found := ""
	d.Node.Visit(d.Path, func(rel string, n *folder.Node) bool {
		if found != "" {
			return false
		}
		if n.IsDir() {
			return n.Name != ".git" && !toolCaches.matchName(n.Name)
		}
		if n.IsFile() && n.ModTime().After(installEnd) && !toolCaches.matchName(n.Name) && !IsDesktopLitter(n.Name) {
			found = "an edit to " + rel
		}
		return false
	})
	return found
}

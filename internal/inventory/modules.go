package inventory

import (
	"path"
	"path/filepath"
	"strings"

	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
)

// minSharedModule is the size below which a submodule is simply stored, which keeps its files as they are.
const minSharedModule = 64 << 10

// Module is the repository of a submodule, of which the main checkout has a copy.
type Module struct {
	GitDir      string                  // in the admin folder
	Copy        string                  // the git folder of the main checkout's copy
	Checkout    string                  // in the worktree, or "" if it is not checked out
	ObjectFiles map[string]*folder.Node // its packs and loose objects, by their path in its objects folder
	LFSFiles    map[string]*folder.Node // its LFS objects that the copy has too, by their path in the admin folder
	Size        int64                   // of the ObjectFiles, and at least minSharedModule
}

// CopyLFS is the folder of the copy's LFS objects.
func (m Module) CopyLFS() string { return git.Client{GitDir: m.Copy}.LFSObjects() }

// ModulesWithCopy returns the submodules for which the main checkout's copy may stand in.
func (w *Worktree) ModulesWithCopy(root, admin *folder.Node, checkedOut []Submodule) (modules []Module) {
	top := admin.Child(git.ModulesName)
	if top == nil {
		return nil
	}
	top.Visit(git.ModulesName, func(rel string, dir *folder.Node) bool {
		m := Module{GitDir: rel, Copy: filepath.Join(w.Repo.GitDir, rel)}
		if !isGitDir(dir) || !git.IsGitDir(m.Copy) || !m.readObjectFiles(dir.Child(git.ObjectsName)) {
			return true
		}
		m.readLFSFiles(admin)
		size := m.Size
		for _, s := range checkedOut {
			if s.GitDir == rel {
				m.Checkout = s.Path
				size += sizeOfFiles(root.Find(s.Path))
			}
		}
		m.Size = max(m.Size, minSharedModule)
		if size >= minSharedModule || len(m.LFSFiles) > 0 {
			modules = append(modules, m)
		}
		return true
	})
	return modules
}

func sizeOfFiles(dir *folder.Node) (size int64) {
	dir.Each(func(n *folder.Node) {
		if n.IsFile() {
			size += n.Size
		}
	})
	return size
}

// readObjectFiles reports whether it knows every file. It does not in a partial clone, or with alternates.
func (m *Module) readObjectFiles(objects *folder.Node) (allKnown bool) {
	if objects == nil || !objects.IsDir() {
		return false
	}
	allKnown = true
	m.ObjectFiles = map[string]*folder.Node{}
	objects.Visit("", func(rel string, n *folder.Node) bool {
		_, isLoose := git.LooseID(rel)
		switch {
		case n.IsFile() && (isLoose || git.IsPackFile(rel)):
			m.ObjectFiles[rel] = n
			m.Size += n.Size
		case !n.IsDir() && !git.IsCommitGraph(rel):
			allKnown = false
		}
		return true
	})
	return allKnown
}

func (m *Module) readLFSFiles(admin *folder.Node) {
	m.LFSFiles = map[string]*folder.Node{}
	top := git.Client{GitDir: m.GitDir}.LFSObjects()
	objects := admin.Find(top)
	if objects == nil {
		return
	}
	objects.Visit(top, func(rel string, n *folder.Node) bool {
		isObject := n.IsFile() && git.OID(path.Base(rel)).Valid()
		if isObject && fileio.Exists(m.CopyLFS()+strings.TrimPrefix(rel, top)) {
			m.LFSFiles[rel] = n
		}
		return true
	})
}

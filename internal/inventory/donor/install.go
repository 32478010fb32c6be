package donor

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"worktree-care/internal/folder"
	"worktree-care/internal/inventory/known"
)

// The files that npm, yarn 1 and later yarns write into the top folder when they have installed it.
const (
	npmStamp     = ".package-lock.json"
	yarnOneStamp = ".yarn-integrity"
	yarnStamp    = ".yarn-state.yml"
)

// coarseTime is the step of the clock on the coarsest file systems.
const coarseTime = time.Second

// ErrNotInstalled is for a checkout that lacks the dependency folders of a project.
var ErrNotInstalled = errors.New("it is not installed")

// CheckInstall says why the project's folders, given by their paths, should not be copied to another checkout.
func (p *Project) CheckInstall(folders map[string]*folder.Node) error {
	top := folders[p.TopFolder()]
	if top == nil {
		return ErrNotInstalled
	}
	stamp := NewestStamp(top)
	if stamp == nil || top.Child(".modules.yaml") != nil {
		return errors.New("neither npm nor yarn has finished an install there")
	}
	// Npm writes its stamp last. Yarn may go on to write the lock file, and to build packages.
	lockSlack := time.Duration(0)
	editSlack := coarseTime
	if stamp.Name != npmStamp {
		lockSlack = coarseTime
	}
	if stamp.Name != npmStamp || p.hasScripts {
		editSlack = InstallSlack
	}
	if p.Changed.After(stamp.ModTime().Add(lockSlack)) {
		return errors.New("its install is older than its lock file or its patches")
	}
	for _, rel := range p.Folders() {
		if folders[rel] == nil {
			continue
		}
		installEnd := stamp.ModTime().Add(editSlack)
		if edit := firstFileAfter(rel, folders[rel], installEnd); edit != "" {
			return errors.New("it has an edit to " + edit)
		}
		if err := p.checkEntries(rel, folders[rel], installEnd); err != nil {
			return err
		}
	}
	return p.checkStamp(stamp.Name, folders)
}

// firstFileAfter returns the path of the first file that is newer than then and is no tool's cache, or "".
func firstFileAfter(top string, dir *folder.Node, then time.Time) (found string) {
	dir.Visit(top, func(rel string, n *folder.Node) bool {
		if found != "" || n.Name == ".git" || known.IsToolCache(n.Name) || known.IsDesktopLitter(n.Name) {
			return false
		}
		if n.IsFile() && n.ModTime().After(then) {
			found = rel
		}
		return true
	})
	return found
}

// NewestStamp returns the file that an installer last wrote at the end of its work, or nil.
func NewestStamp(top *folder.Node) *folder.Node {
	var newest *folder.Node
	for _, stamp := range (known.Patterns{npmStamp, yarnOneStamp, yarnStamp}).Files(top) {
		if newest == nil || stamp.ModTime().After(newest.ModTime()) {
			newest = stamp
		}
	}
	return newest
}

// checkEntries looks for what a copy cannot have, and for the hand edits that leave no newer file.
func (p *Project) checkEntries(top string, dir *folder.Node, installEnd time.Time) (problem error) {
	dir.Visit(top, func(rel string, n *folder.Node) bool {
		if problem != nil || known.IsToolCache(n.Name) {
			return false
		}
		switch {
		case n.Mount || !n.Readable():
			problem = fmt.Errorf("%s is a mount, or cannot be read", rel)
		case n.IsSymlink():
			problem = p.checkLink(rel, n, installEnd)
		case n.IsDir() && n.Name == ".git":
			problem = fmt.Errorf("it has a clone, %s", path.Dir(rel))
		case n.IsDir() && n != dir && n.ModTime().After(installEnd) && !holdsByProduct(n):
			problem = fmt.Errorf("it has a change in the folder %s", rel)
		}
		return problem == nil
	})
	return problem
}

// holdsByProduct reports whether a folder has an entry that may have come with no edit, and moved its time.
func holdsByProduct(dir *folder.Node) bool {
	for i := range dir.Children {
		if name := dir.Children[i].Name; known.IsToolCache(name) || known.IsDesktopLitter(name) {
			return true
		}
	}
	return false
}

// checkLink refuses a symlink through which an edit in the copy would reach another checkout.
func (p *Project) checkLink(rel string, link *folder.Node, installEnd time.Time) error {
	target, err := os.Readlink(filepath.Join(p.Checkout, rel))
	switch {
	case err != nil:
		return err
	case strings.Contains(rel, "/build/node_gyp_bins/"): // node-gyp's link to Python, which only its build used
		return nil
	case filepath.IsAbs(target) || !filepath.IsLocal(path.Join(path.Dir(rel), target)):
		return fmt.Errorf("%s links to %s, which is not the same place from another worktree", rel, target)
	case link.ModTime().After(installEnd):
		return fmt.Errorf("it has a link that was made later, %s", rel)
	}
	return nil
}

// InstallSlack is the longest pause between the files of one package, and how long after its stamp an install may
// still write files.
const InstallSlack = 10 * time.Second

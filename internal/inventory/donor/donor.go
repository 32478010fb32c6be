package donor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/inventory/known"
)

// Install is the dependency folders of a project in one checkout, which another can use as they are.
type Install struct {
	Checkout string
	// Folders are by their paths in the checkout, and lack the caches that tools keep at their tops.
	Folders map[string]*folder.Node
	Caches  []string // the paths of those
}

// InstallIn returns the install of another checkout that would serve the project, or else why there is none.
func (p *Project) InstallIn(ctx context.Context, checkout string) (*Install, error) {
	if known.IsVacant(filepath.Join(checkout, p.TopFolder())) {
		return nil, ErrNotInstalled
	}
	for _, rel := range slices.Sorted(maps.Keys(p.inputs)) { // which is quicker than reading the whole project
		data, err := fileio.ReadFile(filepath.Join(checkout, p.Dir, rel), MaxInput)
		if err != nil || digestOfInput(rel, data) != p.inputs[rel] {
			return nil, fmt.Errorf("its %s differs", filepath.Join(p.Dir, rel))
		}
	}
	theirs, err := ReadProject(checkout, p.Dir)
	if err != nil {
		return nil, err
	}
	if theirs.Recipe() != p.Recipe() {
		return nil, errors.New("it has further lock files, manifests or patches")
	}
	install, err := theirs.readInstall(ctx)
	if err != nil {
		return nil, err
	}
	return install, theirs.CheckInstall(install.Folders)
}

func (p *Project) readInstall(ctx context.Context) (*Install, error) {
	install := &Install{Checkout: p.Checkout, Folders: map[string]*folder.Node{}}
	for _, rel := range p.Folders() {
		if !fileio.Exists(filepath.Join(p.Checkout, rel)) {
			continue
		}
		tree, caches, err := install.walk(ctx, rel)
		if err != nil {
			return nil, err
		}
		if !tree.IsDir() {
			return nil, fmt.Errorf("its %s is a link, and no folder", rel)
		}
		install.Folders[rel] = tree
		install.Caches = append(install.Caches, caches...)
	}
	return install, nil
}

// walk reads one of the folders, and takes the caches out.
func (i *Install) walk(ctx context.Context, rel string) (tree *folder.Node, caches []string, err error) {
	tree, err = folder.Walk(ctx, filepath.Join(i.Checkout, rel))
	if err != nil {
		return nil, nil, err
	}
	var packages []folder.Node
	for _, child := range tree.Children {
		if known.IsToolCache(child.Name) {
			caches = append(caches, rel+"/"+child.Name)
		} else {
			packages = append(packages, child)
		}
	}
	tree.Children = packages
	return tree, caches, nil
}

// CheckUnchanged makes sure that what was copied since the install was read is what was judged.
func (i *Install) CheckUnchanged(ctx context.Context) error {
	for rel, seen := range i.Folders {
		now, _, err := i.walk(ctx, rel)
		if err != nil {
			return err
		}
		if changed := seen.Difference(now); changed != "" {
			return fmt.Errorf("its %s changed while it was being copied", filepath.Join(rel, changed))
		}
	}
	return nil
}

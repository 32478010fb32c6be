package inventory

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory/known"
	"worktree-care/internal/lists"
	"worktree-care/internal/pathname"
	"worktree-care/internal/policy"
)

// Submodule is a submodule that is checked out.
type Submodule struct {
	Path   string // in the worktree
	GitDir string // in the admin folder
}

// moduleFacts is what the classifier notes of submodules, for the size of the archive.
type moduleFacts struct {
	admin        *folder.Node
	uneditedSize map[string]int64 // of the tracked files, by the submodule's git folder
}

func (f *moduleFacts) noteUnedited(gitDir string, co checkout, changed []string) {
	if f.uneditedSize == nil {
		f.uneditedSize = map[string]int64{}
	}
	isChanged := lists.Set(changed)
	for _, e := range co.index {
		if n := co.root.Find(e.Path); n != nil && n.IsFile() && !isChanged[e.Path] {
			f.uneditedSize[gitDir] += n.Size
		}
	}
}

// addCheckout takes in what git says of the checkout at prefix and of its submodules, and returns its changed paths.
func (s *classifier) addCheckout(ctx context.Context, prefix string, co checkout) (changed []string, err error) {
	for _, change := range co.status.Changes {
		changed = append(changed, change.Path)
	}
	for _, rel := range co.status.Ignored {
		s.ignored[folder.Join(prefix, rel)] = true
	}
	for _, e := range co.index {
		n := co.root.Find(e.Path)
		if n == nil || s.tracked[n] {
			continue
		}
		s.tracked[n] = true
		if e.Mode != git.ModeSubmodule {
			continue
		}
		dirty, err := s.addSubmodule(ctx, folder.Join(prefix, e.Path), n)
		if err != nil {
			return nil, fmt.Errorf("submodule %s: %w", e.Path, err)
		}
		if dirty && !slices.Contains(changed, e.Path) {
			changed = append(changed, e.Path)
		}
	}
	return changed, nil
}

func (s *classifier) addSubmodule(ctx context.Context, rel string, dir *folder.Node) (dirty bool, err error) {
	if dir.Child(".git") == nil {
		// Git shows nothing of files in one that is not checked out.
		return slices.ContainsFunc(dir.Children, func(n folder.Node) bool { return !known.IsDesktopLitter(n.Name) }), nil
	}
	gitDir, _ := git.DirOf(s.dir + "/" + rel)
	inAdmin, ours := strings.CutPrefix(gitDir, pathname.Real(s.w.Admin)+"/")
	if !ours {
		return false, nil // a repository in its own right: nested
	}
	c, err := git.Client{GitDir: gitDir, WorkTree: s.dir + "/" + rel, Timeout: s.w.Git.Timeout}.Configured(ctx)
	if err != nil {
		return false, err
	}
	co, err := readCheckout(ctx, c, dir)
	if err != nil {
		return false, err
	}
	s.Submodules = append(s.Submodules, Submodule{Path: rel, GitDir: inAdmin})
	changed, err := s.addCheckout(ctx, rel, co)
	s.noteUnedited(inAdmin, co, changed)
	return len(changed)+len(co.status.Untracked) > 0, err
}

// readAdmin looks through the admin folder, which goes with the worktree and holds the
// repositories of its submodules, even of those that are no longer checked out.
func (s *classifier) readAdmin(ctx context.Context, admin *folder.Node) (err error) {
	s.admin = admin
	admin.Visit("", func(rel string, n *folder.Node) bool {
		for i := range n.Children {
			child := &n.Children[i]
			if child.Mount {
				s.addFinding(policy.Mount, s.w.Admin+"/"+folder.Join(rel, child.Name))
			} else if !n.CanDelete(child) || !child.Readable() {
				s.addFinding(policy.Undeletable, s.w.Admin+"/"+folder.Join(rel, child.Name))
			}
		}
		name, inModules := strings.CutPrefix(rel, git.ModulesName+"/")
		if inModules && n.IsFile() {
			s.ArchiveSize += n.Size
		}
		if inModules && isGitDir(n) {
			err = s.readModule(ctx, name, n)
		}
		return err == nil
	})
	return err
}

func (s *classifier) readModule(ctx context.Context, name string, dir *folder.Node) error {
	gitDir := filepath.Join(s.w.Admin, git.ModulesName, name)
	c := git.Client{GitDir: gitDir, Timeout: s.w.Git.Timeout}.WithoutFiles()
	worktrees := dir.Child(git.WorktreesName)
	operation := git.OperationIn(gitDir)
	if operation == git.IndexLocked && !isLiveGitLock(dir.Child(git.IndexName+git.LockSuffix)) {
		operation = ""
	}
	if (worktrees != nil && len(worktrees.Children) > 0) || operation != "" {
		s.addFinding(policy.Submodule, name)
	}
	unpublished, err := c.HasUnpublished(ctx)
	if unpublished {
		s.UnpushedSubmodules++
		s.notePaths(name)
	}
	return err
}

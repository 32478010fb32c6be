package inventory

import (
	"context"
	"maps"
	"path/filepath"
	"sync"

	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
	"worktree-care/internal/policy"
	"worktree-care/internal/proc"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// ScanStrays is Scan for strays.
func (s Scanner) ScanStrays(ctx context.Context, strays []Stray) []*Worktree {
	var all []*Worktree
	var repos []*Repository
	awaitUsers := sync.OnceValues(func() (*inuse.Snapshot, error) { return s.Probe(repos...).Take(ctx) })
	claims := sync.OnceValue(func() []claim { return usualClaims(s.Dirs) })
	for _, stray := range strays {
		w := s.readStray(ctx, stray)
		w.readOutside(ctx, s.Dirs, claims(), false)
		w.Files = nil
		all = append(all, w)
		repos = append(repos, w.Repo)
	}
	for _, w := range all {
		w.addUsers(awaitUsers())
	}
	return all
}

// InspectStray is Inspect for a stray. It returns nil if the folder is gone, or is no stray any more.
func (s Scanner) InspectStray(ctx context.Context, gitDir, path string) *Worktree {
	stray, is := StrayAt(path)
	if !is && (git.IsCheckout(path) || git.IsGitDir(path) || !fileio.Exists(path)) {
		return nil
	}
	if !is {
		stray = Stray{Path: path, GitDir: gitDir, Cause: Unlinked}
	}
	w := s.readStray(ctx, stray)
	w.readOutside(ctx, s.Dirs, usualClaims(s.Dirs), true)
	w.addUsers(s.Probe(w.Repo).Take(ctx))
	return w
}

func (w *Worktree) addUsers(users *inuse.Snapshot, err error) {
	w.recordError(err)
	if err == nil {
		maps.Copy(w.Facts.Findings, UseFindings(users, w.Folders()...))
		w.findServers()
		w.Monitored = len(users.Monitors(w.Path)) > 0
	}
}

// readStray gathers all facts but who is using it.
func (s Scanner) readStray(ctx context.Context, stray Stray) *Worktree {
	repo, err := OpenOrStandIn(ctx, stray.GitDir)
	if err != nil {
		client := git.Client{GitDir: stray.GitDir, Timeout: git.DefaultTimeout}
		repo = &Repository{Repo: &git.Repo{Client: client, Path: git.PathOf(stray.GitDir)}}
	}
	w := repo.newWorktree(git.Worktree{Path: stray.Path})
	w.Facts.WorkDetail = stray.Detail()
	w.Facts.Findings[policy.Stray] = policy.Finding{
		Detail: "it is not a worktree: " + stray.Detail(),
		Next:   "archive it whole and remove it: " + text.Command("remove", "--force", stray.Path),
	}
	w.recordError(err)
	if err == nil {
		w.findKept()
		w.findLockOfMoved(stray)
		w.recordError(s.readStrayFiles(ctx, w))
	}
	return w
}

// findLockOfMoved honours the lock that the worktree had at its old path.
func (w *Worktree) findLockOfMoved(stray Stray) {
	admin, err := git.DirOf(stray.Path)
	if err != nil || stray.Cause != Moved {
		return
	}
	old, _ := git.WorktreeOf(admin) // StrayAt has just read it
	if finding, locked, _ := LockFinding(git.Worktree{Path: old, Admin: admin}); locked {
		w.Facts.Findings[policy.Locked] = finding
	}
}

// readStrayFiles takes every entry for data: with no git to ask, nothing proves that a folder is build output.
func (s Scanner) readStrayFiles(ctx context.Context, w *Worktree) (err error) {
	if w.Disk, err = folder.DiskOf(w.Path); err != nil {
		return err
	}
	root, err := proc.Bounded(ctx, w.Settings.ProbeTimeout, func(ctx context.Context) (*folder.Node, error) {
		return folder.Walk(ctx, w.Path)
	})
	if err != nil {
		return err
	}
	w.Files = &Files{Root: root}
	w.findOtherUser(root, nil)
	if err := state.RefuseRoot(w.Path); err != nil {
		w.Facts.Findings[policy.OtherUser] = policy.Finding{Detail: err.Error(), Next: fault.From(err).Hint}
		w.Facts.OthersRepository = true
	}
	if root.Mount {
		addFinding(w.Facts.Findings, policy.Mount, w.Path)
	}
	if !folder.CanMove(w.Path, root) {
		addFinding(w.Facts.Findings, policy.Undeletable, w.Path)
	}
	root.Visit("", w.checkStrayEntry)
	s.findWhatARestoreNeeds(w)
	return w.readStrayFootprint(root)
}

// checkStrayEntry adds the findings about the entries of a folder. It always goes on.
func (w *Worktree) checkStrayEntry(rel string, dir *folder.Node) bool {
	if dir.IsFile() {
		w.ArchiveSize += dir.Size
	}
	// A clone is archived with all the rest, unless it is a part of something outside.
	worktrees := dir.Child(git.WorktreesName)
	hasWorktrees := worktrees != nil && len(worktrees.Children) > 0 && isGitDir(dir)
	if hasWorktrees || (rel != "" && hasDotGit(dir) && isLinkedWorktree(filepath.Join(w.Path, rel))) {
		addFinding(w.Facts.Findings, policy.Nested, rel)
	}
	for i := range dir.Children {
		n := &dir.Children[i]
		switch {
		case n.Mount:
			addFinding(w.Facts.Findings, policy.Mount, folder.Join(rel, n.Name))
		case !dir.CanDelete(n) || !n.Readable():
			addFinding(w.Facts.Findings, policy.Undeletable, folder.Join(rel, n.Name))
		}
	}
	return true
}

func (w *Worktree) readStrayFootprint(root *folder.Node) error {
	part, err := partOf(w.Path, root, true, nil)
	if err != nil {
		return err
	}
	w.Footprint.Data = part
	return w.completeFootprint()
}

package inventory

import (
	"worktree-care/internal/config"
	"worktree-care/internal/fault"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
	"worktree-care/internal/inventory/merged"
	"worktree-care/internal/policy"
)

// Worktree is all that is known of a linked worktree.
type Worktree struct {
	git.Worktree
	Repo     *Repository
	Git      git.Client
	Settings config.Settings
	Branches merged.Branches
	Head     git.Head
	Disk     folder.Disk
	// ArchiveDisk is where its archive would go. RenameReachesArchive says that a folder can be moved there.
	ArchiveDisk          folder.Disk
	RenameReachesArchive bool
	Bytes                Bytes // set only by Scan
	Contents
	merged.MergeStatus
	Outside        []OutsideFolder
	Monitored      bool // an fsmonitor daemon of git's runs for it
	Sparse         bool
	SparsePatterns []string
	ActivitySource string          // what Facts.LastActivity is the time of
	Sessions       []inuse.Session // of agents, which may be resumed here
	activity       *activity
	holdsOurs      bool            // it holds something that a restore needs, and so is not even trimmed
	unscanned      func() []string // the paths of the repository's checkouts that are not scanned with it
	Facts          policy.Facts
	Files          *Files // set only by Inspect
	Err            error  // why it is unreadable
}

// Has reports whether the worktree has that finding.
func (w *Worktree) Has(reason policy.Reason) bool {
	_, found := w.Facts.Findings[reason]
	return found
}

// Folders lists those whose use is use of the worktree. The first is its own.
func (w *Worktree) Folders() []string {
	dirs := []string{w.Path}
	if !w.IsStray() {
		dirs = append(dirs, w.Admin)
	}
	for _, o := range w.Outside {
		dirs = append(dirs, o.Path)
	}
	return dirs
}

// recordError makes the worktree unreadable, for the first error that is not nil.
func (w *Worktree) recordError(err error) {
	if err != nil && w.Err == nil {
		w.Err = err
		w.Facts.Findings[policy.Unreadable] = policy.Finding{Detail: err.Error(), Next: fault.From(err).Hint}
	}
}

// isReadable reports whether it is worth gathering more facts.
func (w *Worktree) isReadable() bool { return w.Err == nil && !w.Has(policy.Broken) }

// Environ is the environment for a user's command that is about this worktree.
func (w *Worktree) Environ() []string {
	return append(git.Environ(), "PWD="+w.Path, "WORKTREE_CARE_PATH="+w.Path,
		"WORKTREE_CARE_BRANCH="+w.Head.Branch, "WORKTREE_CARE_REPOSITORY="+w.Repo.Path)
}

// WithFacts returns a copy of the worktree with more facts. Nobody changes a Worktree once it is gathered.
func (w *Worktree) WithFacts(facts policy.Facts) *Worktree {
	extended := *w
	extended.Facts = facts
	return &extended
}

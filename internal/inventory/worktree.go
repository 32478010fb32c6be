package inventory

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"worktree-care/internal/config"
	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
	"worktree-care/internal/pathname"
	"worktree-care/internal/policy"
	"worktree-care/internal/proc"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// RestoredFile is the file in an admin folder whose mtime tells when the worktree was restored.
const RestoredFile = "worktree-care-restored"

// RestoredFrom returns the id of the archive that the mark in an admin folder names, or "".
func RestoredFrom(admin string) string {
	const limit = 1 << 20
	mark, _ := fileio.ReadFile(filepath.Join(admin, RestoredFile), limit)
	return strings.TrimSpace(string(mark))
}

// Worktree is all that is known of a linked worktree.
type Worktree struct {
	git.Worktree
	Repo     *Repository
	Git      git.Client
	Settings config.Settings
	Branches Branches
	Head     git.Head
	Disk     folder.Disk
	Contents
	MergeStatus
	Sparse         bool
	SparsePatterns []string
	ActivitySource string // what Facts.LastActivity is the time of
	activity       *activity
	Facts          policy.Facts
	Files          *Files // set only by Inspect
	Err            error  // why it is unreadable
}

// Has reports whether a row of the policy fits.
func (w *Worktree) Has(reason policy.Reason) bool {
	_, found := w.Facts.Findings[reason]
	return found
}

func (w *Worktree) unreadable(err error) {
	if err != nil && w.Err == nil {
		w.Err = err
		w.Facts.Findings[policy.Unreadable] = policy.Finding{Detail: err.Error(), Next: fault.From(err).Hint}
	}
}

// start reads what takes no walk: the links, the config and HEAD.
func (r *Repository) start(ctx context.Context, linked git.Worktree, branches Branches) *Worktree {
	w := &Worktree{Worktree: linked, Repo: r, Settings: r.Settings, Branches: branches, activity: newActivity(), Facts: policy.Facts{Findings: policy.Findings{}}}
	if finding, locked, _ := LockFinding(linked); locked {
		w.Facts.Findings[policy.Locked] = finding
	}
	repair := "git -C " + text.ShellQuote(r.Path) + " worktree repair "
	if !fileio.Exists(w.Path) {
		w.Facts.Findings[policy.Missing] = policy.Finding{
			Detail: "its folder is gone",
			Next:   "if it was moved: " + repair + "NEW-PATH; if not, it is archived and forgotten after gc.worktreePruneExpire",
		}
	} else if err := r.CheckLinks(linked); errors.Is(err, fs.ErrPermission) {
		w.unreadable(err)
	} else if err != nil {
		w.Facts.Findings[policy.Broken] = policy.Finding{Detail: "not linked to its repository: " + err.Error(), Next: repair + text.ShellQuote(w.Path)}
	}
	var err error
	w.Disk, err = folder.DiskOf(w.Path)
	w.unreadable(err)
	if w.Git, err = r.In(ctx, linked); err == nil && !slices.Equal(w.Git.Config, r.Config) {
		w.Settings, err = config.Parse(w.Git.Config)
	}
	if err == nil {
		w.Head, err = w.Git.Head(ctx, branches.Refs)
	}
	if err == nil {
		w.SparsePatterns, w.Sparse = w.Git.SparsePatterns()
		err = w.findGuards(ctx)
	}
	w.unreadable(err)
	return w
}

// walk reads the worktree's folder and its admin folder, within the time of a probe.
func (w *Worktree) walk(ctx context.Context) (root, admin *folder.Node, err error) {
	trees, err := proc.Bounded(ctx, w.Settings.ProbeTimeout, func(ctx context.Context) (trees [2]*folder.Node, err error) {
		if trees[1], err = folder.Walk(ctx, w.Admin); err == nil && !w.Has(policy.Missing) {
			trees[0], err = folder.Walk(ctx, w.Path)
		}
		return trees, err
	})
	return trees[0], trees[1], err
}

// readFiles fills in what the walk and git's answers give.
func (s Scanner) readFiles(ctx context.Context, w *Worktree, answers *cache) error {
	root, admin, err := w.walk(ctx)
	if err != nil {
		return err
	}
	w.activity.seeFile(admin.Child("index"), "its index")
	w.activity.seeFile(admin.Child(RestoredFile), "a restore")
	w.findGitLocks(admin)
	w.findOtherUser(root, admin)
	if root == nil {
		w.Files = &Files{Admin: admin}
		if admin.Child("index") != nil {
			w.Facts.PruneBefore, _ = w.Repo.PruneBefore(ctx) // if git cannot say, it is never forgotten
		}
		left := &classifier{w: w, Contents: Contents{FileFindings: w.Facts.Findings}}
		err := left.readAdmin(ctx, admin)
		w.UnpushedSubmodules = left.UnpushedSubmodules
		return err
	}
	w.Contents, err = answers.contents(w, root, admin, func() (contents Contents, err error) {
		contents, w.Files, err = w.readContents(ctx, root, admin)
		return contents, err
	})
	if err != nil {
		return err
	}
	w.activity.seeTree(w, "", root)
	w.Facts.HasBuildOutput = len(w.BuildFolders) > 0
	maps.Copy(w.Facts.Findings, w.FileFindings)
	if !folder.CanMove(w.Path, root) || !folder.CanMove(w.Admin, admin) {
		addFinding(w.Facts.Findings, policy.Undeletable, w.Path)
	}
	// The way back must not be inside what is removed.
	for _, own := range []string{w.Repo.GitDir, s.Dirs.Archives(w.Settings.ArchiveDir), s.Dirs.State} {
		if pathname.Reaches(own, w.Path) {
			w.Facts.Findings[policy.Nested] = policy.Finding{Detail: "holds " + own + ", which a restore needs", Next: "move that folder out"}
			w.Facts.HasBuildOutput = false
		}
	}
	return nil
}

// finish adds who is using it and where its work stands.
func (w *Worktree) finish(ctx context.Context, dirs state.Dirs, users *inuse.Snapshot) error {
	if users != nil {
		maps.Copy(w.Facts.Findings, UseFindings(users, w.Path, w.Admin))
		_, lastEvent := users.Sessions(w.Path)
		w.activity.see(lastEvent, "a session")
	}
	headLog, err := w.Git.HeadLog(ctx)
	if err != nil {
		return err
	}
	if len(headLog) > 0 {
		w.activity.see(headLog[len(headLog)-1].Time, "a move of HEAD")
	}
	w.Facts.FutureTime = w.activity.finish(dirs, w.Admin)
	w.Facts.LastActivity = w.activity.last
	w.ActivitySource = w.activity.source
	return w.classify(ctx, headLog)
}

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

package inventory

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"time"

	"worktree-care/internal/config"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
	"worktree-care/internal/inventory/merged"
	"worktree-care/internal/pathname"
	"worktree-care/internal/policy"
	"worktree-care/internal/proc"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
	"worktree-care/internal/trimnote"
)

// The facts of a worktree are gathered in three stages: readBasics, readFiles and readUseAndWork.

func (r *Repository) newWorktree(linked git.Worktree) *Worktree {
	return &Worktree{
		Worktree: linked,
		Repo:     r,
		Settings: r.Settings,
		Facts:    policy.Facts{Path: linked.Path, Findings: policy.Findings{}},
		activity: newActivity(),
	}
}

// readBasics reads what takes no walk, within the time of a probe: the lock, the links, the disk, the config and HEAD.
func (r *Repository) readBasics(ctx context.Context, linked git.Worktree, branches merged.Branches) *Worktree {
	w, err := proc.Bounded(ctx, r.Settings.ProbeTimeout, func(ctx context.Context) (*Worktree, error) {
		return r.readBasicsUnbounded(ctx, linked, branches), nil
	})
	if err != nil {
		w = r.newWorktree(linked)
		w.Branches = branches
		w.recordError(err)
	}
	return w
}

func (r *Repository) readBasicsUnbounded(ctx context.Context, linked git.Worktree, branches merged.Branches) *Worktree {
	w := r.newWorktree(linked)
	w.Branches = branches
	if finding, locked, _ := LockFinding(linked); locked {
		w.Facts.Findings[policy.Locked] = finding
		w.Facts.StaleLock = staleLockOf(linked)
	}
	w.checkLinks()
	var err error
	w.Disk, err = folder.DiskOf(w.Path)
	w.recordError(err)
	w.recordError(w.readGitState(ctx))
	return w
}

// checkLinks finds a folder that is gone, or that no longer points at its repository.
func (w *Worktree) checkLinks() {
	repair := "git -C " + text.ShellQuote(w.Repo.Path) + " worktree repair"
	if !fileio.Exists(w.Path) {
		w.Facts.Findings[policy.Missing] = policy.Finding{
			Detail: "its folder is gone",
			Next: "if it was moved: " + repair + " NEW-PATH; if not, archive and forget it: " +
				text.Command("remove", "--force", w.Path),
		}
		return
	}
	err := w.Repo.CheckLinks(w.Worktree)
	switch {
	case errors.Is(err, fs.ErrPermission):
		w.recordError(err)
	case err != nil:
		w.Facts.Findings[policy.Broken] = policy.Finding{
			Detail: "not linked to its repository: " + err.Error(),
			Next:   repair, // given the path, git mends the link but fails
		}
	}
}

func (w *Worktree) readGitState(ctx context.Context) (err error) {
	if w.Git, err = w.Repo.In(ctx, w.Worktree); err != nil {
		return err
	}
	if !slices.Equal(w.Git.Config, w.Repo.Config) {
		if w.Settings, err = config.Parse(w.Git.Config); err != nil {
			return err
		}
	}
	if w.Head, err = w.Git.Head(ctx, w.Branches.Refs); err != nil {
		return err
	}
	w.SparsePatterns, w.Sparse = w.Git.SparsePatterns()
	return w.findGuards(ctx)
}

// trees are the two folders of a worktree. The root is nil if that folder is gone.
type trees struct{ root, admin *folder.Node }

// walk reads all but the insides of the skipped folders, within the time of a probe.
func (w *Worktree) walk(ctx context.Context, skipped []string) (trees, error) {
	missing := w.Has(policy.Missing)
	return proc.Bounded(ctx, w.Settings.ProbeTimeout, func(ctx context.Context) (t trees, err error) {
		t.admin, err = folder.Walk(ctx, w.Admin)
		if err != nil || missing {
			return t, err
		}
		t.root, err = folder.WalkSkipping(ctx, w.Path, skipped)
		return t, err
	})
}

// readMissing is readFiles for a worktree of which only the admin folder is left.
func (w *Worktree) readMissing(ctx context.Context, admin *folder.Node) error {
	w.Files = &Files{Admin: admin}
	if admin.Child(git.IndexName) != nil {
		w.Facts.PruneBefore, _ = w.Repo.PruneBefore(ctx) // if git cannot say, it is never forgotten
	}
	left := &classifier{w: w, Contents: Contents{FileFindings: w.Facts.Findings}}
	err := left.readAdmin(ctx, admin)
	w.UnpushedSubmodules = left.UnpushedSubmodules
	return err
}

// readFiles fills in what the walk and git's answers give.
func (s Scanner) readFiles(ctx context.Context, w *Worktree, repoCache *cache, thorough bool) (err error) {
	var walked trees
	tookShortcut := false
	if !thorough {
		walked, tookShortcut = repoCache.takeShortcut(ctx, w)
	}
	if !tookShortcut {
		if walked, err = w.walk(ctx, nil); err != nil {
			return err
		}
	}
	root, admin := walked.root, walked.admin
	w.activity.seeFile(admin.Child(git.IndexName), "its index")
	w.activity.seeFile(admin.Child(trimnote.RestoredFile), "a restore")
	w.findGitLocks(admin)
	w.findOtherUser(root, admin)
	if root == nil {
		return w.readMissing(ctx, admin)
	}
	archiveDir := s.Dirs.Archives(w.Settings.ArchiveDir)
	w.ArchiveDisk, _ = folder.DiskOf(archiveDir) // writing the archive reports what is wrong
	w.RenameReachesArchive = w.ArchiveDisk.Mount == w.Disk.Mount && folder.OnOneDevice(w.Path, archiveDir)
	if !tookShortcut {
		if err := w.fillContents(ctx, walked, repoCache); err != nil {
			return err
		}
	}
	if repoCache != nil {
		if err := w.completeFootprint(); err != nil {
			return err
		}
	} else { // only an action needs this, and a report would be slowed
		w.findOnlyCopies(ctx)
		w.findInstalledFor()
	}
	w.activity.seeTree(w, "", root)
	w.Facts.HasBuildOutput = len(w.BuildFolders) > 0
	maps.Copy(w.Facts.Findings, w.FileFindings)
	if !folder.CanMove(w.Path, root) || !folder.CanMove(w.Admin, admin) {
		addFinding(w.Facts.Findings, policy.Undeletable, w.Path)
	}
	s.findWhatARestoreNeeds(w)
	return nil
}

// fillContents takes a full walk.
func (w *Worktree) fillContents(ctx context.Context, walked trees, repoCache *cache) (err error) {
	w.Contents, err = repoCache.contents(w, walked, func() (contents Contents, err error) {
		contents, w.Files, err = w.readContents(ctx, walked.root, walked.admin)
		if err == nil && repoCache != nil {
			contents.Footprint, err = w.readFootprint(w.Files, contents.Submodules)
		}
		return contents, err
	})
	return err
}

// findWhatARestoreNeeds makes sure that none of it is inside what is removed.
func (s Scanner) findWhatARestoreNeeds(w *Worktree) {
	for _, own := range []string{w.Repo.GitDir, s.Dirs.Archives(w.Settings.ArchiveDir), s.Dirs.State} {
		isStandIn := own == w.Repo.GitDir && !fileio.Exists(own)
		if pathname.Reaches(own, w.Path) && !isStandIn {
			w.Facts.Findings[policy.Nested] = policy.Finding{
				Detail: "holds " + own + ", which a restore needs",
				Next:   "move that folder out",
			}
			w.Facts.HasBuildOutput = false
			w.holdsOurs = true
		}
	}
}

// readUseAndWork adds who is using the worktree, when it was last active, and where its work stands.
func (w *Worktree) readUseAndWork(ctx context.Context, dirs state.Dirs, users *inuse.Snapshot) error {
	if users != nil {
		maps.Copy(w.Facts.Findings, UseFindings(users, w.Folders()...))
		w.findServers()
		w.Monitored = len(users.Monitors(w.Path, w.Admin)) > 0
		_, lastEvent := users.Sessions(w.Path)
		w.activity.see(lastEvent, "a session")
		if w.Facts.StaleLock != nil {
			w.Facts.StaleLock.SessionEnded = LockEndedWithSession(w.Worktree, users.Leases)
		}
	}
	headLog, err := proc.Bounded(ctx, w.Settings.ProbeTimeout, w.Git.HeadLog)
	if err != nil {
		return err
	}
	var made time.Time // a session before then was in an earlier worktree at this path
	if len(headLog) > 0 {
		made = headLog[0].Time
		w.activity.see(headLog[len(headLog)-1].Time, "a move of HEAD")
	}
	if users != nil {
		w.Sessions = users.Resumable(w.Path, made)
	}
	w.Facts.FutureTime = w.activity.resolveFutureTimes(dirs, w.Admin)
	w.Facts.LastActivity = w.activity.last
	w.ActivitySource = w.activity.source
	return w.readWork(ctx, headLog)
}

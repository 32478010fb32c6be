package reopen

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"worktree-care/internal/archive"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/inventory/donor"
	"worktree-care/internal/lists"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/scope"
	"worktree-care/internal/text"
	"worktree-care/internal/trimnote"
)

// donors are the places from which one worktree may get dependency folders, in the order in which they are tried.
type donors struct {
	engine    *reclaim.Engine
	repo      *inventory.Repository
	worktree  git.Worktree
	checkouts []string                  // first those whose blocks can be cloned
	archives  func() []*archive.Archive // which are read only if they are needed
}

var errNoDonor = errors.New("no other checkout and no archive has an install that fits")

func (s *Service) donorsFor(ctx context.Context, repo *inventory.Repository, w git.Worktree) (donors, error) {
	linked, err := repo.Worktrees()
	if err != nil {
		return donors{}, err
	}
	var toClone, toCopy []string
	for _, path := range scope.CheckoutsOf(repo, linked) {
		switch {
		case path == w.Path:
		case folder.CanClone(path, w.Path):
			toClone = append(toClone, path)
		default:
			toCopy = append(toCopy, path)
		}
	}
	archives := sync.OnceValue(func() []*archive.Archive {
		all := s.archives.ListNear(ctx, w.Path, repo.Settings).All()
		return lists.Filter(all, func(a *archive.Archive) bool { return string(a.GitDir) == repo.GitDir })
	})
	checkouts := slices.Concat(toClone, toCopy)
	return donors{engine: s.run.Engine, repo: repo, worktree: w, checkouts: checkouts, archives: archives}, nil
}

// prefersOwnTrim reports whether the folder at rel should come back from the worktree's own trim. Unless the user
// asked, it always should. If they did, it should when it is for this lock file, and may be more than a plain install.
func (d donors) prefersOwnTrim(rel string, unasked bool) bool {
	note, _ := trimnote.Read(d.worktree.Admin) // `restore` reports what is wrong with it
	for _, trimmed := range note.Folders {
		if string(trimmed.Path) != rel || !trimmed.ComesBack() {
			continue
		}
		for _, a := range d.archives() {
			if held, found := a.Folder(rel); found && a.ID == trimmed.Archive {
				locks := donor.LockFiles{Path: d.worktree.Path}
				return unasked || (held.About().Recipe == "" && !locks.Changed(held.About().InstalledFor))
			}
		}
	}
	return false
}

// give tries one donor after another. Refusals says what was wrong with each that has the folders.
func (d donors) give(ctx context.Context, p *donor.Project) (given []WarmedFolder, refusals []text.Raw, err error) {
	to := reclaim.Warming{Repo: d.repo, Worktree: d.worktree, Project: p}
	refusals = []text.Raw{}
	for _, checkout := range d.checkouts {
		given, err := d.giveFromCheckout(ctx, to, checkout)
		if endsTheSearch(ctx, err) {
			return given, refusals, err
		}
		if !errors.Is(err, donor.ErrNotInstalled) {
			refusals = append(refusals, text.Raw(fmt.Sprintf("%s: %v", text.Tilde(checkout), err)))
		}
	}
	recipe := p.Recipe()
	for _, a := range d.archives() {
		install := a.InstallFor(recipe)
		if install == nil {
			continue
		}
		folders, err := d.engine.WarmFromStore(ctx, to, install)
		if endsTheSearch(ctx, err) {
			return warmedFolders(folders, a.Path, &a.ID), refusals, err
		}
		refusals = append(refusals, text.Raw(fmt.Sprintf("archive %s: %v", a.ID, err)))
	}
	return nil, refusals, errNoDonor
}

func (d donors) giveFromCheckout(ctx context.Context, to reclaim.Warming, checkout string) ([]WarmedFolder, error) {
	install, err := to.Project.InstallIn(ctx, checkout)
	if err != nil {
		return nil, err
	}
	folders, err := d.engine.WarmFromCheckout(ctx, to, install)
	return warmedFolders(folders, text.Raw(checkout), nil), err
}

// endsTheSearch reports whether another donor could do no better.
func endsTheSearch(ctx context.Context, err error) bool {
	return err == nil || ctx.Err() != nil || fileio.DiskFull(err) ||
		errors.Is(err, reclaim.ErrInstalled) || errors.Is(err, reclaim.ErrGone)
}

func warmedFolders(folders []reclaim.Installed, from text.Raw, archiveID *string) []WarmedFolder {
	return lists.Map(folders, func(given reclaim.Installed) WarmedFolder {
		return WarmedFolder{
			Path:    text.Raw(given.Path),
			Method:  given.Method,
			From:    from,
			Archive: archiveID,
			Bytes:   given.Bytes,
			LeftOut: text.Raws(given.Caches),
		}
	})
}

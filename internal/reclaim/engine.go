// Package reclaim holds the transactions that change a worktree: trim, remove, archive, restore,
// create and drop. Each runs under the lock of its path and an entry in the journal, so that the next
// command can finish or roll back one that was killed. internal/README.md has the phases.
package reclaim

import (
	"context"
	"errors"
	"sync"
	"time"

	"worktree-care/internal/archive"
	"worktree-care/internal/git"
	"worktree-care/internal/policy"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// Inspector lets a transaction read the state of things again, once it has its lock.
type Inspector interface {
	// Inspect reads a worktree's config, facts and record with no cache. It returns ErrGone if git no longer lists it.
	Inspect(ctx context.Context, gitDir string, w git.Worktree, mode policy.Mode) (Assessment, error)
	// Catalog lists the archives as they are now.
	Catalog(ctx context.Context) archive.Catalog
}

// ErrGone is for a worktree or an archive that another command has taken.
var ErrGone = errors.New("it was removed or moved meanwhile")

// Engine runs the transactions of one command.
type Engine struct {
	dirs      state.Dirs
	log       *state.Logger
	inspector Inspector
	warn      func(error)
	started   time.Time

	writer        archive.Writer
	preRemoveTurn sync.Mutex
	batchTurn     sync.Mutex
}

// New makes an Engine. It tells warn, from any goroutine, of trouble that does not stop the work.
func New(dirs state.Dirs, log *state.Logger, inspector Inspector, warn func(error)) *Engine {
	return &Engine{dirs: dirs, log: log, inspector: inspector, warn: warn, started: time.Now()}
}

func (e *Engine) logArchive(ctx context.Context, kind state.EventKind, a *archive.Archive, detail string, space Space) {
	event := eventOf(kind, a, detail)
	space.addTo(&event)
	e.log.Write(ctx, event)
}

func eventOf(kind state.EventKind, a *archive.Archive, detail string) state.Event {
	return state.Event{
		Action:     kind,
		Path:       &a.Path,
		Repository: &a.Repository,
		Branch:     text.OrNil(string(a.Branch)),
		Reason:     string(a.Reason),
		Detail:     text.Raw(detail),
		Archive:    text.OrNil(a.ID),
	}
}

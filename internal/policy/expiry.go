package policy

import (
	"time"

	"worktree-care/internal/config"
)

// shedAfter is the least time for which an only copy keeps the dependency folders that show no hand edit.
const shedAfter = 90 * 24 * time.Hour

// ArchiveFacts is all that an archive's life rests on.
type ArchiveFacts struct {
	Created time.Time
	// IsOnlyCopy is set if it holds edits, files or commits that were nowhere else, and that no base has taken since.
	IsOnlyCopy bool
	HasBundle  bool
	// The settings when it was written.
	Expiry, SoleCopyExpiry time.Duration

	// Needed is set while a worktree lacks one of its dependency folders.
	Needed bool
	// IsTrim is set if it holds only such folders. Its time runs from Released, once no worktree needs it.
	IsTrim   bool
	Released time.Time
	// Restored is when it came back whole to its own path. It is zero if that worktree is gone again with no
	// newer archive.
	Restored time.Time

	RepositoryGone bool
	// RepositoryAway is set if it only seems to be gone, since its disk is not mounted.
	RepositoryAway bool
	// WasNeeded is Needed as of when the repository could last be asked.
	WasNeeded     bool
	HeadUnreached bool // no branch or tag reaches its commit any more, and no base has its work
}

// Expiry is how long an archive has to live.
type Expiry struct {
	IsOnlyCopy bool      // it holds the only copy of something now
	At         time.Time // zero for never
	ShedsAt    time.Time // when it gives up the dependency folders that show no hand edit; zero for never
}

// IsOverAt reports whether its time is up by then.
func (e Expiry) IsOverAt(then time.Time) bool { return !e.At.IsZero() && !e.At.After(then) }

// ShedsBy reports whether the time of its dependency folders is up by then.
func (e Expiry) ShedsBy(then time.Time) bool { return !e.ShedsAt.IsZero() && !e.ShedsAt.After(then) }

// ShortestLife is the age before which no archive under those settings expires or sheds.
func ShortestLife(settings config.Settings) time.Duration {
	return min(settings.ArchiveExpiry, settings.SoleCopyExpiry)
}

// ExpiryOf takes the settings of the archive's repository, or the global ones if that is gone. They
// are nil if they cannot be read, and then it does not expire.
func ExpiryOf(f ArchiveFacts, settings *config.Settings) Expiry {
	// With the repository gone, the bundle may be all that is left, and a folder may still be needed somewhere.
	isLast := f.IsOnlyCopy || f.HeadUnreached || (f.RepositoryGone && (f.HasBundle || f.IsTrim || f.WasNeeded))
	expiry := Expiry{IsOnlyCopy: isLast && (f.Restored.IsZero() || f.Needed)}
	if settings == nil || f.Needed || f.RepositoryAway {
		return expiry
	}
	start := f.Created
	switch {
	case f.Restored.After(start):
		start = f.Restored
	case f.IsTrim:
		start = f.Released
	}
	life := settings.ArchiveExpiry
	lifeThen := f.Expiry
	if expiry.IsOnlyCopy {
		life = settings.SoleCopyExpiry
		lifeThen = f.SoleCopyExpiry
	}
	if f.RepositoryGone { // its own config may have asked for longer than the global one does
		life = max(life, lifeThen)
	}
	expiry.At = config.After(start, life)
	if expiry.IsOnlyCopy && !f.RepositoryGone { // or nobody can tell whether a worktree lacks a folder
		expiry.ShedsAt = config.After(start, max(shedAfter, settings.ArchiveExpiry))
	}
	return expiry
}

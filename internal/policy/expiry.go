package policy

import (
	"time"

	"worktree-care/internal/config"
)

// ArchiveFacts is all that an archive's life rests on.
type ArchiveFacts struct {
	Created   time.Time
	SoleCopy  bool // when it was written, it held the only copy of something
	HasBundle bool
	// The settings when it was written.
	Expiry, SoleCopyExpiry time.Duration

	// IsTrim is set if it holds only dependency folders. Its time runs from Released, once no worktree needs it.
	IsTrim, Needed bool
	Released       time.Time

	RepositoryGone bool
	HeadUnreached  bool // no branch or tag reaches its commit any more
}

// Expiry is how long an archive has to live.
type Expiry struct {
	SoleCopy bool      // it holds the only copy of something now
	At       time.Time // zero for never
}

// IsOverAt reports whether its time is up by then.
func (e Expiry) IsOverAt(then time.Time) bool { return !e.At.IsZero() && !e.At.After(then) }

// ExpiryOf takes the settings of the archive's repository, or the global ones if that is gone. They
// are nil if they cannot be read, and then it does not expire.
func ExpiryOf(f ArchiveFacts, settings *config.Settings) Expiry {
	// With the repository gone, the bundle may be all that is left, and a trim may still be needed somewhere.
	expiry := Expiry{SoleCopy: f.SoleCopy || f.HeadUnreached || (f.RepositoryGone && (f.HasBundle || f.IsTrim))}
	if settings == nil || f.Needed {
		return expiry
	}
	start := f.Created
	if f.IsTrim {
		start = f.Released
	}
	life := settings.ArchiveExpiry
	lifeThen := f.Expiry
	if expiry.SoleCopy {
		life = settings.SoleCopyExpiry
		lifeThen = f.SoleCopyExpiry
	}
	if f.RepositoryGone { // its own config may have asked for longer than the global one does
		life = max(life, lifeThen)
	}
	expiry.At = config.After(start, life)
	return expiry
}

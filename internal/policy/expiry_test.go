package policy

import (
	"testing"
	"time"

	"worktree-care/internal/config"
)

func TestExpiryOf(t *testing.T) {
	const day, never = 24 * time.Hour, -1
	start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	daysTo := func(then time.Time) int {
		if then.IsZero() {
			return never
		}
		return int(then.Sub(start) / day)
	}
	for name, c := range map[string]struct {
		facts          ArchiveFacts
		expires, sheds int
	}{
		"nothing of its own":        {ArchiveFacts{}, 14, never},
		"an only copy":              {ArchiveFacts{IsOnlyCopy: true}, never, 90},
		"its branch is gone":        {ArchiveFacts{HeadUnreached: true}, never, 90},
		"restored":                  {ArchiveFacts{IsOnlyCopy: true, Restored: start.Add(5 * day)}, 19, never},
		"needed":                    {ArchiveFacts{Needed: true}, never, never},
		"a released trim":           {ArchiveFacts{IsTrim: true, Released: start.Add(30 * day)}, 44, never},
		"no repository":             {ArchiveFacts{RepositoryGone: true, Expiry: 20 * day}, 20, never},
		"no repository, a bundle":   {ArchiveFacts{RepositoryGone: true, HasBundle: true}, never, never},
		"no repository, but needed": {ArchiveFacts{RepositoryGone: true, WasNeeded: true}, never, never},
		"its disk is away":          {ArchiveFacts{RepositoryGone: true, RepositoryAway: true}, never, never},
	} {
		c.facts.Created = start
		got := ExpiryOf(c.facts, new(config.Defaults()))
		if daysTo(got.At) != c.expires || daysTo(got.ShedsAt) != c.sheds {
			t.Errorf("%s: it expires on day %d and sheds on day %d", name, daysTo(got.At), daysTo(got.ShedsAt))
		}
		if unknown := ExpiryOf(c.facts, nil); !unknown.At.IsZero() {
			t.Errorf("%s: it expires under settings that cannot be read", name)
		}
	}
}

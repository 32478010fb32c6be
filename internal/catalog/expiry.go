package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"worktree-care/internal/archive"
	"worktree-care/internal/config"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/lists"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/scope"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// Dated is an archive with how long it has to live, as things stand now.
type Dated struct {
	*archive.Archive
	Life     policy.Expiry
	Needed   bool             // a worktree lacks one of its folders
	Repo     *git.Repo        // nil if it cannot be opened
	Settings *config.Settings // that it goes by; nil if they cannot be read

	HeadLanded       bool // a base has taken the commits of which it was the only copy
	CommitsUnreached bool // its commits have become an only copy since it was written
}

// PassesOn reports whether an automatic pass may expire the archive.
func (d Dated) PassesOn() bool { return d.Settings != nil && policy.PassesOn(*d.Settings) }

// WithExpiry gathers the facts of archives, and asks the policy when each expires.
func (s *Service) WithExpiry(ctx context.Context, archives []*archive.Archive) []Dated {
	dated := make([]Dated, len(archives))
	byRepository := map[text.Raw][]*Dated{}
	for i, a := range archives {
		dated[i].Archive = a
		byRepository[a.GitDir] = append(byRepository[a.GitDir], &dated[i])
	}
	for gitDir, group := range byRepository {
		s.computeExpiry(ctx, string(gitDir), group)
	}
	return dated
}

func (s *Service) computeExpiry(ctx context.Context, gitDir string, group []*Dated) {
	repo, err := inventory.Open(ctx, gitDir)
	gone := errors.Is(err, git.ErrNoRepository)
	var unreached, landed map[git.OID]bool
	if err == nil {
		unreached, landed = fateOfHeads(ctx, repo, group)
	}
	users := archive.UsersIn(gitDir)
	restored := s.restoreTimes(ctx, users, group)
	for _, d := range group {
		if err == nil {
			d.Repo = repo.Repo
			d.Settings = &repo.Settings
		} else if global := s.run.Global(ctx); gone && global.Err == nil {
			d.Settings = &global.Settings
		}
		d.Needed = users.Need(d.Archive)
		d.HeadLanded = landed[d.Head] && d.OnlyCopy != nil && d.OnlyCopy.JustHead
		isSettled := d.HeadLanded && d.IsOnlyCopyJustOfHead()
		facts := policy.ArchiveFacts{
			Created:        d.Created,
			IsOnlyCopy:     (d.IsOnlyCopy && !isSettled) || len(d.LostTwins()) > 0,
			HasBundle:      d.Bundle != nil,
			Expiry:         d.Expiry,
			SoleCopyExpiry: d.SoleCopyExpiry,
			Needed:         d.Needed,
			IsTrim:         d.IsTrim(),
			Restored:       restored[d],
			RepositoryGone: gone,
			RepositoryAway: gone && d.IsRepositoryAway(),
			WasNeeded:      gone && d.WasNeeded(),
			HeadUnreached:  unreached[d.Head] && !landed[d.Head] && !d.IsTrim(),
		}
		if d.IsTrim() {
			facts.Released = cmp.Or(d.Released(), time.Now())
		}
		d.CommitsUnreached = facts.HeadUnreached || (gone && facts.HasBundle)
		d.Life = policy.ExpiryOf(facts, d.Settings)
	}
}

// restoreTimes has the archives that came back whole, and whose worktree is still there or has a newer archive.
func (s *Service) restoreTimes(
	ctx context.Context, users archive.Users, group []*Dated,
) map[*Dated]time.Time {
	times := map[*Dated]time.Time{}
	var goneAgain []*Dated
	paths := map[string]bool{}
	for _, d := range group {
		switch restored := d.Restored(); {
		case restored.IsZero():
		case users.Have(d.Archive):
			times[d] = restored
		default:
			goneAgain = append(goneAgain, d)
			paths[string(d.Path)] = true
		}
	}
	if len(goneAgain) == 0 {
		return times
	}
	headers := s.Headers(ctx, ".", nil, func(o archive.Header) bool { return paths[o.Path] })
	others := s.ReadWhole(ctx, ".", nil, headers.Archives...)
	for _, d := range goneAgain {
		if slices.ContainsFunc(others, func(other *archive.Archive) bool { return other.Succeeds(d.Archive) }) {
			times[d] = d.Restored()
		}
	}
	return times
}

// fateOfHeads finds the archived commits that no branch or tag reaches any more, which is all of them if git cannot
// say. Of those and of the unpushed ones, it finds whose work a base has taken.
func fateOfHeads(
	ctx context.Context, repo *inventory.Repository, group []*Dated,
) (unreached, landed map[git.OID]bool) {
	var published, unpushed []git.OID
	for _, d := range group {
		switch {
		case d.IsOnlyCopyJustOfHead():
			unpushed = append(unpushed, d.Head)
		case !d.IsOnlyCopy && !d.IsTrim():
			published = append(published, d.Head)
		}
	}
	commits, err := repo.CommitIDs(ctx, git.Range{From: published, NotNamed: true})
	if err != nil {
		commits = published
	}
	unreached = map[git.OID]bool{}
	for _, id := range commits {
		unreached[id] = true
	}
	dropped := lists.Filter(published, func(head git.OID) bool { return unreached[head] })
	return unreached, repo.Comparer().Landed(ctx, slices.Concat(dropped, unpushed))
}

// Expire deletes those of the archives whose time is up, and returns them. Old only copies shed.
// One that is being restored stays as it is.
func (s *Service) Expire(ctx context.Context, archives []Dated, dryRun bool) []Dated {
	var expired []Dated
	for _, d := range archives {
		if (d.IsTrim() || d.Repo != nil) && !dryRun {
			_ = d.MarkNeeded(d.Needed) // without the mark, it only lives longer
		}
		if !d.Life.IsOverAt(time.Now()) {
			if d.Life.ShedsBy(time.Now()) && len(d.Sheddable()) > 0 && !dryRun {
				s.warnUnlessBusy(ctx, d, "shed its dependency folders", s.run.Engine.Shed(ctx, d.Archive))
			}
			continue
		}
		shown := Describe(d) // while it has a size
		var err error
		if !dryRun {
			err = s.Drop(ctx, d.Archive, state.Expired)
		}
		s.warnUnlessBusy(ctx, d, "expire", err)
		if err == nil {
			expired = append(expired, d)
			s.observer.Expired(shown)
		}
	}
	return expired
}

func (s *Service) warnUnlessBusy(ctx context.Context, d Dated, work string, err error) {
	if err != nil && !errors.Is(err, state.ErrBusy) && !errors.Is(err, reclaim.ErrGone) && ctx.Err() == nil {
		s.run.Warn(fmt.Errorf("archive %s did not %s: %w", d.ID, work, err))
	}
}

// Drop deletes an archive, and its refs wherever its repository may be now.
func (s *Service) Drop(ctx context.Context, a *archive.Archive, kind state.EventKind) error {
	if err := s.run.Engine.Drop(ctx, a, kind); err != nil {
		return err
	}
	if err := s.dropOrphanRefs(ctx, a); err != nil {
		s.run.Warn(fmt.Errorf("a ref of archive %s is left: %w", a.ID, err))
	}
	return nil
}

// OnlyCopiesExpiringSoon lists the archives that hold the only copy of something and have less than
// a week left, the soonest first.
func (s *Service) OnlyCopiesExpiringSoon(ctx context.Context, sc scope.Scope) []Description {
	inAWeek := time.Now().Add(7 * 24 * time.Hour)
	life := func(settings config.Settings) time.Duration { return settings.SoleCopyExpiry }
	soon := lists.Filter(s.WithExpiry(ctx, s.ArchivesOlderBy(ctx, sc, inAWeek, life)), func(d Dated) bool {
		// Nothing is lost while its worktree is there.
		return d.Life.IsOnlyCopy && d.Life.IsOverAt(inAWeek) && !git.IsCheckout(string(d.Path))
	})
	slices.SortFunc(soon, func(a, b Dated) int { return a.Life.At.Compare(b.Life.At) })
	return lists.Map(soon, Describe)
}

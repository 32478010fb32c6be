package care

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
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// datedArchive is an archive with how long it has to live, as things stand now.
type datedArchive struct {
	*archive.Archive
	expiry   policy.Expiry
	needed   bool             // it is a trim, and its worktree lacks one of its folders
	repo     *git.Repo        // nil if it cannot be opened
	settings *config.Settings // that it goes by; nil if they cannot be read

	commitsUnreached bool // its commits have become an only copy since it was written
}

func (d datedArchive) passesOn() bool { return d.settings != nil && policy.PassesOn(*d.settings) }

// withExpiry gathers the facts of archives, and asks the policy when each expires.
func (s *Service) withExpiry(ctx context.Context, archives []*archive.Archive) []datedArchive {
	dated := make([]datedArchive, len(archives))
	byRepository := map[text.Raw][]*datedArchive{}
	for i, a := range archives {
		dated[i].Archive = a
		byRepository[a.GitDir] = append(byRepository[a.GitDir], &dated[i])
	}
	for gitDir, group := range byRepository {
		s.computeExpiry(ctx, string(gitDir), group)
	}
	return dated
}

func (s *Service) computeExpiry(ctx context.Context, gitDir string, group []*datedArchive) {
	repo, err := inventory.Open(ctx, gitDir)
	gone := errors.Is(err, git.ErrNoRepository)
	var unreached map[git.OID]bool
	if err == nil {
		unreached = unreachedHeads(ctx, repo, group)
	}
	for _, d := range group {
		if err == nil {
			d.repo = repo.Repo
			d.settings = &repo.Settings
		} else if global := s.globalConfig(ctx); gone && global.err == nil {
			d.settings = &global.settings
		}
		facts := policy.ArchiveFacts{
			Created:        d.Created,
			SoleCopy:       d.SoleCopy || len(d.LostTwins()) > 0,
			HasBundle:      d.Bundle != nil,
			Expiry:         d.Expiry,
			SoleCopyExpiry: d.SoleCopyExpiry,
			RepositoryGone: gone,
			HeadUnreached:  unreached[d.Head] && !d.IsTrim(),
		}
		if d.IsTrim() {
			d.needed = d.IsNeeded()
			facts.IsTrim = true
			facts.Needed = d.needed
			facts.Released = cmp.Or(d.Released(), time.Now())
		}
		d.commitsUnreached = facts.HeadUnreached || (gone && facts.HasBundle)
		d.expiry = policy.ExpiryOf(facts, d.settings)
	}
}

// unreachedHeads finds work that was pushed or merged when it was archived, and that no branch or tag
// reaches any more. If git cannot say, that is all of it.
func unreachedHeads(ctx context.Context, repo *inventory.Repository, group []*datedArchive) map[git.OID]bool {
	var heads []git.OID
	for _, d := range group {
		if !d.SoleCopy && !d.IsTrim() {
			heads = append(heads, d.Head)
		}
	}
	commits, err := repo.CommitIDs(ctx, git.Range{From: heads, NotNamed: true})
	if err != nil {
		commits = heads
	}
	unreached := map[git.OID]bool{}
	for _, id := range commits {
		unreached[id] = true
	}
	return unreached
}

// expire deletes those of the archives whose time is up, and returns them. One that is being restored stays.
func (s *Service) expire(ctx context.Context, archives []datedArchive, dryRun bool) []datedArchive {
	var expired []datedArchive
	for _, d := range archives {
		if d.IsTrim() && !dryRun {
			_ = d.MarkNeeded(d.needed) // without the mark, it only lives longer
		}
		if !d.expiry.IsOverAt(time.Now()) {
			continue
		}
		var err error
		if !dryRun {
			err = s.drop(ctx, d.Archive, state.Expired)
		}
		switch {
		case err == nil:
			expired = append(expired, d)
			s.observer.Expired(archiveOf(d))
		case errors.Is(err, state.ErrBusy), errors.Is(err, reclaim.ErrGone), ctx.Err() != nil:
		default:
			s.warn(fmt.Errorf("archive %s did not expire: %w", d.ID, err))
		}
	}
	return expired
}

func (s *Service) drop(ctx context.Context, a *archive.Archive, kind state.EventKind) error {
	if err := s.engine.Drop(ctx, a, kind); err != nil {
		return err
	}
	if err := s.dropStrayRefs(ctx, a); err != nil {
		s.warn(fmt.Errorf("a ref of archive %s is left: %w", a.ID, err))
	}
	return nil
}

// soleCopiesExpiringSoon lists the archives that hold the only copy of something and have less than
// a week left, the soonest first. They come from sketches, and so have no folder, size or summary.
func (s *Service) soleCopiesExpiringSoon(ctx context.Context, sc scope) []Archive {
	inAWeek := time.Now().Add(7 * 24 * time.Hour)
	soon := filtered(s.withExpiry(ctx, s.sketchesEndingBy(ctx, sc, inAWeek)), func(d datedArchive) bool {
		// One that was restored is no longer the only copy.
		return d.expiry.SoleCopy && d.expiry.IsOverAt(inAWeek) && !git.IsCheckout(string(d.Path))
	})
	slices.SortFunc(soon, func(a, b datedArchive) int { return a.expiry.At.Compare(b.expiry.At) })
	return mapped(soon, archiveOf)
}

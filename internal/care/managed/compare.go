package managed

import (
	"context"

	"worktree-care/internal/document"
	"worktree-care/internal/git"
	"worktree-care/internal/lists"
	"worktree-care/internal/lookup"
	"worktree-care/internal/review"
	"worktree-care/internal/text"
)

// ReviewRequest names a worktree, and the branch that its work is for.
type ReviewRequest struct {
	lookup.Named
	Target string // "" for the record's, or the main worktree's
}

// Plan is what a worktree would bring into its target branch.
type Plan struct {
	Path           text.Raw   `json:"path"`
	Base           git.OID    `json:"base"`
	Candidate      git.OID    `json:"candidate"`
	Target         text.Raw   `json:"target"`
	TargetRevision git.OID    `json:"target_revision"`
	Commits        []Commit   `json:"commits"`
	Files          []text.Raw `json:"files"`
	Dirty          bool       `json:"dirty"`
	Drift          bool       `json:"drift"`
	Conflicts      []text.Raw `json:"conflicts"`
	Fingerprint    string     `json:"patch_fingerprint"`
	Validated      bool       `json:"validated"`
	FailedChecks   []text.Raw `json:"failed_checks"`
	SHA256         string     `json:"plan_sha256"`
	Next           *text.Raw  `json:"next"`
	Notes          []text.Raw `json:"notes"`
	Patch          *text.Raw  `json:"patch,omitempty"` // only if it was asked for
	document.Outcome

	Branch       string           `json:"-"`
	Record       *document.Record `json:"-"`
	Changes      []git.FileChange `json:"-"`
	LocalPaths   []string         `json:"-"` // the first few that make it dirty
	PassedChecks []string         `json:"-"`
}

// ShortDigest abbreviates a plan's digest or fingerprint. That is enough to approve it.
func ShortDigest(digest string) string { return review.Short(digest) }

// Commit is one commit of a plan.
type Commit struct {
	ID      git.OID  `json:"id"`
	Subject text.Raw `json:"subject"`
}

func planOf(p *review.Plan) *Plan {
	plan := &Plan{
		Path:           text.Raw(p.Path),
		Base:           p.Base,
		Candidate:      p.Candidate,
		Target:         text.Raw(p.Target),
		TargetRevision: p.TargetRevision,
		Commits: lists.Map(
			p.Commits,
			func(c git.Commit) Commit { return Commit{ID: c.ID, Subject: text.Raw(c.Subject)} },
		),
		Files:        lists.Map(p.Changes, func(c git.FileChange) text.Raw { return text.Raw(c.Path) }),
		Dirty:        p.Dirty(),
		Drift:        p.Drift(),
		Conflicts:    text.Raws(p.Conflicts),
		Fingerprint:  p.Fingerprint,
		Validated:    p.Validated,
		FailedChecks: text.Raws(p.FailedChecks()),
		SHA256:       p.SHA256,
		Next:         text.OrNil(p.Next()),
		Notes:        text.Raws(p.Notes),
		Branch:       p.Head.Branch,
		Record:       document.RecordOf(p.Record),
		Changes:      p.Changes,
		LocalPaths:   p.LocalPaths,
	}
	if p.Validated {
		plan.PassedChecks = p.Evidence.Checks()
	}
	return plan
}

// CompareRequest asks for a plan.
type CompareRequest struct {
	ReviewRequest
	Patch bool
}

// Compare works out the plan, and changes nothing.
func (s *Service) Compare(ctx context.Context, request CompareRequest) (*Plan, error) {
	if err := s.run.BeginLooking(ctx); err != nil {
		return nil, err
	}
	subject, err := s.findSubject(ctx, request.ReviewRequest)
	if err != nil {
		return nil, err
	}
	plan, err := subject.Compare(ctx)
	if err != nil {
		return nil, err
	}
	response := planOf(plan)
	if request.Patch {
		patch, err := plan.Repo.Patch(ctx, plan.Base, plan.Candidate)
		if err != nil {
			return nil, err
		}
		response.Patch = new(text.Raw(patch))
	}
	return response, nil
}

func (s *Service) findSubject(ctx context.Context, request ReviewRequest) (review.Subject, error) {
	t, err := s.finder.FindLinked(ctx, request.Named)
	if err != nil {
		return review.Subject{}, err
	}
	return review.Subject{
		Dirs:     s.run.Dirs,
		Repo:     t.Repo,
		Worktree: t.Worktree,
		Target:   request.Target,
		Name:     s.finder.HintName(ctx, request.Named, t),
		All:      request.All,
	}, nil
}

package care

import (
	"context"

	"worktree-care/internal/git"
	"worktree-care/internal/review"
	"worktree-care/internal/text"
)

// ReviewRequest names a worktree, and the branch that its work is for.
type ReviewRequest struct {
	Named
	Target string // "" for the record's, or the main worktree's
}

// Plan is what a worktree would bring into its target branch.
type Plan struct {
	Path           text.Raw   `json:"path"`
	Base           OID        `json:"base"`
	Candidate      OID        `json:"candidate"`
	Target         text.Raw   `json:"target"`
	TargetRevision OID        `json:"target_revision"`
	Commits        []Commit   `json:"commits"`
	Files          []text.Raw `json:"files"`
	Dirty          bool       `json:"dirty"`
	Drift          bool       `json:"drift"`
	Conflicts      []text.Raw `json:"conflicts"`
	Fingerprint    string     `json:"patch_fingerprint"`
	Validated      bool       `json:"validated"`
	SHA256         string     `json:"plan_sha256"`
	Next           *text.Raw  `json:"next"`
	Outcome

	Branch       string       `json:"-"`
	Record       *Record      `json:"-"`
	Changes      []FileChange `json:"-"`
	LocalPaths   []string     `json:"-"` // the first few that make it dirty
	PassedChecks []string     `json:"-"`
	FailedChecks []string     `json:"-"`
}

// Commit is one commit of a plan.
type Commit struct {
	ID      OID      `json:"id"`
	Subject text.Raw `json:"subject"`
}

// FileChange is one path that a plan changes.
type FileChange = git.FileChange

func planOf(p *review.Plan) *Plan {
	plan := &Plan{
		Path:           text.Raw(p.Path),
		Base:           p.Base,
		Candidate:      p.Candidate,
		Target:         text.Raw(p.Target),
		TargetRevision: p.TargetRevision,
		Commits: mapped(
			p.Commits,
			func(c git.Commit) Commit { return Commit{ID: c.ID, Subject: text.Raw(c.Subject)} },
		),
		Files:       mapped(p.Changes, func(c FileChange) text.Raw { return text.Raw(c.Path) }),
		Dirty:       p.Dirty(),
		Drift:       p.Drift(),
		Conflicts:   text.Raws(p.Conflicts),
		Fingerprint: p.Fingerprint,
		Validated:   p.Validated,
		SHA256:      p.SHA256,
		Next:        text.OrNil(p.Next()),
		Branch:      p.Head.Branch,
		Record:      recordOf(p.Record),
		Changes:     p.Changes,
		LocalPaths:  p.LocalPaths,
	}
	switch {
	case p.Validated:
		plan.PassedChecks = p.Evidence.Checks()
	case p.Evidence != nil && !p.Evidence.Passed && p.Evidence.Candidate == p.Candidate:
		plan.FailedChecks = p.Evidence.Checks()
	}
	return plan
}

// Compare works out the plan, and changes nothing.
func (s *Service) Compare(ctx context.Context, request ReviewRequest) (*Plan, error) {
	if err := s.beginLooking(ctx); err != nil {
		return nil, err
	}
	subject, err := s.findSubject(ctx, request)
	if err != nil {
		return nil, err
	}
	plan, err := subject.Compare(ctx)
	if err != nil {
		return nil, err
	}
	return planOf(plan), nil
}

func (s *Service) findSubject(ctx context.Context, request ReviewRequest) (review.Subject, error) {
	t, err := s.findLinked(ctx, request.Named)
	return review.Subject{Dirs: s.dirs, Repo: t.repo, Worktree: t.worktree, Target: request.Target}, err
}

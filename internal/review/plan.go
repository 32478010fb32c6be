// Package review shows exactly what a worktree would bring into its target branch, and brings it in.
package review

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"worktree-care/internal/fault"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/inventory/merged"
	"worktree-care/internal/policy"
	"worktree-care/internal/state"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// Subject is the worktree under review.
type Subject struct {
	Dirs state.Dirs
	Repo *inventory.Repository
	git.Worktree
	Target string // a branch, in place of the record's or the usual one

	// Name and All are how the commands that we suggest find it.
	Name string
	All  bool
}

// Plan is what would land, as things stand at one moment.
type Plan struct {
	*inventory.Worktree
	Record  *task.Managed // nil for a worktree that `new` did not make
	dirs    state.Dirs
	subject Subject

	Base, Candidate, TargetRevision git.OID
	Target                          string
	Commits                         []git.Commit // oldest first
	Changes                         []git.FileChange
	Conflicts                       []string
	Fingerprint, SHA256             string
	Validated                       bool
	Evidence                        *task.Evidence // of the last validation, which may be void; nil if there was none
	Notes                           []string

	fork  git.OID   // where the candidate left the target. Base is later if the target has taken work since
	taken []git.OID // the last commits whose work the target has under other ids
}

// Dirty reports whether the worktree holds anything that its HEAD does not.
func (p *Plan) Dirty() bool { return p.Changed+p.Untracked > 0 || p.Has(policy.Operation) }

// Drift reports whether the target has moved on since the candidate left it.
func (p *Plan) Drift() bool { return p.fork != p.TargetRevision }

// read gathers the facts of the worktree and its record, with no plan yet.
func (s Subject) read(ctx context.Context) (*Plan, error) {
	w := inventory.Scanner{Dirs: s.Dirs}.Inspect(ctx, s.Repo, s.Worktree)
	record, err := task.Of(s.Repo.Repo, s.Worktree)
	if err != nil {
		return nil, err
	}
	w, record = task.Join(ctx, s.Dirs, w, record, nil)
	if verdict, blocked := policy.Blocker(policy.Reviewing, policy.ByHand, w.Facts); blocked {
		refusal := fault.Refused(string(verdict.Reason), "cannot review %s: %s", text.Tilde(w.Path), verdict.Detail)
		return nil, refusal.Next("%s", verdict.Next)
	}
	return &Plan{Worktree: w, Record: record, dirs: s.Dirs, subject: s, Candidate: w.Head.Commit}, nil
}

// Compare works out the plan, and changes nothing.
func (s Subject) Compare(ctx context.Context) (*Plan, error) {
	p, err := s.read(ctx)
	if err != nil {
		return nil, err
	}
	if err := p.findTarget(ctx, s.Target); err != nil {
		return nil, err
	}
	if p.fork, err = p.Repo.ForkPoint(ctx, p.Candidate, p.TargetRevision); err != nil {
		return nil, err
	}
	if p.fork == "" {
		return nil, fault.Refused("unrelated", "%s shares no history with %s", text.Tilde(p.Path), p.Target).
			Next("name another branch with --target")
	}
	p.Base = p.fork
	if p.Drift() {
		if err := p.findTaken(ctx); err != nil {
			return nil, err
		}
	}
	if p.Commits, err = p.Repo.Commits(ctx, p.untaken()); err != nil {
		return nil, err
	}
	if p.Changes, err = p.Repo.ChangedFiles(ctx, p.Base, p.Candidate); err != nil {
		return nil, err
	}
	if p.Drift() && len(p.Commits) > 0 {
		if err := p.noteKeptFiles(ctx); err != nil {
			return nil, err
		}
		if err := folder.WithTemp(ctx, func(dir string) error { return p.predictConflicts(ctx, dir) }); err != nil {
			return nil, err
		}
	}
	p.Fingerprint = digest(p.Changes)
	p.SHA256 = digest(p.Path, p.Base, p.Candidate, p.Target, p.TargetRevision, p.Fingerprint, p.Dirty(), p.Conflicts)
	p.Evidence = p.readEvidence()
	p.Validated = p.evidenceHolds()
	return p, nil
}

func digest(values ...any) string {
	h := sha256.New()
	for _, value := range values {
		fmt.Fprintf(h, "%q\n", fmt.Sprint(value))
	}
	return fmt.Sprintf("%x", h.Sum(nil))
}

func (p *Plan) predictConflicts(ctx context.Context, dir string) error {
	scratch, err := p.Repo.Scratch(dir)
	if err != nil {
		return err
	}
	target, err := p.mergeSide(ctx, scratch)
	if err != nil {
		return err
	}
	merge, err := scratch.MergeTree(ctx, target, p.Candidate)
	p.Conflicts = merge.Conflicts
	return err
}

// findTarget takes the branch asked for, else the record's, else the one in the main worktree, else the first base.
func (p *Plan) findTarget(ctx context.Context, asked string) error {
	p.Target = strings.TrimPrefix(asked, git.BranchPrefix)
	if p.Record != nil {
		p.Target = cmp.Or(p.Target, string(p.Record.Target))
	}
	if p.Target == "" {
		p.Target = p.Repo.BranchOf(ctx, git.Worktree{Admin: p.Repo.GitDir})
	}
	firstLocal := slices.IndexFunc(p.Branches.Bases, func(b merged.Base) bool { return !b.Remote })
	if p.Target == "" && firstLocal >= 0 {
		p.Target = p.Branches.Bases[firstLocal].Name
	}
	p.TargetRevision = p.Branches.Refs[git.BranchPrefix+p.Target].Commit
	if p.TargetRevision == "" {
		return fault.Usage("no-target", "there is no local branch %q for the work to go into", p.Target).
			Next("name one with --target BRANCH")
	}
	return nil
}

// updateRecord changes the record, if there is a sound one.
func (p *Plan) updateRecord(ctx context.Context, change func(*task.Record)) error {
	if p.Record == nil || p.Record.Err != nil {
		return nil
	}
	return task.Store{GitDir: p.Repo.GitDir}.Update(context.WithoutCancel(ctx), p.dirs, p.Record.ID, change)
}

func (p *Plan) readOnly() bool { return p.Record != nil && p.Record.Mode == task.ReadOnly }

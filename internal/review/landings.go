package review

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"worktree-care/internal/git"
	"worktree-care/internal/inventory/merged"
	"worktree-care/internal/lists"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// landingsFile, in an admin folder, lists the integrations that gave a worktree's commits other ids.
const landingsFile = "worktree-care-landed.toml"

// maxLandings is how many of the newest are kept.
const maxLandings = 50

type landings struct {
	All []landing `toml:"landing"` // oldest first
}

// landing is one squash or apply. It is written before the target moves, and counts only if the target has After.
type landing struct {
	Candidate git.OID  `toml:"candidate"`
	Branch    text.Raw `toml:"branch"`
	Before    git.OID  `toml:"before"`
	After     git.OID  `toml:"after"`
}

var landingsFormat = state.Format[landings]{Name: "list of integrations", Version: 1}

func (p *Plan) readLandings() ([]landing, error) {
	stored, err := landingsFormat.Read(filepath.Join(p.Admin, landingsFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return slices.DeleteFunc(stored.All, func(l landing) bool {
		return !l.Candidate.Valid() || !l.Before.Valid() || !l.After.Valid()
	}), err
}

func (p *Plan) noteLanding(result git.OID) error {
	all, err := p.readLandings()
	if err != nil {
		return err
	}
	all = append(all, landing{p.Candidate, text.Raw(p.Head.Branch), p.TargetRevision, result})
	return landingsFormat.Write(filepath.Join(p.Admin, landingsFile), landings{all[max(len(all)-maxLandings, 0):]})
}

// findTaken finds the work that the target has under other ids, and moves Base past it.
func (p *Plan) findTaken(ctx context.Context) error {
	noted, err := p.readLandings()
	if err != nil {
		return err
	}
	p.taken, err = p.takenBy(ctx, p.TargetRevision, p.Candidate, noted)
	if err == nil {
		err = p.addTakenOfRelatives(ctx)
	}
	if err != nil && ctx.Err() == nil { // as in a partial clone that lacks a blob
		p.Notes = append(p.Notes, "work that has landed may be shown again, since the search for it failed: "+err.Error())
	}
	p.noteSurprises(ctx, noted)
	if len(p.taken) == 0 {
		return ctx.Err()
	}
	last, err := p.Repo.ForkPoint(ctx, p.Candidate, p.taken...)
	if err != nil {
		return err
	}
	// A candidate that has merged the target since then shares that work with it already.
	if inFork, _ := p.takenBy(ctx, p.fork, last, noted); !slices.Contains(inFork, last) {
		p.Base = last
	}
	return ctx.Err()
}

// addTakenOfRelatives is for the parent of a stack that went on after the candidate left it, and landed then.
func (p *Plan) addTakenOfRelatives(ctx context.Context) error {
	const mostRelatives = 8
	own, err := p.Repo.FirstParents(ctx, p.untaken())
	if err != nil || len(own) == 0 {
		return err
	}
	relatives, err := p.Repo.RefsWith(ctx, own[len(own)-1])
	if err != nil {
		return err
	}
	relatives = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(relatives))), func(tip git.OID) bool {
		return slices.Contains(own, tip)
	})
	for _, tip := range relatives[:min(len(relatives), mostRelatives)] {
		taken, err := p.Repo.Comparer().TakenBy(ctx, p.TargetRevision, tip, merged.Taken{Commits: p.taken})
		if err != nil {
			return err
		}
		p.taken = taken.Commits
	}
	return nil
}

// untaken is the candidate's commits whose work the target lacks, as far as that is known.
func (p *Plan) untaken() git.Range {
	return git.Range{From: []git.OID{p.Candidate}, Not: append([]git.OID{p.TargetRevision}, p.taken...)}
}

// takenBy starts from the newest of our own integrations that holds, since no search is as sure.
func (p *Plan) takenBy(ctx context.Context, target, head git.OID, noted []landing) ([]git.OID, error) {
	var known merged.Taken
	for _, l := range slices.Backward(noted) {
		if p.has(ctx, head, l.Candidate) && !p.has(ctx, target, l.Candidate) && p.stillHas(ctx, target, l) {
			known = merged.Taken{Commits: []git.OID{l.Candidate}, Since: l.After}
			break
		}
	}
	taken, err := p.Repo.Comparer().TakenBy(ctx, target, head, known)
	return taken.Commits, err
}

// has is false for a commit that was pruned.
func (p *Plan) has(ctx context.Context, tip, commit git.OID) bool {
	is, _ := p.Repo.IsAncestor(ctx, commit, tip)
	return is
}

// stillHas reports whether a landing is in the target, and was not wholly reverted there.
func (p *Plan) stillHas(ctx context.Context, target git.OID, l landing) bool {
	if !p.has(ctx, target, l.After) {
		return false
	}
	// If git fails here, it fails for the plan too.
	made, _ := p.Repo.CommitIDs(ctx, git.Range{From: []git.OID{l.After}, Not: []git.OID{l.Before}})
	reverts, _ := p.Repo.Reverts(ctx, git.Range{From: []git.OID{target}, Not: []git.OID{l.After}})
	return slices.ContainsFunc(made, func(commit git.OID) bool {
		return !slices.ContainsFunc(reverts, func(r git.Revert) bool { return r.Undone == commit })
	})
}

// noteSurprises warns if either side has taken back the last landing in a way that no merge follows.
func (p *Plan) noteSurprises(ctx context.Context, noted []landing) {
	if len(noted) == 0 {
		return
	}
	l := noted[len(noted)-1]
	if string(l.Branch) != p.Head.Branch || p.has(ctx, p.Candidate, l.After) || !p.stillHas(ctx, p.TargetRevision, l) {
		return
	}
	if !p.has(ctx, p.Candidate, l.Candidate) {
		const note = "%s has landed, and was rewritten here since; what it added stays in %s, even if it is gone here"
		p.Notes = append(p.Notes, fmt.Sprintf(note, l.Candidate.Short(), p.Target))
	} else if p.Repo.Comparer().HasUndone(ctx, p.TargetRevision, git.Span{From: l.Before, To: l.After}) {
		const note = "%s has undone by hand what landed with %s; it does not land again, and a rebase drops it here too"
		p.Notes = append(p.Notes, fmt.Sprintf(note, p.Target, l.Candidate.Short()))
	}
}

// noteKeptFiles warns of files that the candidate made and deleted, and that the target got by some way of its own.
func (p *Plan) noteKeptFiles(ctx context.Context) error {
	deleted, err := p.Repo.DeletedBy(ctx, lists.Map(p.Commits, func(c git.Commit) git.OID { return c.ID }))
	if err != nil || len(deleted) == 0 {
		return err
	}
	fromTarget, err := p.Repo.ChangedFiles(ctx, p.TargetRevision, p.Candidate)
	isLeft := map[string]bool{}
	for _, path := range deleted {
		isLeft[path] = true
	}
	for _, change := range p.Changes {
		delete(isLeft, change.Path)
	}
	for _, change := range fromTarget {
		if change.Status == git.Deleted && isLeft[change.Path] {
			p.Notes = append(p.Notes, fmt.Sprintf("%s was made and deleted here, and stays in %s", change.Path, p.Target))
		}
	}
	return err
}

// mergeSide is the commit that the candidate is merged into: the target, with no need of what it has taken.
func (p *Plan) mergeSide(ctx context.Context, c git.Client) (git.OID, error) {
	if p.Base == p.fork {
		return p.TargetRevision, nil
	}
	return c.AsIfMerged(ctx, p.TargetRevision, p.taken)
}

package inventory

import (
	"context"
	"maps"
	"slices"
	"strings"

	"worktree-care/internal/git"
	"worktree-care/internal/inventory/merged"
	"worktree-care/internal/lists"
)

// SharedHistory returns the newest commits that the tips reach, that the commits in known do not, and that are
// other people's: a remote branch other than the worktree's own has them, and they build on nothing made here.
func (w *Worktree) SharedHistory(ctx context.Context, tips, known []git.OID) ([]git.OID, error) {
	others := w.otherRemoteBranches(known)
	if len(others) == 0 {
		return nil, nil
	}
	commits, err := w.Repo.Commits(ctx, git.Range{From: tips, Not: known})
	if err != nil || len(commits) == 0 {
		return nil, err
	}
	own, err := w.ownWork(ctx)
	if err != nil {
		return nil, err
	}
	if len(own) == 0 {
		others, err = w.withoutSameWork(ctx, others)
		if err != nil {
			return nil, err
		}
	}
	unshared, err := w.Repo.CommitIDs(ctx, git.Range{From: tips, Not: slices.Concat(known, others)})
	if err != nil {
		return nil, err
	}
	isUnshared := lists.Set(unshared)
	newest := map[git.OID]bool{}
	for _, commit := range commits { // parents first
		if slices.ContainsFunc(commit.Parents, func(parent git.OID) bool { return own[parent] }) {
			own[commit.ID] = true
		}
		if own[commit.ID] || isUnshared[commit.ID] {
			continue
		}
		newest[commit.ID] = true
		for _, parent := range commit.Parents {
			delete(newest, parent)
		}
	}
	return slices.Sorted(maps.Keys(newest)), nil
}

// otherRemoteBranches returns the tips, beyond those known, of the remote branches that are not named as
// the worktree's branch is.
func (w *Worktree) otherRemoteBranches(known []git.OID) []git.OID {
	remotes := w.Repo.Config.Subsections("remote")
	tips := map[git.OID]bool{}
	for name, ref := range w.Branches.Refs {
		isOther := strings.HasPrefix(name, git.RemotePrefix) && merged.BranchOf(name, remotes) != w.Head.Branch
		if isOther && ref.Target == "" && !slices.Contains(known, ref.Commit) {
			tips[ref.Commit] = true
		}
	}
	return slices.Sorted(maps.Keys(tips))
}

// ownWork returns the commits that the reflogs show to have been made in the worktree or on its branch.
func (w *Worktree) ownWork(ctx context.Context) (map[git.OID]bool, error) {
	headLog, err := w.Git.HeadLog(ctx)
	if err != nil {
		return nil, err
	}
	branchLog, _, err := w.logsOfBranch(ctx, headLog)
	own := map[git.OID]bool{}
	for _, entry := range slices.Concat(headLog, branchLog) {
		if madeCommit(entry.Message) {
			own[entry.Commit] = true
		}
	}
	return own, err
}

// withoutSameWork is for a branch whose commits were made elsewhere, so that no reflog says where they begin.
// A remote branch that has its HEAD is then the same work under another name, or is stacked on it.
func (w *Worktree) withoutSameWork(ctx context.Context, others []git.OID) ([]git.OID, error) {
	if w.Head.Branch == "" {
		return others, nil
	}
	log, err := w.Repo.BranchLog(ctx, w.Head.Branch)
	if err != nil || w.branchedOffAnother(log) {
		return others, err
	}
	sameWork, err := w.Repo.RemoteTipsContaining(ctx, w.Head.Commit)
	return slices.DeleteFunc(others, func(tip git.OID) bool { return slices.Contains(sameWork, tip) }), err
}

// branchedOffAnother reports whether the branch began somewhere other than at a remote branch of its own name.
func (w *Worktree) branchedOffAnother(log []git.LogEntry) bool {
	if len(log) == 0 {
		return false
	}
	start, created := strings.CutPrefix(log[0].Message, "branch: Created from ")
	return created && !strings.HasSuffix(start, "/"+w.Head.Branch)
}

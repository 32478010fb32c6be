package merged

import (
	"context"
	"errors"
	"slices"

	"worktree-care/internal/git"
	"worktree-care/internal/lists"
	"worktree-care/internal/proc"
)

// Landing is how a commit's work got into a base.
type Landing string

// The ways to land.
const (
	ByMerge  Landing = "merged"
	ByRebase Landing = "rebased"
	BySquash Landing = "squashed"
)

// MergeStatus is where a commit stands against the bases and the remotes.
type MergeStatus struct {
	Unpushed int     // commits that are in no base and on no remote
	Landed   Landing // "" if its work is in no base
	Into     string  // that base
	Mainline bool    // it is on the first-parent line of a base
	// Reverts is what the bases have reverted since it was merged, of anybody's work.
	Reverts []git.Revert
	// BundleSize is about what its own commits would take in an archive. Only Scan sets it.
	BundleSize int64
	Unsure     bool // the search for a squash could not be completed
}

// topic is the commits of a head that are in no base.
type topic struct {
	head    git.Commit
	commits []git.Commit
	forks   []git.OID // where it leaves the bases
}

// Results has, by head, its status or why that is unknown.
type Results struct {
	Statuses map[git.OID]MergeStatus
	Failures map[git.OID]error
}

// Statuses asks git about all heads at once. If git fails, it asks about each alone, so that
// one damaged commit does not hide the others.
func (r Comparer) Statuses(ctx context.Context, b Branches, heads []git.OID) Results {
	statuses, err := r.compareWithBases(ctx, b, heads)
	if err == nil {
		return Results{Statuses: statuses}
	}
	_, gitFailed := errors.AsType[*proc.ExitError](err) // and did not time out, which it would do again
	results := Results{Statuses: map[git.OID]MergeStatus{}, Failures: map[git.OID]error{}}
	for _, head := range heads {
		if !gitFailed || len(heads) == 1 {
			results.Failures[head] = err
			continue
		}
		alone, err := r.compareWithBases(ctx, b, []git.OID{head})
		results.Statuses[head] = alone[head]
		results.Failures[head] = err
	}
	return results
}

func (r Comparer) compareWithBases(
	ctx context.Context, b Branches, heads []git.OID,
) (map[git.OID]MergeStatus, error) {
	tips := b.Tips(AnyBase)
	outside, err := r.Commits(ctx, git.Range{From: heads, Not: tips})
	if err != nil {
		return nil, err
	}
	graph := map[git.OID]git.Commit{}
	for _, commit := range outside {
		graph[commit.ID] = commit
	}
	var inside, ahead []git.OID
	for _, head := range heads {
		if _, ok := graph[head]; ok {
			ahead = append(ahead, head)
		} else {
			inside = append(inside, head)
		}
	}
	found, err := r.statusesOfMerged(ctx, b, inside)
	if err != nil {
		return nil, err
	}
	unpushed, err := r.CommitIDs(ctx, git.Range{From: ahead, Not: tips, NotRemote: true})
	if err != nil {
		return nil, err
	}
	isUnpushed := lists.Set(unpushed)
	var topics []topic
	for _, head := range ahead {
		t := topicOf(graph, head)
		var s MergeStatus
		for _, commit := range t.commits {
			if isUnpushed[commit.ID] {
				s.Unpushed++
			}
		}
		found[head] = s
		if len(t.forks) > 0 {
			topics = append(topics, t)
		}
	}
	// Work that cannot be shown to have landed only waits longer. So a full disk or a partial
	// clone, where this search fails, does not stop a trim.
	landed, err := r.findLanded(ctx, tips, topics)
	for _, t := range topics {
		s := found[t.head.ID]
		if l, ok := landed[t.head.ID]; ok {
			s.Landed = l.how
			s.Into = b.nameOf(l.base)
		}
		s.Unsure = err != nil
		found[t.head.ID] = s
	}
	return found, ctx.Err()
}

// statusesOfMerged is for heads that some base contains.
func (r Comparer) statusesOfMerged(
	ctx context.Context, b Branches, heads []git.OID,
) (map[git.OID]MergeStatus, error) {
	found := map[git.OID]MergeStatus{}
	if len(heads) == 0 {
		return found, nil
	}
	oldest, err := r.CommonAncestor(ctx, heads)
	if err != nil {
		return nil, err
	}
	tips := b.Tips(AnyBase)
	line := git.Range{From: tips, NotBefore: oldest}
	mainline, err := r.FirstParents(ctx, line)
	if err != nil {
		return nil, err
	}
	onMainline := lists.Set(mainline)
	reverts, err := r.Reverts(ctx, line)
	if err != nil {
		return nil, err
	}
	// Each head counts as merged into the first base that has it.
	for i, tip := range tips {
		var lacking []git.OID
		if i < len(tips)-1 { // the last base must hold all that the others lack
			if lacking, err = r.CommitIDs(ctx, git.Range{From: heads, Not: []git.OID{tip}}); err != nil {
				return nil, err
			}
		}
		lacks := lists.Set(lacking)
		for _, head := range heads {
			found[head] = MergeStatus{Landed: ByMerge, Into: b.nameOf(tip), Mainline: onMainline[head], Reverts: reverts}
		}
		heads = slices.DeleteFunc(heads, func(head git.OID) bool { return !lacks[head] })
	}
	return found, nil
}

// topicOf walks back from head through graph, which holds the commits that are in no base.
func topicOf(graph map[git.OID]git.Commit, head git.OID) topic {
	t := topic{head: graph[head]}
	seen := map[git.OID]bool{head: true}
	for queue := []git.OID{head}; len(queue) > 0; queue = queue[1:] {
		commit, own := graph[queue[0]]
		if !own {
			t.forks = append(t.forks, queue[0])
			continue
		}
		t.commits = append(t.commits, commit)
		for _, parent := range commit.Parents {
			if !seen[parent] {
				seen[parent] = true
				queue = append(queue, parent)
			}
		}
	}
	return t
}

// Landed returns those of the heads whose work a base has, by a merge, a rebase or a squash. In doubt, it has not.
func (r Comparer) Landed(ctx context.Context, heads []git.OID) map[git.OID]bool {
	landed := map[git.OID]bool{}
	if len(heads) == 0 {
		return landed
	}
	branches, err := r.ReadBranches(ctx)
	if err != nil {
		return landed
	}
	for head, status := range r.Statuses(ctx, branches, slices.Compact(slices.Sorted(slices.Values(heads)))).Statuses {
		landed[head] = status.Landed != ""
	}
	return landed
}

package merged

import (
	"context"
	"slices"
	"time"

	"worktree-care/internal/git"
)

// maxRevertChecks bounds how many of a topic's commits are each looked for in the base.
const maxRevertChecks = 50

// dropReverted takes out the topics whose patch is a commit of a base, if the base has since undone
// all of it or one of its commits.
func (s search) dropReverted(ctx context.Context, topics []topic) error {
	for _, t := range topics {
		found, ok := s.landed[t.head.ID]
		if !ok {
			continue
		}
		reverted, err := s.isReverted(ctx, t, found.base)
		if reverted || err != nil {
			delete(s.landed, t.head.ID)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s search) isReverted(ctx context.Context, t topic, base git.OID) (bool, error) {
	commitSpans := t.commitSpans()
	spans := append([]git.Span{t.whole()}, commitSpans[:min(len(commitSpans), maxRevertChecks)]...)
	lackedByBase, err := s.lacking(ctx, base, spans)
	if err != nil {
		return false, err
	}
	// What the topic itself took back was never meant to land.
	lackedByTopic, err := s.lacking(ctx, t.head.ID, lackedByBase)
	return len(lackedByBase) > len(lackedByTopic), err
}

// lacking returns the changes of which nothing is in a commit: reverting them there would change nothing.
func (s search) lacking(ctx context.Context, commit git.OID, changes []git.Span) ([]git.Span, error) {
	if len(changes) == 0 {
		return nil, nil
	}
	commits := []git.OID{commit}
	for _, change := range changes {
		commits = append(commits, change.From)
	}
	trees, err := s.trees(ctx, commits)
	if err != nil {
		return nil, err
	}
	// Two commits on top of the change make it the merge base, as in `git revert`.
	var drafts []git.Draft
	var pairs [][2]git.OID
	for i, change := range changes {
		ours := git.DraftCommit(trees[0].ID, []git.OID{change.To}, time.Time{}, "ours")
		undo := git.DraftCommit(trees[i+1].ID, []git.OID{change.To}, time.Time{}, "undo")
		drafts = append(drafts, ours, undo)
		pairs = append(pairs, [2]git.OID{ours.ID(s.git.ObjectFormat()), undo.ID(s.git.ObjectFormat())})
	}
	if err := s.git.WriteCommits(ctx, s.git.GitDir, drafts); err != nil {
		return nil, err
	}
	merges, err := s.git.MergeTrees(ctx, pairs)
	var lacked []git.Span
	for i, merge := range merges {
		if merge.Clean && merge.Tree == trees[0].ID {
			lacked = append(lacked, changes[i])
		}
	}
	return lacked, err
}

// RevertsAny reports whether a base has reverted one of the commits. A revert among them is the work's own.
func RevertsAny(reverts []git.Revert, commits []git.OID) bool {
	return slices.ContainsFunc(reverts, func(r git.Revert) bool {
		return slices.Contains(commits, r.Undone) && !slices.Contains(commits, r.By)
	})
}

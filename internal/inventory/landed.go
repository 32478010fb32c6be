package inventory

import (
	"context"
	"errors"
	"slices"
	"time"

	"worktree-care/internal/folder"
	"worktree-care/internal/git"
)

// landing is work found in a base under other commit ids.
type landing struct {
	how  Landing
	base git.OID
}

// search looks for squashed and rebased topics, in a scratch repository.
type search struct {
	git    git.Client
	tips   []git.OID
	landed map[git.OID]landing
}

// findLanded returns what it found even when part of the search failed.
func (r *Repository) findLanded(ctx context.Context, tips []git.OID, topics []topic) (map[git.OID]landing, error) {
	s := search{tips: tips, landed: map[git.OID]landing{}}
	if len(topics) == 0 {
		return nil, nil
	}
	return s.landed, folder.WithTemp(ctx, func(dir string) (err error) {
		if s.git, err = r.Scratch(dir); err != nil {
			return err
		}
		if topics, err = s.withChanges(ctx, topics); err != nil {
			return err
		}
		err = s.byMerging(ctx, topics)
		topics = slices.DeleteFunc(topics, func(t topic) bool { return s.landed[t.head.ID].how != "" })
		if patchErr := s.byPatch(ctx, topics); patchErr != nil {
			err = patchErr
		}
		if revertErr := s.dropReverted(ctx, topics); revertErr != nil {
			err = revertErr
		}
		return err
	})
}

func (s search) trees(ctx context.Context, commits []git.OID) ([]git.Object, error) {
	revisions := make([]string, len(commits))
	for i, id := range commits {
		revisions[i] = string(id) + "^{tree}"
	}
	return s.git.Lookup(ctx, revisions)
}

// withChanges gives each topic its one fork point, and drops those that change nothing overall:
// a file added and then deleted is in no base.
func (s search) withChanges(ctx context.Context, topics []topic) (changing []topic, err error) {
	forks := make([]git.OID, len(topics))
	for i, t := range topics {
		if forks[i] = t.forks[0]; len(t.forks) > 1 {
			if forks[i], err = s.git.ForkPoint(ctx, t.head.ID, s.tips...); err != nil {
				return nil, err
			}
		}
	}
	trees, err := s.trees(ctx, forks)
	for i, tree := range trees {
		if t := topics[i]; tree.ID != "" && tree.ID != t.head.Tree {
			t.forks = forks[i : i+1]
			changing = append(changing, t)
		}
	}
	return changing, err
}

// byMerging finds the topics whose merge into a base is clean and changes nothing.
func (s search) byMerging(ctx context.Context, topics []topic) error {
	trees, err := s.trees(ctx, s.tips)
	if err != nil {
		return err
	}
	var pairs [][2]git.OID
	for _, t := range topics {
		for _, tip := range s.tips {
			pairs = append(pairs, [2]git.OID{tip, t.head.ID})
		}
	}
	merges, failure := s.git.MergeTrees(ctx, pairs)
	var fits []fit
	for i, merge := range merges {
		if tree := trees[i%len(s.tips)].ID; merge.Clean && merge.Tree == tree {
			fits = append(fits, fit{topics[i/len(s.tips)], pairs[i][0], tree})
		}
	}
	fits, err = s.withNothingPending(ctx, fits)
	for _, f := range slices.Backward(fits) { // the first base wins
		s.landed[f.head.ID] = landing{Squashed, f.tip}
	}
	return errors.Join(failure, err)
}

// fit is a topic that adds nothing to a base.
type fit struct {
	topic
	tip, tree git.OID
}

// withNothingPending drops a topic whose last commits, made after the squash, take part of the work
// back. The whole topic then merges as no change, yet those commits alone would change the base.
func (s search) withNothingPending(ctx context.Context, fits []fit) ([]fit, error) {
	var doubted []fit
	var onParents []git.Draft
	var picks [][2]git.OID
	for _, f := range fits {
		for _, start := range f.lastStarts() {
			onParent := git.DraftCommit(f.tree, []git.OID{start}, time.Time{}, "base")
			doubted, onParents = append(doubted, f), append(onParents, onParent)
			picks = append(picks, [2]git.OID{onParent.ID(s.git.ObjectFormat()), f.head.ID})
		}
	}
	if err := s.git.WriteCommits(ctx, s.git.GitDir, onParents); err != nil {
		return nil, err
	}
	merges, err := s.git.MergeTrees(ctx, picks)
	pending := map[[2]git.OID]bool{}
	for i, pick := range merges {
		if f := doubted[i]; pick.Tree == "" || (pick.Clean && pick.Tree != f.tree) {
			pending[[2]git.OID{f.head.ID, f.tip}] = true
		}
	}
	return slices.DeleteFunc(fits, func(f fit) bool { return pending[[2]git.OID{f.head.ID, f.tip}] }), err
}

// lastStarts returns the topic's own commits before its head, back to a merge, and at most ten.
func (t topic) lastStarts() (starts []git.OID) {
	for commit := t.head; len(commit.Parents) == 1 && len(starts) < 10; {
		i := slices.IndexFunc(t.commits, func(c git.Commit) bool { return c.ID == commit.Parents[0] })
		if i < 0 {
			break
		}
		commit = t.commits[i]
		starts = append(starts, commit.ID)
	}
	return starts
}

// byPatch finds the topics that landed and were then edited: the whole patch is a commit of a
// base, or each commit is. Only base commits that touch the same paths have their patches read.
func (s search) byPatch(ctx context.Context, topics []topic) error {
	if len(topics) == 0 {
		return nil
	}
	var forks []git.OID
	var wanted []git.Span
	for _, t := range topics {
		forks, wanted = append(forks, t.forks[0]), append(append(wanted, t.whole()), t.steps()...)
	}
	oldest, err := s.git.CommonAncestor(ctx, forks)
	if err != nil {
		return err
	}
	later, err := s.git.CommitIDs(ctx, git.Range{From: s.tips, NotBefore: oldest})
	if err != nil {
		return err
	}
	var offered []git.Span
	for _, id := range later {
		offered = append(offered, git.Span{To: id})
	}
	var twins map[git.Span][]git.Span
	for _, digest := range []func(context.Context, []git.Span) ([]git.Digest, error){s.git.PathDigests, s.git.PatchDigests} {
		digests, err := digest(ctx, slices.Concat(wanted, offered))
		if err != nil {
			return err
		}
		twins, wanted, offered = pairUp(wanted, offered, digests)
	}
	for _, t := range topics {
		for how, spans := range map[Landing][]git.Span{Squashed: {t.whole()}, Rebased: t.steps()} {
			base, err := s.baseWithAll(ctx, t, spans, twins)
			if err != nil {
				return err
			}
			if base != "" && s.landed[t.head.ID].how != Squashed {
				s.landed[t.head.ID] = landing{how, base}
			}
		}
	}
	return nil
}

func (t topic) whole() git.Span { return git.Span{From: t.forks[0], To: t.head.ID} }

// steps is nil for a topic with a merge, which may hold changes of its own.
func (t topic) steps() (spans []git.Span) {
	for _, commit := range t.commits {
		if len(commit.Parents) != 1 {
			return nil
		}
		// The parent is named, because git goes on taking the fork for the head's parent once it has seen the whole span.
		spans = append(spans, git.Span{From: commit.Parents[0], To: commit.ID})
	}
	return spans
}

// pairUp matches spans by digest, given those of wanted and then offered, and returns the ones that found a match.
func pairUp(wanted, offered []git.Span, digests []git.Digest) (twins map[git.Span][]git.Span, stillWanted, stillOffered []git.Span) {
	sought, byDigest := setOf(digests[:len(wanted)]), map[git.Digest][]git.Span{}
	for i, span := range offered {
		if digest := digests[len(wanted)+i]; sought[digest] && digest != (git.Digest{}) {
			byDigest[digest], stillOffered = append(byDigest[digest], span), append(stillOffered, span)
		}
	}
	twins = map[git.Span][]git.Span{}
	for i, span := range wanted {
		if twins[span] = byDigest[digests[i]]; len(twins[span]) > 0 {
			stillWanted = append(stillWanted, span)
		}
	}
	return twins, stillWanted, stillOffered
}

// baseWithAll returns a base that has a separate twin of every span. A twin from before the
// fork does not count: the topic is then doing again what was once undone.
func (s search) baseWithAll(ctx context.Context, t topic, spans []git.Span, twins map[git.Span][]git.Span) (git.OID, error) {
	if len(spans) == 0 || slices.ContainsFunc(spans, func(span git.Span) bool { return len(twins[span]) == 0 }) {
		return "", nil
	}
	for _, tip := range s.tips {
		since, err := s.git.CommitIDs(ctx, git.Range{From: []git.OID{tip}, Not: t.forks})
		if err != nil {
			return "", err
		}
		unused := setOf(since)
		claim := func(twin git.Span) bool {
			free := unused[twin.To]
			unused[twin.To] = false
			return free
		}
		if !slices.ContainsFunc(spans, func(span git.Span) bool { return !slices.ContainsFunc(twins[span], claim) }) {
			return tip, nil
		}
	}
	return "", nil
}

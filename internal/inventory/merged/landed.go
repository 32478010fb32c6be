package merged

import (
	"context"
	"errors"
	"slices"
	"time"

	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/lists"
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
	since  git.OID // if set, a commit up to it is nobody's twin
	landed map[git.OID]landing
}

// findLanded returns what it found even when part of the search failed.
func (r Comparer) findLanded(ctx context.Context, tips []git.OID, topics []topic) (map[git.OID]landing, error) {
	if len(topics) == 0 {
		return nil, nil
	}
	landed := map[git.OID]landing{}
	err := folder.WithTemp(ctx, func(dir string) error {
		scratch, err := r.Scratch(dir)
		if err != nil {
			return err
		}
		return search{git: scratch, tips: tips, landed: landed}.run(ctx, topics)
	})
	return landed, err
}

// run tries each way of finding work even if the one before failed, and returns the last failure.
func (s search) run(ctx context.Context, topics []topic) error {
	topics, err := s.withChanges(ctx, topics)
	if err != nil {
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
		forks[i] = t.forks[0]
		if len(t.forks) > 1 {
			if forks[i], err = s.git.ForkPoint(ctx, t.head.ID, s.tips...); err != nil {
				return nil, err
			}
		}
	}
	trees, err := s.trees(ctx, forks)
	for i, tree := range trees {
		t := topics[i]
		if tree.ID != "" && tree.ID != t.head.Tree {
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
	merges, mergeErr := s.git.MergeTrees(ctx, pairs)
	var noops []noopMerge
	for i, merge := range merges {
		t := topics[i/len(s.tips)]
		base := i % len(s.tips)
		if merge.Clean && merge.Tree == trees[base].ID {
			noops = append(noops, noopMerge{topic: t, tip: s.tips[base], tree: merge.Tree})
		}
	}
	noops, err = s.withNothingPending(ctx, noops)
	for _, noop := range slices.Backward(noops) { // the first base wins
		s.landed[noop.head.ID] = landing{how: BySquash, base: noop.tip}
	}
	return errors.Join(mergeErr, err)
}

// noopMerge is a topic whose merge into the base at tip leaves that base's tree as it is.
type noopMerge struct {
	topic
	tip, tree git.OID
}

func (m noopMerge) key() [2]git.OID { return [2]git.OID{m.head.ID, m.tip} }

// withNothingPending drops a topic whose last commits, made after the squash, take part of the work
// back. The whole topic then merges as no change, yet those commits alone would change the base.
func (s search) withNothingPending(ctx context.Context, noops []noopMerge) ([]noopMerge, error) {
	var owners []noopMerge // of each pick
	var drafts []git.Draft
	var picks [][2]git.OID
	for _, noop := range noops {
		for _, start := range noop.recentAncestors() {
			// With the base's tree on top of start, a merge picks only the commits after start.
			draft := git.DraftCommit(noop.tree, []git.OID{start}, time.Time{}, "base")
			owners = append(owners, noop)
			drafts = append(drafts, draft)
			picks = append(picks, [2]git.OID{draft.ID(s.git.ObjectFormat()), noop.head.ID})
		}
	}
	if err := s.git.WriteCommits(ctx, s.git.GitDir, drafts); err != nil {
		return nil, err
	}
	merges, err := s.git.MergeTrees(ctx, picks)
	pending := map[[2]git.OID]bool{}
	for i, pick := range merges {
		if pick.Tree == "" || (pick.Clean && pick.Tree != owners[i].tree) {
			pending[owners[i].key()] = true
		}
	}
	return slices.DeleteFunc(noops, func(noop noopMerge) bool { return pending[noop.key()] }), err
}

// recentAncestors returns the topic's own commits before its head, back to a merge, and at most ten.
func (t topic) recentAncestors() (starts []git.OID) {
	commit := t.head
	for len(commit.Parents) == 1 && len(starts) < 10 {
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
	isWanted := map[git.Span]bool{}
	for _, t := range topics {
		forks = append(forks, t.forks[0])
		for _, span := range append([]git.Span{t.whole()}, t.commitSpans()...) {
			if !isWanted[span] {
				wanted = append(wanted, span)
			}
			isWanted[span] = true
		}
	}
	oldest, err := s.git.CommonAncestor(ctx, slices.Compact(forks))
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
	// Comparing paths is cheap, and leaves few spans whose patches must be compared.
	digests, err := s.git.PathDigests(ctx, slices.Concat(wanted, offered))
	if err != nil {
		return err
	}
	_, wanted, offered = pairUp(wanted, offered, digests)
	digests, err = s.git.PatchDigests(ctx, slices.Concat(wanted, offered))
	if err != nil {
		return err
	}
	twins, _, _ := pairUp(wanted, offered, digests)
	for _, t := range topics {
		for how, spans := range map[Landing][]git.Span{BySquash: {t.whole()}, ByRebase: t.commitSpans()} {
			base, err := s.baseWithAll(ctx, t, spans, twins)
			if err != nil {
				return err
			}
			if base != "" && s.landed[t.head.ID].how != BySquash {
				s.landed[t.head.ID] = landing{how, base}
			}
		}
	}
	return nil
}

// whole is the change that the topic makes overall.
func (t topic) whole() git.Span { return git.Span{From: t.forks[0], To: t.head.ID} }

// commitSpans returns the change of each commit. It is nil for a topic with a merge, which may hold changes of its own.
func (t topic) commitSpans() (spans []git.Span) {
	for _, commit := range t.commits {
		if len(commit.Parents) != 1 {
			return nil
		}
		// The parent is named, because git goes on taking the fork for the head's parent once it has
		// seen the whole span.
		spans = append(spans, git.Span{From: commit.Parents[0], To: commit.ID})
	}
	return spans
}

// twinSpans has, for a span of a topic, the commits of the bases that make the same change.
type twinSpans map[git.Span][]git.Span

// pairUp matches spans by digest, given those of wanted and then offered, and returns the ones that found a match.
func pairUp(wanted, offered []git.Span, digests []git.Digest) (twins twinSpans, stillWanted, stillOffered []git.Span) {
	sought := lists.Set(digests[:len(wanted)])
	byDigest := map[git.Digest][]git.Span{}
	for i, span := range offered {
		digest := digests[len(wanted)+i]
		if sought[digest] && digest != (git.Digest{}) {
			byDigest[digest] = append(byDigest[digest], span)
			stillOffered = append(stillOffered, span)
		}
	}
	twins = twinSpans{}
	for i, span := range wanted {
		twins[span] = byDigest[digests[i]]
		if len(twins[span]) > 0 {
			stillWanted = append(stillWanted, span)
		}
	}
	return twins, stillWanted, stillOffered
}

// baseWithAll returns a base that has a separate twin of every span. A twin from before the
// fork does not count: the topic is then doing again what was once undone.
func (s search) baseWithAll(ctx context.Context, t topic, spans []git.Span, twins twinSpans) (git.OID, error) {
	if len(spans) == 0 || slices.ContainsFunc(spans, func(span git.Span) bool { return len(twins[span]) == 0 }) {
		return "", nil
	}
	for _, tip := range s.tips {
		before := slices.Clone(t.forks)
		if s.since != "" {
			before = append(before, s.since)
		}
		since, err := s.git.CommitIDs(ctx, git.Range{From: []git.OID{tip}, Not: before})
		if err != nil {
			return "", err
		}
		if twins.allAmong(spans, since) {
			return tip, nil
		}
	}
	return "", nil
}

// allAmong reports whether each span has a twin among the commits. No commit stands for two spans.
func (twins twinSpans) allAmong(spans []git.Span, commits []git.OID) bool {
	unused := lists.Set(commits)
	for _, span := range spans {
		i := slices.IndexFunc(twins[span], func(twin git.Span) bool { return unused[twin.To] })
		if i < 0 {
			return false
		}
		delete(unused, twins[span][i].To)
	}
	return true
}

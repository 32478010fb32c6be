package merged

import (
	"context"
	"slices"

	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/lists"
)

// maxPartsTried bounds how many of a head's commits are each looked for in a target.
const maxPartsTried = 500

// Taken is what a target has of a head's work, under other commit ids.
type Taken struct {
	// Commits are the last of the head's whose work is there, with all that came before them.
	Commits []git.OID
	// Since is a commit of the target up to which no other work of the head is to be looked for, or "".
	Since git.OID
}

// TakenBy adds to what is known the work that a target has of head, by a squash or a rebase made anywhere.
// It returns what it found even when the search failed.
func (r Comparer) TakenBy(ctx context.Context, target, head git.OID, known Taken) (Taken, error) {
	err := folder.WithTemp(ctx, func(dir string) error {
		scratch, err := r.Scratch(dir)
		if err != nil {
			return err
		}
		// A later squash has only what came after the one before, so each find opens the way to the next.
		for {
			tip, err := scratch.AsIfMerged(ctx, target, known.Commits)
			if err != nil {
				return err
			}
			s := search{git: scratch, tips: []git.OID{tip}, since: known.Since, landed: map[git.OID]landing{}}
			found, err := s.nextLandedOf(ctx, head, len(known.Commits) == 0)
			if err != nil || found == "" {
				return err
			}
			known.Commits = append(known.Commits, found)
		}
	})
	return known, err
}

// nextLandedOf returns a commit of head whose work the one tip has, or "". IsFirst says that none is known yet.
func (s search) nextLandedOf(ctx context.Context, head git.OID, isFirst bool) (git.OID, error) {
	own, err := s.git.Commits(ctx, git.Range{From: []git.OID{head}, Not: s.tips})
	if err != nil {
		return "", err
	}
	graph := map[git.OID]git.Commit{}
	for _, commit := range own {
		graph[commit.ID] = commit
	}
	var topics []topic
	for _, commit := range own[max(len(own)-maxPartsTried, 0):] {
		if t := topicOf(graph, commit.ID); len(t.forks) > 0 {
			topics = append(topics, t)
		}
	}
	topics, err = s.withChanges(ctx, topics)
	if err != nil {
		return "", err
	}
	if err := s.byPatch(ctx, topics); err != nil {
		return "", err
	}
	// Squashes are taken in their order. By its patch alone, a later commit that undoes part of one could pass
	// for another.
	newestFirst := slices.Clone(topics)
	slices.Reverse(newestFirst)
	found, err := s.firstStanding(ctx, slices.Concat(s.landedAs(ByRebase, newestFirst), s.landedAs(BySquash, topics)))
	if found != "" || err != nil {
		return found, err
	}
	clear(s.landed)
	if err := s.byMerging(ctx, topics); err != nil {
		return "", err
	}
	if len(s.landed) == 0 && isFirst && len(topics) > 0 {
		if err := s.byMergingEarlier(ctx, newestFirst); err != nil {
			return "", err
		}
	}
	return s.firstStanding(ctx, s.landedAs(BySquash, newestFirst))
}

// byMergingEarlier finds a squash that held more than the topic, and that the tip has changed since. It tries the
// first few of the tip's commits that touch the files of the newest topics.
func (s search) byMergingEarlier(ctx context.Context, newestFirst []topic) error {
	const mostTopics, mostPaths, mostCommits = 30, 100, 10
	topics := newestFirst[:min(len(newestFirst), mostTopics)]
	oldest := topics[len(topics)-1]
	changes, err := s.git.ChangedFiles(ctx, oldest.forks[0], oldest.head.ID)
	if err != nil {
		return err
	}
	paths := lists.Map(changes[:min(len(changes), mostPaths)], func(c git.FileChange) string { return c.Path })
	earlier, err := s.git.FirstParentsTouching(ctx, git.Range{From: s.tips, Not: oldest.forks}, paths)
	if err != nil || len(earlier) == 0 {
		return err
	}
	s.tips = earlier[:min(len(earlier), mostCommits)]
	return s.byMerging(ctx, topics)
}

// HasUndone reports whether nothing of a change is left in a commit. In doubt, something is.
func (r Comparer) HasUndone(ctx context.Context, commit git.OID, change git.Span) (undone bool) {
	_ = folder.WithTemp(ctx, func(dir string) error {
		scratch, err := r.Scratch(dir)
		if err != nil {
			return err
		}
		lacked, err := search{git: scratch}.lacking(ctx, commit, []git.Span{change})
		undone = len(lacked) > 0
		return err
	})
	return undone
}

func (s search) landedAs(how Landing, topics []topic) []topic {
	return slices.DeleteFunc(slices.Clone(topics), func(t topic) bool { return s.landed[t.head.ID].how != how })
}

// firstStanding returns the head of the first topic that the tip has not wholly undone, or "".
func (s search) firstStanding(ctx context.Context, topics []topic) (git.OID, error) {
	for _, t := range topics {
		// A part that the target has taken back since stays out. If it has taken back all, the work may land again.
		undone, err := s.lacking(ctx, s.tips[0], []git.Span{t.whole()})
		if err != nil || len(undone) == 0 {
			return t.head.ID, err
		}
	}
	return "", nil
}

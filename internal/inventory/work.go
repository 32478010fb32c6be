package inventory

import (
	"context"
	"slices"
	"strings"

	"worktree-care/internal/git"
	"worktree-care/internal/policy"
	"worktree-care/internal/text"
)

// classify sets the state of the work, from the files and the standing of HEAD.
func (w *Worktree) classify(ctx context.Context, headLog []git.LogEntry) error {
	var local []string
	add := func(n int, noun string) {
		if n > 0 {
			local = append(local, text.Count(n, noun))
		}
	}
	add(w.Changed, "changed file")
	add(w.Untracked, "untracked file")
	add(w.UnpushedSubmodules, "unpushed submodule")
	if w.Landed == "" {
		add(w.Unpushed, "unpushed commit")
	}
	work, detail := policy.Finished, string(w.Landed)+" into "+w.Into
	switch {
	case len(local) > 0:
		work, detail = policy.Local, strings.Join(local, ", ")
	case w.Head.Commit == "":
		work, detail = policy.Empty, "no commits"
	case w.Landed == "":
		work, detail = policy.Pushed, "all pushed"
	case w.Landed == Merged:
		if own, err := w.hadOwnCommits(ctx, headLog); err != nil {
			return err
		} else if !own {
			work, detail = policy.Empty, "no commits of its own"
		}
	}
	w.Facts.Work, w.Facts.WorkDetail, w.Facts.LocalItems = work, detail, w.LocalPaths
	return nil
}

// hadOwnCommits tells merged work from a branch that was never worked on. In doubt it says no,
// which gives the longer wait.
func (w *Worktree) hadOwnCommits(ctx context.Context, headLog []git.LogEntry) (bool, error) {
	// What HEAD did before the last checkout was for another branch.
	for i, entry := range slices.Backward(headLog) {
		if strings.HasPrefix(entry.Message, "checkout: ") {
			headLog = headLog[i:]
			break
		}
	}
	var branchLog []git.LogEntry
	if w.Head.Branch != "" {
		var err error
		if branchLog, err = w.Repo.BranchLog(ctx, w.Head.Branch); err != nil {
			return false, err
		}
	}
	for _, log := range [][]git.LogEntry{branchLog, headLog} {
		for _, entry := range slices.Backward(log) {
			if !madeCommit(entry.Message) {
				continue
			}
			// A commit that was reset away, and perhaps pruned since, did not land.
			if landed, _ := w.Repo.IsAncestor(ctx, entry.Commit, w.Head.Commit); landed {
				return true, nil
			}
			break
		}
	}
	if w.Mainline || (w.Head.Branch == "" && len(headLog) > 0) {
		return false, ctx.Err()
	}
	// It came into the base through a merge. So does the base's own past after a `git pull`.
	if len(branchLog) > 0 && branchLog[0].Commit == w.Head.Commit {
		start := strings.TrimPrefix(branchLog[0].Message, "branch: Created from ")
		start = strings.TrimPrefix(strings.TrimPrefix(start, git.BranchPrefix), git.RemotePrefix)
		fromBase := slices.ContainsFunc(w.Branches.Bases, func(b Base) bool { return b.Name == start })
		return !fromBase && !strings.HasSuffix(start, "HEAD") && !strings.HasPrefix(string(w.Head.Commit), start), nil
	}
	return true, nil
}

// madeCommit reads a reflog message, such as "commit (amend): Fix it" or "rebase (pick): Fix it".
func madeCommit(message string) bool {
	action, outcome, _ := strings.Cut(message, ": ")
	command, _, _ := strings.Cut(action, " ")
	switch command {
	case "commit", "cherry-pick", "revert", "am":
		return outcome != "fast-forward"
	case "merge", "pull", "rebase":
		return strings.HasPrefix(outcome, "Merge made by") || slices.ContainsFunc(
			[]string{"(pick)", "(continue)", "(squash)", "(fixup)", "(reword)"},
			func(step string) bool { return strings.HasSuffix(action, step) })
	}
	return false
}

package inventory

import (
	"context"
	"slices"
	"strings"

	"worktree-care/internal/git"
	"worktree-care/internal/inventory/merged"
	"worktree-care/internal/policy"
	"worktree-care/internal/text"
)

// readWork sets the state of the work, from the files and the merge status of HEAD.
func (w *Worktree) readWork(ctx context.Context, headLog []git.LogEntry) error {
	work, detail, err := w.describeWork(ctx, headLog)
	if err != nil {
		return err
	}
	w.Facts.Work = work
	w.Facts.WorkDetail = detail
	w.Facts.LocalItems = w.LocalPaths
	if w.Settings.DeleteEmptyBranch {
		w.Facts.EmptyBranch = w.hasEmptyBranch(ctx, headLog)
	}
	return ctx.Err()
}

// hasEmptyBranch reports whether the branch is part of a base, and never had a commit, not even one that
// was reset away.
func (w *Worktree) hasEmptyBranch(ctx context.Context, headLog []git.LogEntry) bool {
	if w.Head.Branch == "" || w.Landed != merged.ByMerge {
		return false
	}
	branchLog, headLog, err := w.logsOfBranch(ctx, headLog)
	if err != nil || w.hadOwnCommits(ctx, branchLog, headLog) {
		return false
	}
	isCommit := func(entry git.LogEntry) bool { return madeCommit(entry.Message) }
	return !slices.ContainsFunc(slices.Concat(branchLog, headLog), isCommit)
}

func (w *Worktree) describeWork(ctx context.Context, headLog []git.LogEntry) (policy.Work, string, error) {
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
	landed := string(w.Landed) + " into " + w.Into
	switch {
	case len(local) > 0:
		return policy.Local, strings.Join(local, ", "), nil
	case w.Head.Commit == "":
		return policy.Empty, "no commits", nil
	case w.Landed == "":
		return policy.Pushed, "all pushed", nil
	case w.Landed != merged.ByMerge:
		return policy.Finished, landed, nil
	}
	branchLog, headLog, err := w.logsOfBranch(ctx, headLog)
	switch {
	case err != nil:
		return "", "", err
	case !w.hadOwnCommits(ctx, branchLog, headLog):
		return policy.Empty, "no commits of its own", nil
	case merged.RevertsAny(w.Reverts, w.ownCommits(branchLog, headLog)):
		return policy.Local, landed + ", and reverted there", nil
	}
	return policy.Finished, landed, nil
}

// logsOfBranch returns the branch's reflog, and the part of HEAD's that is about the branch.
func (w *Worktree) logsOfBranch(
	ctx context.Context, wholeHeadLog []git.LogEntry,
) (branchLog, headLog []git.LogEntry, err error) {
	headLog = wholeHeadLog
	// What HEAD did before the last checkout was for another branch.
	for i, entry := range wholeHeadLog {
		if strings.HasPrefix(entry.Message, "checkout: ") {
			headLog = wholeHeadLog[i:]
		}
	}
	if w.Head.Branch != "" {
		branchLog, err = w.Repo.BranchLog(ctx, w.Head.Branch)
	}
	return branchLog, headLog, err
}

// ownCommits returns HEAD and the commits that the reflogs show to have been made here.
func (w *Worktree) ownCommits(logs ...[]git.LogEntry) []git.OID {
	commits := []git.OID{w.Head.Commit}
	for _, entry := range slices.Concat(logs...) {
		if madeCommit(entry.Message) {
			commits = append(commits, entry.Commit)
		}
	}
	return commits
}

// hadOwnCommits tells merged work from a branch that was never worked on. In doubt it says no,
// which gives the longer wait.
func (w *Worktree) hadOwnCommits(ctx context.Context, branchLog, headLog []git.LogEntry) bool {
	for _, log := range [][]git.LogEntry{branchLog, headLog} {
		for _, entry := range slices.Backward(log) {
			if !madeCommit(entry.Message) {
				continue
			}
			// A commit that was reset away, and perhaps pruned since, did not land.
			if landed, _ := w.Repo.IsAncestor(ctx, entry.Commit, w.Head.Commit); landed {
				return true
			}
			break
		}
	}
	if w.Mainline || (w.Head.Branch == "" && len(headLog) > 0) {
		return false
	}
	// HEAD came into the base through a merge. But so does the base's own past after a `git pull`,
	// so a branch that was made from the base and never moved has no commits of its own.
	if len(branchLog) > 0 && branchLog[0].Commit == w.Head.Commit {
		start := git.StartOf(branchLog[0])
		fromBase := slices.ContainsFunc(w.Branches.Bases, func(b merged.Base) bool { return b.Name == start })
		return !fromBase && !strings.HasSuffix(start, "HEAD") && !strings.HasPrefix(string(w.Head.Commit), start)
	}
	return true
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

package report

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"worktree-care/internal/archive"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/lists"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/scope"
	"worktree-care/internal/text"
	"worktree-care/internal/trimnote"
)

// An agent that is given a name again may start that branch anew, whatever a removal had left on it.

// ResetBranch is a branch that was started anew, and the commits that no branch has since.
type ResetBranch struct {
	Repository text.Raw  `json:"repository"`
	Branch     text.Raw  `json:"branch"`
	Head       text.Raw  `json:"head"` // where it was before
	Commits    int       `json:"commits"`
	Archive    *text.Raw `json:"archive"` // nil if only the branch's reflog has them
	Hint       text.Raw  `json:"hint"`
}

// reflogLife is how long git keeps a commit that only a reflog has, unless it is told otherwise.
const reflogLife = 30 * 24 * time.Hour

// resetBranches never fails: what git cannot say of a repository shows in its worktrees' verdicts.
func (s *Service) resetBranches(ctx context.Context, sc scope.Scope, listed []reclaim.Assessment) []ResetBranch {
	// Git is asked only once there is an archive.
	branches := sync.OnceValue(func() map[string]bool { return branchNamesIn(ctx, sc, listed) })
	all := s.archives.Headers(ctx, ".", s.scopes.SettingsOf(ctx, sc),
		func(o archive.Header) bool { return branches()[o.Branch] })
	found := []ResetBranch{}
	for _, g := range sc.Groups {
		ours := lists.Filter(all.Archives, func(a *archive.Archive) bool { return string(a.GitDir) == g.Repo.GitDir })
		found = append(found, s.resetSinceArchived(ctx, g, ours)...)
		for _, a := range listed {
			if a.Worktree.Repo.GitDir == g.Repo.GitDir {
				found = append(found, resetForSession(ctx, a.Worktree, ours)...)
			}
		}
	}
	return found
}

// branchNamesIn returns the local branches of all the repositories. Most were read with their worktrees.
func branchNamesIn(ctx context.Context, sc scope.Scope, listed []reclaim.Assessment) map[string]bool {
	known := map[string]map[string]git.Ref{}
	for _, a := range listed {
		known[a.Worktree.Repo.GitDir] = a.Worktree.Branches.Refs
	}
	names := map[string]bool{}
	for _, g := range sc.Groups {
		refs := known[g.Repo.GitDir]
		if refs == nil {
			refs, _ = g.Repo.Refs(ctx, git.BranchPrefix)
		}
		for ref := range refs {
			if name, isBranch := strings.CutPrefix(ref, git.BranchPrefix); isBranch {
				names[name] = true
			}
		}
	}
	return names
}

// resetSinceArchived finds the archives of unpushed commits that their branch has lost.
func (s *Service) resetSinceArchived(
	ctx context.Context, g inventory.Group, headers []*archive.Archive,
) []ResetBranch {
	var found []ResetBranch
	for _, header := range leftBehind(ctx, g, headers) {
		if slices.ContainsFunc(found, func(r ResetBranch) bool { return string(r.Head) == string(header.Head) }) {
			continue
		}
		for _, a := range s.archives.ReadWhole(ctx, ".", nil, header) {
			hadUnpushed := a.OnlyCopy == nil || a.OnlyCopy.Commits // format 1 does not say
			reset, lost := lostCommits(ctx, g.Repo, string(a.Branch), a.Head)
			if !hadUnpushed || !lost {
				continue
			}
			reset.Archive = text.OrNil(a.ID)
			reset.Hint = text.Raw(text.Command("restore", a.ID))
			if !reclaim.Vacant(string(a.Path)) {
				reset.Hint = text.Raw(reclaim.RestoreBeside(a, string(a.Path)))
			}
			found = append(found, reset)
		}
	}
	return found
}

// leftBehind returns the sole copies whose branch is there, and has dropped their commit without carrying it on.
func leftBehind(ctx context.Context, g inventory.Group, headers []*archive.Archive) []*archive.Archive {
	headers = lists.Filter(headers, func(a *archive.Archive) bool { return a.IsOnlyCopy })
	if len(headers) == 0 {
		return nil
	}
	branches, _ := g.Repo.Refs(ctx, git.BranchPrefix)
	moved := lists.Filter(headers, func(a *archive.Archive) bool {
		tip, exists := branches[git.BranchPrefix+string(a.Branch)]
		return exists && tip.Commit != a.Head
	})
	if len(moved) == 0 {
		return nil
	}
	heads := lists.Map(moved, func(a *archive.Archive) git.OID { return a.Head })
	unreached, _ := g.Repo.CommitIDs(ctx, git.Range{From: heads, NotNamed: true})
	var restored []string
	for _, w := range g.Worktrees {
		restored = append(restored, trimnote.RestoredFrom(w.Admin)...)
	}
	return lists.Filter(moved, func(a *archive.Archive) bool {
		if !slices.Contains(unreached, a.Head) || slices.Contains(restored, a.ID) {
			return false
		}
		log, _ := g.Repo.BranchLog(ctx, string(a.Branch))
		return !wasCarriedOn(log, a.Head)
	})
}

// wasCarriedOn reports whether a branch lost a commit by an amend or a rebase, and not by being started anew.
func wasCarriedOn(log []git.LogEntry, commit git.OID) bool {
	at := slices.IndexFunc(log, func(entry git.LogEntry) bool { return entry.Commit == commit })
	if at < 0 {
		return false
	}
	rewrote := func(entry git.LogEntry) bool {
		return strings.HasPrefix(entry.Message, "commit (amend)") || strings.Contains(entry.Message, "(finish)")
	}
	rest := log[at+1:]
	if reset := slices.IndexFunc(rest, startsAnew); reset >= 0 {
		rest = rest[:reset]
	}
	return slices.ContainsFunc(rest, rewrote)
}

// startsAnew is true of `git worktree add -B` and its like.
func startsAnew(entry git.LogEntry) bool { return strings.HasPrefix(entry.Message, "branch: Reset to") }

// resetForSession finds what no archive holds: the commits that the branch of an agent's worktree lately lost.
func resetForSession(ctx context.Context, w *inventory.Worktree, headers []*archive.Archive) []ResetBranch {
	if len(w.Sessions) == 0 || w.Head.Branch == "" {
		return nil
	}
	var found []ResetBranch
	log, _ := w.Repo.BranchLog(ctx, w.Head.Branch)
	for i := 1; i < len(log); i++ {
		before := log[i-1].Commit
		if !startsAnew(log[i]) || time.Since(log[i].Time) > reflogLife {
			continue
		}
		if slices.ContainsFunc(headers, func(a *archive.Archive) bool { return a.Head == before }) {
			continue
		}
		if reset, lost := lostCommits(ctx, w.Repo, w.Head.Branch, before); lost {
			name := w.Head.Branch + "-" + before.Short()
			reset.Hint = text.Raw(text.ShellJoin("git", "-C", w.Repo.Path, "branch", "--", name, string(before)))
			found = append(found, reset)
		}
	}
	return found
}

func lostCommits(ctx context.Context, repo *inventory.Repository, branch string, head git.OID) (ResetBranch, bool) {
	commits, _ := repo.CommitIDs(ctx, git.Range{From: []git.OID{head}, NotNamed: true})
	reset := ResetBranch{
		Repository: text.Raw(repo.Path),
		Branch:     text.Raw(branch),
		Head:       text.Raw(head),
		Commits:    len(commits),
	}
	return reset, len(commits) > 0
}

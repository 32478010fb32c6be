package review

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"worktree-care/internal/fault"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
	"worktree-care/internal/policy"
	"worktree-care/internal/text"
)

// Approval names the plan that a person has seen.
type Approval struct {
	PlanSHA256, TargetRevision string // in full or abbreviated
}

// Approval approves this plan.
func (p *Plan) Approval() Approval { return Approval{p.SHA256, string(p.TargetRevision)} }

// check refuses unless the plan is the approved one, and the worktree may be integrated or rebased.
func (p *Plan) check(a Approval) error {
	again := "review it again: " + p.command("compare")
	switch {
	case p.Record.Inconsistent():
		return p.Record.Unusable()
	case p.readOnly():
		return fault.Refused("read-only", "%s is read-only, and is never integrated or rebased", p.name()).
			Next("do the work in another: %s", text.Command("new"))
	case p.Head.Branch == p.Target:
		return fault.Refused("same-branch", "%s has the target branch %s itself checked out", p.name(), p.Target).
			Next("name another with --target")
	case len(a.TargetRevision) < 4 || !strings.HasPrefix(string(p.TargetRevision), strings.ToLower(a.TargetRevision)):
		now := p.TargetRevision.Short()
		return fault.Refused("target-moved", "%s is at %s, not at %s", p.Target, now, a.TargetRevision).
			Next("%s", again)
	case p.Dirty():
		return p.dirtyError()
	case len(a.PlanSHA256) < shortDigest:
		return fault.Refused("stale-plan", "--plan-sha256 needs at least %d digits", shortDigest).Next("%s", again)
	case !strings.HasPrefix(p.SHA256, strings.ToLower(a.PlanSHA256)):
		return fault.Refused("stale-plan", "the plan is no longer the one that was approved").Next("%s", again)
	}
	return nil
}

func (p *Plan) dirtyError() error {
	if finding, found := p.Facts.Findings[policy.Operation]; found {
		return fault.Refused("operation", "%s: %s", text.Tilde(p.Path), finding.Detail).Next("%s", finding.Next)
	}
	return fault.Refused("dirty", "%s has work that is not committed", text.Tilde(p.Path)).
		Naming(p.LocalPaths).Next("commit or stash it, then: %s", p.command("compare"))
}

func (p *Plan) refuseSecondWriter(path string) error {
	return inuse.Leases{Dirs: p.dirs}.RefuseSecondWriter(path)
}

// refuseOverwrite refuses if going from one commit to the others would overwrite a file that git
// does not track. Git's own check would not spare an ignored file.
func refuseOverwrite(ctx context.Context, c git.Client, from git.OID, to ...git.OID) error {
	dir := c.WorkTree
	var inTheWay []string
	for _, commit := range to {
		changes, err := c.ChangedFiles(ctx, from, commit)
		if err != nil {
			return err
		}
		going := map[string]bool{}
		for _, change := range changes {
			going[change.Path] = change.Status == git.Deleted || change.Status == git.Retyped
		}
		for _, change := range changes {
			if change.Status == git.Added || change.Status == git.Retyped {
				inTheWay = append(inTheWay, obstacles(ctx, dir, change.Path, going)...)
			}
		}
	}
	if len(inTheWay) == 0 {
		return nil
	}
	index, err := c.Index(ctx) // in a paused rebase, it is ahead of HEAD
	if err != nil {
		return err
	}
	tracked := map[string]bool{}
	for _, entry := range index {
		tracked[entry.Path] = true
	}
	inTheWay = slices.DeleteFunc(inTheWay, func(path string) bool { return tracked[path] })
	slices.Sort(inTheWay)
	if len(inTheWay) > 0 {
		const message = "files in %s that git does not track would be overwritten"
		return fault.Refused("would-overwrite", message, text.Tilde(dir)).
			Naming(slices.Compact(inTheWay)).Next("move them away, and run the command again")
	}
	return nil
}

// obstacles returns the files that block a new file at rel: one at that path, one in place of a
// folder above it, or those in a folder of that name. Files that are going anyway do not count.
func obstacles(ctx context.Context, dir, rel string, going map[string]bool) (found []string) {
	path := ""
	for name := range strings.SplitSeq(rel, "/") {
		path = folder.Join(path, name)
		info, err := os.Lstat(filepath.Join(dir, path))
		if err != nil || (!info.IsDir() && going[path]) {
			return nil
		}
		if !info.IsDir() {
			return []string{path}
		}
	}
	inside, err := folder.Walk(ctx, filepath.Join(dir, rel))
	if err != nil {
		return []string{rel}
	}
	inside.Visit(rel, func(path string, n *folder.Node) bool {
		if !n.IsDir() && !going[path] {
			found = append(found, path)
		}
		return true
	})
	return found
}

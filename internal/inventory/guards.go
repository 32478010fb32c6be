package inventory

import (
	"context"
	"fmt"
	"os"
	"strings"

	"worktree-care/internal/fault"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
	"worktree-care/internal/policy"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

func (w *Worktree) findKept() {
	if glob, kept := w.Settings.Kept(w.Head.Branch, w.Path); kept {
		w.Facts.Findings[policy.Kept] = policy.Finding{
			Detail: "matches worktreeCare.keep " + string(glob),
			Next:   "take that value out of worktreeCare.keep",
		}
	}
}

// findGuards adds the findings that need no look at the files.
func (w *Worktree) findGuards(ctx context.Context) error {
	w.findKept()
	findings := w.Facts.Findings
	if w.Branches.IsBase(w.Head.Branch) {
		findings[policy.Base] = policy.Finding{
			Detail: "has the base branch " + w.Head.Branch,
			Next:   "git -C " + text.ShellQuote(w.Path) + " switch --detach",
		}
	}
	if w.Head.Commit == "" {
		findings[policy.Unborn] = policy.Finding{
			Detail: "its branch has no commit yet",
			Next:   "make a first commit there",
		}
	}
	operation, err := w.Git.Operation(ctx)
	abort := "finish it, or: git -C " + text.ShellQuote(w.Path) + " " + operation
	switch operation {
	case "", git.IndexLocked: // findGitLocks sees every lock
	case "bisect":
		findings[policy.Operation] = policy.Finding{Detail: "bisect under way", Next: abort + " reset"}
	default:
		findings[policy.Operation] = policy.Finding{Detail: operation + " under way", Next: abort + " --abort"}
	}
	return err
}

// findGitLocks looks for the files by which a running git holds the index, a ref or a config.
// Moved or archived with the admin folder, one would come back with nobody to delete it.
func (w *Worktree) findGitLocks(admin *folder.Node) {
	var locks []string
	admin.Visit("", func(rel string, n *folder.Node) bool {
		if isLiveGitLock(n) {
			locks = append(locks, rel)
		}
		return true
	})
	if len(locks) == 0 || w.Has(policy.Operation) {
		return
	}
	command := []string{"rm"}
	for _, rel := range locks {
		command = append(command, w.Admin+"/"+rel)
	}
	w.Facts.Findings[policy.Operation] = policy.Finding{
		Detail: "git is writing its " + strings.TrimSuffix(locks[0], git.LockSuffix),
		Next:   "if no git is running there: " + text.ShellJoin(command...),
	}
}

// findOtherUser looks at who owns the worktree, whose root is nil if its folder is gone.
func (w *Worktree) findOtherUser(root, admin *folder.Node) {
	if err := state.RefuseRoot(w.Repo.GitDir); err != nil {
		w.Facts.Findings[policy.OtherUser] = policy.Finding{Detail: err.Error(), Next: fault.From(err).Hint}
		w.Facts.OthersRepository = true
		return
	}
	for _, dir := range []*folder.Node{admin, root} {
		if dir != nil && int(dir.UID) != os.Geteuid() {
			w.Facts.Findings[policy.OtherUser] = policy.Finding{
				Detail: fmt.Sprintf("it is another user's (uid %d)", dir.UID),
				Next:   "leave it to its owner, or remove it by hand",
			}
		}
	}
}

// UseFindings returns the session and process findings for the folders of one worktree.
func UseFindings(users *inuse.Snapshot, dirs ...string) policy.Findings {
	findings := policy.Findings{}
	if open := users.OpenSessions(dirs...); len(open) > 0 {
		finding := policy.Finding{Detail: "open " + open[0].Agent + " session", Next: "close the session"}
		for _, session := range open {
			finding.Items = append(finding.Items, session.Agent+" session "+session.ID)
		}
		findings[policy.Session] = finding
	}
	if uses := users.Processes(dirs...); len(uses) > 0 {
		finding := policy.Finding{
			Detail: "in use by " + uses[0].String(),
			Next:   "end those processes, or cd out of the worktree in them",
		}
		for _, use := range uses {
			finding.Items = append(finding.Items, use.String()+": "+use.Path)
		}
		for _, use := range users.ToStop(dirs...) {
			finding.Stoppable = append(finding.Stoppable, policy.Holder{PID: use.PID, Name: use.Name})
		}
		findings[policy.Process] = explainDaemon(finding, uses)
	} else if users.Hidden != nil {
		findings[policy.Process] = policy.Finding{
			Detail: "it may be in use: " + users.Hidden.Error(),
			Next:   fault.From(users.Hidden).Hint,
		}
	}
	return findings
}

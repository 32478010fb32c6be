package inventory

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"worktree-care/internal/agent"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory/search"
	"worktree-care/internal/pathname"
	"worktree-care/internal/policy"
	"worktree-care/internal/proc"
	"worktree-care/internal/text"
)

// OwnLock starts the reason of the locks that this program takes while it moves a worktree.
const OwnLock = "git worktree-care is working on it"

// LockFinding describes the worktree's lock, if it has one, and whether it names a process that has died.
func LockFinding(w git.Worktree) (finding policy.Finding, locked, stale bool) {
	reason, locked := w.LockReason()
	if !locked {
		return finding, false, false
	}
	finding = policy.Finding{
		Detail: strings.TrimSuffix("locked: "+reason, ": "),
		Next:   unlockCommand(w),
	}
	if strings.HasPrefix(reason, OwnLock) {
		finding.Next = "if that was interrupted, this settles it: " + text.Command("clean")
	}
	if match := regexp.MustCompile(`\(pid (\d+)`).FindStringSubmatch(reason); match != nil {
		pid, _ := strconv.Atoi(match[1])
		if !proc.Alive(pid) || staleLockOf(w) != nil {
			finding.Detail = fmt.Sprintf("stale lock: its process (pid %d) is gone", pid)
			stale = true
		}
	}
	return finding, true, stale
}

// unlockCommand names the repository unless this command runs in it.
func unlockCommand(w git.Worktree) string {
	gitDir := filepath.Dir(filepath.Dir(w.Admin))
	if search.GitDirAt(git.CheckoutOf(pathname.Real("."))) == gitDir {
		return text.ShellJoin("git", "worktree", "unlock", w.Path)
	}
	return text.ShellJoin("git", "-C", git.PathOf(gitDir), "worktree", "unlock", w.Path)
}

// staleLockOf returns the worktree's lock if an agent wrote it for a process that has ended, and otherwise nil.
func staleLockOf(w git.Worktree) *policy.StaleLock {
	reason, _ := w.LockReason()
	holder, byAgent := agent.HolderOfLock(reason)
	if !byAgent {
		return nil
	}
	file := filepath.Join(w.Admin, git.LockFile)
	info, err := os.Lstat(file)
	if err != nil || !hasEnded(holder, file) {
		return nil
	}
	return &policy.StaleLock{Reason: reason, Written: info.ModTime()}
}

// hasEnded takes a running process for another with the same pid only on two signs, since an agent's
// spelling of the start can change, and so can the clock.
func hasEnded(holder agent.LockHolder, lockFile string) bool {
	if !proc.Alive(holder.PID) {
		return true
	}
	start, _ := proc.StartOf(holder.PID)
	sameStart := strings.HasSuffix(start, "/"+holder.Start)
	return !sameStart && startedAfter(holder.PID, lockFile)
}

// isLiveGitLock reports whether an entry of an admin folder, which may be nil, is a lock that a git may hold.
func isLiveGitLock(n *folder.Node) bool {
	return n != nil && n.IsFile() && git.IsWriteLock(n.Name) && !policy.IsStaleGitLock(n.ModTime(), time.Now())
}

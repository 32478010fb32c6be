package inventory

import (
	"fmt"
	"slices"

	"worktree-care/internal/agent"
	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
	"worktree-care/internal/policy"
)

// LockEndedWithSession reports whether a worktree has a stale lock of a process whose session we held a lease for.
// That lease shows the pid to be one of this machine's, which a lock alone cannot.
func LockEndedWithSession(w git.Worktree, leases []inuse.Lease) bool {
	lock := staleLockOf(w)
	if lock == nil {
		return false
	}
	holder, _ := agent.HolderOfLock(lock.Reason)
	return slices.ContainsFunc(leases, func(lease inuse.Lease) bool { return lease.WasTiedTo(holder) })
}

// explainDaemon says so if an agent's daemon is among the users, since nobody would think of it or see it.
func explainDaemon(finding policy.Finding, uses []inuse.Use) policy.Finding {
	i := slices.IndexFunc(uses, func(use inuse.Use) bool { return use.Daemon != nil })
	if i < 0 {
		return finding
	}
	daemon := uses[i].Daemon
	if slices.ContainsFunc(uses, func(use inuse.Use) bool { return use.Daemon != daemon }) {
		finding.Next += fmt.Sprintf("; pid %d is %s: %s", uses[i].PID, daemon.Title, daemon.HowToStop)
		return finding
	}
	finding.Detail = fmt.Sprintf("in use by %s (pid %d)", daemon.Title, uses[i].PID)
	finding.Next = daemon.HowToStop
	return finding
}

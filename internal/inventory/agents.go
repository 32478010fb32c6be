package inventory

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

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
	var pids []string
	for _, use := range uses {
		if use.Daemon == daemon {
			pids = append(pids, strconv.Itoa(use.PID))
		}
	}
	advice := daemon.HowToStop + ": kill " + strings.Join(pids, " ")
	if len(pids) < len(uses) {
		finding.Next += "; one is " + daemon.Title + ", so " + advice
		return finding
	}
	finding.Detail = fmt.Sprintf("in use by %s (pid %d)", daemon.Title, uses[i].PID)
	finding.Next = advice
	return finding
}

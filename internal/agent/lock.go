package agent

// LockHolder is the process for which an agent locked a worktree.
type LockHolder struct {
	PID   int
	Start string // when that process started, as the agent spells it; it may be ""
}

// HolderOfLock reads the reason of a `git worktree lock`. It reports false for one that no agent wrote.
func HolderOfLock(reason string) (LockHolder, bool) {
	for _, a := range All() {
		if a.lockHolder == nil {
			continue
		}
		if holder, wrote := a.lockHolder(reason); wrote {
			return holder, true
		}
	}
	return LockHolder{}, false
}

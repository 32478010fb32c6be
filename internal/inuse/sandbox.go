package inuse

import (
	"time"

	"worktree-care/internal/fault"
	"worktree-care/internal/state"
)

// InSandbox is the code of the error that Hidden returns.
const InSandbox = "sandbox"

// Hidden returns an error if this command runs in a sandbox that hides other processes, so that a worktree
// may be in use though we see nobody. A container in which the user does all their work is no such sandbox.
func Hidden(dirs state.Dirs) error {
	sign := signOfSandbox(dirs.InstalledOnHost().IsSet())
	if sign == "" {
		return nil
	}
	return fault.Refused(InSandbox, "a sandbox hides other processes (%s)", sign).Next("run this outside the sandbox")
}

// RememberHost notes, for Hidden, that the installed program runs where every process can be seen.
func RememberHost(dirs state.Dirs) error {
	if !onHost() || dirs.InstalledOnHost().IsSet() {
		return nil
	}
	return dirs.InstalledOnHost().Set(time.Now())
}

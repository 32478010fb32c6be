package proc

import (
	"errors"
	"math"
	"os"
	"syscall"
)

// Alive reports whether a process with that pid is running, whoever owns it.
func Alive(pid int) bool {
	if pid <= 0 || pid > math.MaxInt32 {
		return false
	}
	if start, running := StartOf(pid); start != "" {
		return running
	}
	err := syscall.Kill(pid, 0)
	return err == nil || errors.Is(err, syscall.EPERM)
}

// IsAncestorOrSelf reports whether this command runs under the process with that pid.
func IsAncestorOrSelf(pid int) bool { return RunsUnder(os.Getpid(), pid) }

// RunsUnder reports whether a process is the ancestor, or descends from it.
func RunsUnder(pid, ancestor int) bool {
	for ; pid > 0; pid = ParentOf(pid) {
		if pid == ancestor {
			return true
		}
	}
	return false
}

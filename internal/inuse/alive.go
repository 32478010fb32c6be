package inuse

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
	if start, running := startOf(pid); start != "" {
		return running
	}
	err := syscall.Kill(pid, 0)
	return err == nil || errors.Is(err, syscall.EPERM)
}

// isAncestorOrSelf reports whether this command runs under the process with that pid.
func isAncestorOrSelf(pid int) bool {
	for ours := os.Getpid(); ours > 0; ours = parentOf(ours) {
		if ours == pid {
			return true
		}
	}
	return false
}

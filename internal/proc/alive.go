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
func IsAncestorOrSelf(pid int) bool {
	for ours := os.Getpid(); ours > 0; ours = parentOf(ours) {
		if ours == pid {
			return true
		}
	}
	return false
}

package inuse

import (
	"errors"
	"math"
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

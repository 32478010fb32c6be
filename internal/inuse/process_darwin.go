package inuse

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sys/unix"
)

func openPaths(ctx context.Context, timeout time.Duration) ([]Use, error) {
	return lsofPaths(ctx, timeout)
}

// startOf returns what tells a running process from a later one with the same pid.
func startOf(pid int) (start string, running bool) {
	const zombie = 5 // SZOMB
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return "", false
	}
	return fmt.Sprint(info.Proc.P_starttime.Sec, ".", info.Proc.P_starttime.Usec), info.Proc.P_stat != zombie
}

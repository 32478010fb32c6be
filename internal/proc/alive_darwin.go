package proc

import (
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// StartOf returns what tells a running process from a later one with the same pid.
func StartOf(pid int) (start string, running bool) {
	const zombie = 5 // SZOMB
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return "", false
	}
	return fmt.Sprint(info.Proc.P_starttime.Sec, ".", info.Proc.P_starttime.Usec), info.Proc.P_stat != zombie
}

// ParentOf returns 0 for a process that has no parent, or is gone.
func ParentOf(pid int) int {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return 0
	}
	return int(info.Eproc.Ppid)
}

// StartTime returns when a process started, or the zero time if that is not known.
func StartTime(pid int) time.Time {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return time.Time{}
	}
	return time.Unix(info.Proc.P_starttime.Unix())
}

// IsOurUsers reports whether a process was started by the user who runs this command.
func IsOurUsers(pid int) bool {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	return err == nil && int(info.Eproc.Pcred.P_ruid) == os.Getuid()
}

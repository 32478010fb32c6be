package proc

import (
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"
)

func statOf(pid int) (procfs.ProcStat, error) {
	p, err := procfs.NewProc(pid)
	if err != nil {
		return procfs.ProcStat{}, err
	}
	return p.Stat()
}

// StartOf returns what tells a running process from a later one with the same pid.
func StartOf(pid int) (start string, running bool) {
	stat, err := statOf(pid)
	if err != nil {
		return "", false
	}
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(string(boot)) + "/" + strconv.FormatUint(stat.Starttime, 10), stat.State != "Z"
}

// ParentOf returns 0 for a process that has no parent, or is gone.
func ParentOf(pid int) int {
	stat, _ := statOf(pid)
	return stat.PPID
}

// StartTime returns when a process started, or the zero time if that is not known.
func StartTime(pid int) time.Time {
	stat, err := statOf(pid)
	if err != nil {
		return time.Time{}
	}
	seconds, err := stat.StartTime()
	if err != nil {
		return time.Time{}
	}
	return time.Unix(int64(seconds), 0)
}

// IsOurUsers reports whether a process was started by the user who runs this command.
func IsOurUsers(pid int) bool {
	p, err := procfs.NewProc(pid)
	if err != nil {
		return false
	}
	status, err := p.NewStatus()
	return err == nil && status.UIDs[0] == uint64(os.Getuid())
}

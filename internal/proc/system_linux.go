package proc

import (
	"os"
	"strconv"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// Yield gives this process and its future children the lowest priority for the processor and the disk.
func Yield() {
	const process = 1                  // IOPRIO_WHO_PROCESS
	const lowestBestEffort = 2<<13 | 7 // not the idle class, which could starve
	// Both are per thread. The second round catches a thread that began during the first.
	for range 2 {
		threads, _ := os.ReadDir("/proc/self/task")
		for _, thread := range threads {
			id, _ := strconv.Atoi(thread.Name())
			_ = unix.Setpriority(unix.PRIO_PROCESS, id, 19)
			_, _, _ = unix.Syscall(unix.SYS_IOPRIO_SET, process, uintptr(id), lowestBestEffort)
		}
	}
}

// adoptOrphans makes every descendant stay one, however it detaches, and reports whether that worked.
func adoptOrphans() bool { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == nil }

// tiedToUs ends the child if we are killed.
func tiedToUs() *unix.SysProcAttr { return &unix.SysProcAttr{Pdeathsig: unix.SIGTERM} }

// processTable has each running process.
func processTable() map[identity]process {
	table := map[identity]process{}
	all, _ := procfs.AllProcs()
	for _, p := range all {
		if stat, err := p.Stat(); err == nil && stat.State != "Z" {
			table[identity{p.PID, int64(stat.Starttime)}] = process{stat.PPID, stat.Comm}
		}
	}
	return table
}

package proc

import "golang.org/x/sys/unix"

// Yield gives this process and its future children the lowest priority for the processor and the disk.
func Yield() {
	const process = 4         // PRIO_DARWIN_PROCESS
	const background = 0x1000 // PRIO_DARWIN_BG
	_ = unix.Setpriority(unix.PRIO_PROCESS, 0, 19)
	_ = unix.Setpriority(process, 0, background)
}

// adoptOrphans cannot be done here, so descendants are watched for instead.
func adoptOrphans() bool { return false }

func tiedToUs() *unix.SysProcAttr { return nil }

// parents maps each running process to its parent's pid.
func parents() map[identity]int {
	const zombie = 5 // SZOMB
	table := map[identity]int{}
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for _, p := range all {
		if p.Proc.P_stat != zombie {
			table[identity{int(p.Proc.P_pid), p.Proc.P_starttime.Nano()}] = int(p.Eproc.Ppid)
		}
	}
	return table
}

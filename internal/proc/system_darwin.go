package proc

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// Yield gives this process and its future children the lowest priority for the processor, and keeps them from
// downloading files. It leaves the disk's priority, since a lower one sleeps at every read while the disk is
// busy, and a large worktree then outlasts every timeout.
func Yield() {
	_ = unix.Setpriority(unix.PRIO_PROCESS, 0, 19)
	refuseDownloads()
}

// refuseDownloads makes it an error to read what is only in the cloud. It is the call behind setiopolicy_np(3).
func refuseDownloads() {
	const set = 2 // IOPOL_CMD_SET
	parameters := struct{ scope, kind, policy int32 }{
		scope:  0, // IOPOL_SCOPE_PROCESS
		kind:   3, // IOPOL_TYPE_VFS_MATERIALIZE_DATALESS_FILES
		policy: 1, // IOPOL_MATERIALIZE_DATALESS_FILES_OFF
	}
	//nolint:staticcheck // x/sys has no wrapper for this call
	_, _, _ = unix.Syscall(unix.SYS_IOPOLICYSYS, set, uintptr(unsafe.Pointer(&parameters)), 0)
}

// adoptOrphans cannot be done here, so descendants are watched for instead.
func adoptOrphans() bool { return false }

func tiedToUs() *unix.SysProcAttr { return nil }

// processTable has each running process.
func processTable() map[identity]process {
	const zombie = 5 // SZOMB
	table := map[identity]process{}
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for _, p := range all {
		if p.Proc.P_stat != zombie {
			about := process{int(p.Eproc.Ppid), unix.ByteSliceToString(p.Proc.P_comm[:])}
			table[identity{int(p.Proc.P_pid), p.Proc.P_starttime.Nano()}] = about
		}
	}
	return table
}

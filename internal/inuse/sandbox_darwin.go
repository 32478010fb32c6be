package inuse

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// onHost is false because macOS has no pid namespaces to tell apart.
func onHost() bool { return false }

// signOfSandbox asks about process 1 in a way that the kernel allows every user. Only a sandbox refuses
// that, by the same rule by which it makes lsof leave out processes in silence.
func signOfSandbox(bool) string {
	const aboutAProcess = 2 // PROC_INFO_CALL_PIDINFO
	const inShort = 13      // PROC_PIDT_SHORTBSDINFO
	var answer [64]byte     // struct proc_bsdshortinfo
	//nolint:staticcheck // x/sys has no wrapper for this call
	_, _, errno := unix.Syscall6(unix.SYS_PROC_INFO, aboutAProcess, 1, inShort, 0,
		uintptr(unsafe.Pointer(&answer)), uintptr(len(answer)))
	if errno == unix.EPERM {
		return "process 1 cannot be looked at"
	}
	return ""
}

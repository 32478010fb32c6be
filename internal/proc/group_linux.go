package proc

import "syscall"

// ownGroup also ends the child when we are killed, so that it cannot race the recovery.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
}

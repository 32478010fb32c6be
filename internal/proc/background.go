package proc

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// Detach frees this process from whoever started it: from their signals, and from any pipe
// that they are waiting to see closed.
func Detach() {
	_, _ = unix.Setsid() // fails if it leads a group already, as under a service manager
	_ = os.Chdir("/")
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		fd, _ := strconv.Atoi(entry.Name())
		// Go opens everything close-on-exec, so the rest was inherited.
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
		if fd > 2 && err == nil && flags&unix.FD_CLOEXEC == 0 {
			_ = unix.Close(fd)
		}
	}
}

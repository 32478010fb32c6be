package proc

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// Detach frees this process from whoever started it: from their signals, and from any pipe
// that they are waiting to see closed.
func Detach() {
	_, _ = unix.Setsid() // fails if it leads a group already, as under a service manager
	_ = os.Chdir("/")
	for _, name := range openDescriptors() {
		fd, _ := strconv.Atoi(name)
		// Go opens everything close-on-exec, so the rest was inherited.
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
		if fd > 2 && err == nil && flags&unix.FD_CLOEXEC == 0 {
			_ = unix.Close(fd)
		}
	}
}

// openDescriptors reads only the names. On macOS, os.ReadDir also asks what each is, and stops at a kqueue.
func openDescriptors() []string {
	dir, err := os.Open("/dev/fd")
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0) // some are better than none
	return names
}

// StartDetached starts a program that may outlive us, in a session of its own and with none of our streams.
func StartDetached(args ...string) (ended <-chan struct{}, err error) {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = "/"
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = cmd.Wait() // it reports for itself
	}()
	return done, nil
}

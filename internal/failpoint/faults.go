//go:build faults

package failpoint

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
)

var (
	count atomic.Int64
	once  sync.Once
)

// Reached kills the process at step number FAULT_KILL_AT, and runs the script FAULT_RUN
// the first time that the step named FAULT_RUN_AT comes. It adds each name to the file FAULT_TRACE.
func Reached(name string) {
	if path := os.Getenv("FAULT_TRACE"); path != "" {
		if err := appendLine(path, name); err != nil {
			panic("FAULT_TRACE: " + err.Error())
		}
	}
	step := count.Add(1)
	if strconv.FormatInt(step, 10) == os.Getenv("FAULT_KILL_AT") {
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {} // nothing more may happen before the signal arrives
	}
	if name == os.Getenv("FAULT_RUN_AT") {
		once.Do(func() {
			script := exec.Command("sh", "-c", "unset FAULT_RUN_AT; "+os.Getenv("FAULT_RUN"))
			if err := script.Run(); err != nil {
				panic("FAULT_RUN: " + err.Error())
			}
		})
	}
}

func appendLine(path, line string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, writeErr := f.WriteString(line + "\n")
	closeErr := f.Close()
	return errors.Join(writeErr, closeErr)
}

//go:build faults

package step

import (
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
// the first time that the step named FAULT_RUN_AT comes.
func Reached(name string) {
	if strconv.FormatInt(count.Add(1), 10) == os.Getenv("FAULT_KILL_AT") {
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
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

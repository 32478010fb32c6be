package inuse

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// firstPIDNamespace is the same on every kernel: PROC_PID_INIT_INO.
const firstPIDNamespace = "pid:[4026531836]"

// launchers are the programs that stay as process 1 of a sandbox that they made.
var launchers = []string{"bwrap", "firejail", "nsjail", "minijail0", "codex-linux-sandbox", "apply-seccomp"}

func pidNamespace() string {
	name, _ := os.Readlink("/proc/self/ns/pid") // a kernel may have no namespaces
	return name
}

func onHost() bool { return pidNamespace() == firstPIDNamespace }

// signOfSandbox returns what shows that processes are hidden, or "".
func signOfSandbox(installedOnHost bool) string {
	if pidNamespace() == "" || onHost() {
		return ""
	}
	if installedOnHost {
		return "`install` ran outside it"
	}
	if self, _ := os.Readlink("/proc/self"); self != strconv.Itoa(os.Getpid()) {
		return "its process ids are not those of /proc"
	}
	first := process{args: argumentsOf(1)}
	if os.Getpid() == 1 || (os.Getppid() == 1 && first.runsThisProgram() && endsWith(first.args, os.Args[1:])) {
		return "this command is process 1"
	}
	if len(first.args) > 0 && slices.Contains(launchers, filepath.Base(first.args[0])) {
		return "process 1 is " + filepath.Base(first.args[0])
	}
	return ""
}

func endsWith(words, ending []string) bool {
	return len(words) >= len(ending) && slices.Equal(words[len(words)-len(ending):], ending)
}

package inuse

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// hostPIDNamespace is the same on every kernel: PROC_PID_INIT_INO.
const hostPIDNamespace = "pid:[4026531836]"

// sandboxLaunchers are the programs that stay as process 1 of a sandbox that they made.
var sandboxLaunchers = []string{"bwrap", "firejail", "nsjail", "minijail0", "codex-linux-sandbox", "apply-seccomp"}

func pidNamespace() string {
	name, _ := os.Readlink("/proc/self/ns/pid") // a kernel may have no namespaces
	return name
}

// onHost reports whether we are in the pid namespace from which every process can be seen.
func onHost() bool {
	return pidNamespace() == hostPIDNamespace
}

// signOfSandbox returns what shows that processes are hidden, or "".
func signOfSandbox(installedOnHost bool) string {
	if pidNamespace() == "" || onHost() {
		return ""
	}
	if installedOnHost {
		return "`install` ran outside it"
	}
	pidInProc, _ := os.Readlink("/proc/self")
	if pidInProc != strconv.Itoa(os.Getpid()) {
		return "its process ids are not those of /proc"
	}
	first := process{args: argumentsOf(1)}
	firstIsOurGit := os.Getppid() == 1 && first.runsThisProgram() && endsWith(first.args, os.Args[1:])
	if os.Getpid() == 1 || firstIsOurGit {
		return "this command is process 1"
	}
	if len(first.args) == 0 {
		return ""
	}
	program := filepath.Base(first.args[0])
	if slices.Contains(sandboxLaunchers, program) {
		return "process 1 is " + program
	}
	return ""
}

func endsWith(words, ending []string) bool {
	return len(words) >= len(ending) && slices.Equal(words[len(words)-len(ending):], ending)
}

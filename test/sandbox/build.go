// Package sandbox gives each test a throwaway home with real repositories, and runs the real
// program in it. It imports nothing of the product.
package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
)

// Program is the name of the binary.
const Program = "git-worktree-care"

// binaries holds release/ and faults/, each with a build of the program.
var binaries string

// Source is the root of the checkout.
func Source() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Binary is the path of the release build.
func Binary() string { return filepath.Join(binaries, "release", Program) }

// Main builds the program, unless SANDBOX_BINARIES names builds that test/run made, and runs the tests.
func Main(m *testing.M) {
	// Under nohup or in a script's background, what the tests start would ignore these too.
	for _, sig := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(sig) {
			signal.Notify(make(chan os.Signal, 1), sig)
		}
	}
	if binaries = os.Getenv("SANDBOX_BINARIES"); binaries != "" {
		os.Exit(m.Run())
	}
	code, err := buildAndRun(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(code)
}

func buildAndRun(m *testing.M) (code int, err error) {
	if binaries, err = os.MkdirTemp("", "sandbox-bin-"); err != nil {
		return 1, err
	}
	defer os.RemoveAll(binaries)
	if err := os.Chmod(binaries, 0o755); err != nil {
		return 1, err
	}
	for name, tags := range map[string]string{"release": "urfave_cli_no_docs", "faults": "urfave_cli_no_docs,faults"} {
		build := exec.Command("go", "build", "-tags", tags, "-o", filepath.Join(binaries, name)+"/", "./"+Program)
		build.Dir, build.Env = Source(), append(os.Environ(), "CGO_ENABLED=0")
		if out, err := build.CombinedOutput(); err != nil {
			return 1, fmt.Errorf("go build: %w\n%s", err, out)
		}
	}
	return m.Run(), nil
}

// Long reports whether the long forms were asked for, as `test/run long` does.
func Long() bool { return os.Getenv("SANDBOX_LONG") != "" }

package setup

import (
	"os"
	"path/filepath"
	"strings"

	"worktree-care/internal/inuse"
	"worktree-care/internal/pathname"
	"worktree-care/internal/proc"
	"worktree-care/internal/state"
)

// programPointerPath is the file that tells the "run" script where this program is.
func programPointerPath(dirs state.Dirs) string {
	return filepath.Join(scriptDir(dirs), "program")
}

func newProgramPointer(dirs state.Dirs) file {
	return file{path: programPointerPath(dirs), mode: 0o644, content: []byte(programPath() + "\n")}
}

// programPath prefers our name on PATH, which package managers keep the same across upgrades.
func programPath() string {
	executable, _ := os.Executable() // given "", the script searches PATH
	onPath := proc.Find(state.Program)
	if filepath.IsAbs(onPath) && pathname.Real(onPath) == pathname.Real(executable) {
		return onPath
	}
	return executable
}

// programMoved reports whether the pointer fails to lead to a program.
func programMoved(dirs state.Dirs) bool {
	pointer, err := os.ReadFile(programPointerPath(dirs))
	if err != nil {
		return true
	}
	_, err = os.Stat(strings.TrimSuffix(string(pointer), "\n"))
	return err != nil
}

// Refresh keeps an install working with no new `install`. It notes whether we run outside any sandbox,
// and points the scripts at this program if an upgrade took away the one that they name.
func Refresh(dirs state.Dirs) error {
	if !Installed(dirs) {
		return nil
	}
	if err := inuse.RememberHost(dirs); err != nil {
		return err
	}
	if !programMoved(dirs) {
		return nil
	}
	pointer := newProgramPointer(dirs)
	return replaceFile(pointer.path, pointer.content, pointer.mode)
}

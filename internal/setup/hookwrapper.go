package setup

// A hook that cannot take a line of ours, such as a binary, a symlink or a Python program, is wrapped:
// it moves to a mirror folder, and a shell script in its place calls us and then it.
//
// The mirror is beside the hooks folder, and has links to that one's other entries. So the moved hook
// keeps its name, and still finds whatever it reaches by a relative path.

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"worktree-care/internal/failpoint"
	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/text"
)

func mirrorDir(hookPath string) string {
	return filepath.Dir(hookPath) + ".worktree-care"
}

func movedHookPath(hookPath string) string {
	return filepath.Join(mirrorDir(hookPath), filepath.Base(hookPath))
}

// wrapperHook returns a hook that runs the line, and then the moved hook.
func wrapperHook(hookPath, line string) []byte {
	// The path is relative to the wrapper, so that the repository can be moved.
	fromParent := filepath.Base(mirrorDir(hookPath)) + "/" + filepath.Base(hookPath)
	moved := `"${0%/*}/../"` + text.ScriptQuote(fromParent)
	return appendLines([]byte(shebang), line, "[ ! -x "+moved+" ] || exec "+moved+` "$@"`)
}

// wrapHook moves the hook to the mirror, and leaves a wrapper that does not call us yet.
func (in *Installer) wrapHook(path string) error {
	moved := movedHookPath(path)
	if !in.DryRun {
		removeLeftoverLink(path)
	}
	if fileio.Exists(moved) {
		const format = "%s was left alone: an earlier hook of that name is kept at %s"
		return fault.Failed("settings", format, text.Tilde(path), text.Tilde(moved)).
			Next("merge that one into it or delete it, then run the command again")
	}
	in.addChange(path, Edit, "your hook now runs from "+text.Tilde(moved))
	if in.DryRun {
		return nil
	}
	if err := makeMirror(path); err != nil {
		return err
	}
	// A hard link and not a rename, so that git finds a hook at every moment. Linkat never follows a symlink.
	failpoint.Reached("keep hook")
	if err := unix.Linkat(unix.AT_FDCWD, path, unix.AT_FDCWD, moved, 0); err != nil {
		return err
	}
	return replaceFile(path, wrapperHook(path, "true"), 0o755)
}

func makeMirror(hookPath string) error {
	hookDir := filepath.Dir(hookPath)
	entries, err := os.ReadDir(hookDir)
	if err != nil {
		return err
	}
	mirror := mirrorDir(hookPath)
	if err := os.MkdirAll(mirror, 0o777); err != nil {
		return err
	}
	for _, entry := range entries {
		if slices.Contains(allEvents, entry.Name()) { // these names are for moved hooks
			continue
		}
		target := "../" + filepath.Base(hookDir) + "/" + entry.Name()
		_ = os.Symlink(target, filepath.Join(mirror, entry.Name())) // it may be there already
	}
	gitignore := filepath.Join(mirror, ".gitignore")
	if fileio.Exists(gitignore) {
		return nil
	}
	return replaceFile(gitignore, []byte("*\n"), 0o666)
}

// canUnwrap reports whether there is a moved hook, and nothing of the user's in the place that it came from.
func canUnwrap(path string) bool {
	if !fileio.Exists(movedHookPath(path)) {
		return false
	}
	wrapper, _ := readFile(path) // one that cannot be read does not look like ours, and stays
	return !wrapper.exists || string(stripLines(wrapper.content)) == shebang
}

func (in *Installer) unwrapHook(path string) error {
	in.addChange(path, Edit, "your own hook is back in its place")
	if in.DryRun {
		return nil
	}
	if err := os.Rename(movedHookPath(path), path); err != nil {
		return err
	}
	return fileio.Remove(ledgerFile(in.Dirs, path))
}

// removeLeftoverLink deletes the hard link of a wrapHook that was killed before it wrote the wrapper.
func removeLeftoverLink(path string) {
	hook, hookErr := os.Lstat(path)
	moved, movedErr := os.Lstat(movedHookPath(path))
	if hookErr == nil && movedErr == nil && os.SameFile(hook, moved) {
		_ = os.Remove(movedHookPath(path)) // if it stays, it counts as a moved hook, which is safe
	}
}

// removeUnusedMirror deletes the mirror once it holds only what makeMirror put there.
func removeUnusedMirror(hookPath string) error {
	mirror := mirrorDir(hookPath)
	if !fileio.Exists(mirror) {
		return nil
	}
	removeLeftoverLink(hookPath)
	tree, err := folder.Walk(context.Background(), mirror)
	if err != nil {
		return err
	}
	for _, child := range tree.Children {
		isMovedHook := slices.Contains(allEvents, child.Name)
		madeByUs := child.IsSymlink() || child.Name == ".gitignore" || child.Name == draftName
		if isMovedHook || !madeByUs {
			return nil
		}
	}
	return folder.Delete(mirror, tree)
}

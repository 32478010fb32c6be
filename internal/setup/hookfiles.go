package setup

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"worktree-care/internal/fileio"
	"worktree-care/internal/git"
	"worktree-care/internal/text"
)

// shebang is the first line of a hook file that we make.
const shebang = "#!/bin/sh\n"

// setFileHooks makes the repository's hook files call us for just those events.
func (in *Installer) setFileHooks(ctx context.Context, repo *git.Repo, events []string) {
	hookDirs, perWorktree := repo.HookDirs()
	for _, dir := range hookDirs {
		info, err := os.Stat(dir)
		if err == nil && !info.IsDir() { // such as /dev/null
			if len(events) > 0 {
				problem := "core.hooksPath turns hooks off in " + text.Tilde(repo.Path)
				in.addChange(dir, ByHand, problem+"; unset it, or use install --timer")
			}
			continue
		}
		for _, event := range allEvents {
			path := filepath.Join(dir, event)
			if slices.Contains(events, event) {
				in.keepGoing(in.installFileHook(ctx, path, perWorktree))
			} else {
				in.keepGoing(in.uninstallFileHook(ctx, path))
			}
		}
	}
}

// installFileHook adds our line to a hook file, unless that would change what the repository tracks.
// Hooks that are perWorktree come from a hook manager.
func (in *Installer) installFileHook(ctx context.Context, path string, perWorktree bool) error {
	tracked, err := git.Versioned(ctx, path)
	if err != nil {
		return err
	}
	if tracked && !hookFileCallsUs(path) {
		line := hookLine(in.Dirs, filepath.Base(path))
		in.addChange(path, ByHand, "it is in a tracked folder, so add this line to it yourself: "+line)
		return nil
	}
	if tracked && !inLedger(in.Dirs, path) { // the user added the line
		return nil
	}
	if perWorktree {
		in.addNote("The tool that manages core.hooksPath may write its hooks anew; " +
			"`doctor` notices, and `install` mends it.")
	}
	return in.addFileHook(path)
}

// uninstallFileHook takes our line out of a hook file, unless the user added it to a tracked one.
func (in *Installer) uninstallFileHook(ctx context.Context, path string) error {
	listed := inLedger(in.Dirs, path)
	if !listed && !fileio.Exists(path) && !fileio.Exists(movedHookPath(path)) {
		return nil
	}
	tracked, err := git.Versioned(ctx, path)
	if err != nil {
		return err
	}
	if tracked && !listed {
		return nil
	}
	return in.removeFileHook(path)
}

func hookFileCallsUs(path string) bool {
	hook, _ := readFile(path) // one that cannot be read calls nobody
	return hook.mode&ownerExecute != 0 && mentionsScripts(hook.content)
}

func (in *Installer) hookFileEdit(path string) edit {
	return edit{
		path:   path,
		what:   "git hook",
		syntax: markedLines,
		mode:   0o755,
		add: func(original []byte) ([]byte, error) {
			return addHookLine(path, original, hookLine(in.Dirs, filepath.Base(path))), nil
		},
	}
}

func (in *Installer) addFileHook(path string) error {
	if fileio.Exists(path) && !isEditableShellScript(path) {
		if err := in.wrapHook(path); err != nil {
			return err
		}
		if in.DryRun { // there is no wrapper to look at
			return nil
		}
	}
	return in.apply(in.hookFileEdit(path))
}

// addHookLine returns the hook at path with our line in it.
func addHookLine(path string, original []byte, line string) []byte {
	firstLine, body, _ := bytes.Cut(original, []byte("\n"))
	switch {
	case len(bytes.TrimSpace(body)) == 0 && fileio.Exists(movedHookPath(path)):
		return wrapperHook(path, line)
	case len(original) == 0:
		return appendLines([]byte(shebang), line)
	case isLFSHook(original):
		// `git lfs install` fails unless the first 1024 bytes are its own hook and white space.
		padding := strings.Repeat(" ", 1024)
		const why = "# The spaces above let git-lfs know this hook as its own."
		return appendLines(original, padding, why, "lfs_status=$?; "+line+`; exit "$lfs_status"`)
	default:
		// Our line goes before anything that could exit.
		return append(appendLines(firstLine, line), body...)
	}
}

func isLFSHook(content []byte) bool {
	lines := strings.Split(strings.TrimSpace(string(content)), "\n")
	return len(lines) == 3 && strings.HasPrefix(lines[2], "git lfs ")
}

// isEditableShellScript reports whether a line of ours can go into the hook, so that it need not be wrapped.
func isEditableShellScript(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	if info.Mode()&ownerWrite == 0 || info.Mode()&ownerExecute == 0 {
		return false
	}
	hook, _ := readFile(path) // one that cannot be read has no first line to match
	shellShebang := regexp.MustCompile(`^#! ?\S*/(env )?(sh|ash|dash|bash|ksh|zsh)( [^\r\n]*)?\n`)
	// Some scripts start as shell only to hand themselves to another language.
	polyglot := regexp.MustCompile(`(?m)^['"]|exec .*\$0`)
	beginning := hook.content[:min(len(hook.content), 256)]
	return shellShebang.Match(hook.content) && !polyglot.Match(beginning)
}

func (in *Installer) removeFileHook(path string) error {
	info, err := os.Lstat(path)
	switch {
	case err == nil && !info.Mode().IsRegular():
		// We never write through a link, so nothing of ours is behind it.
	case canUnwrap(path):
		if err := in.unwrapHook(path); err != nil {
			return err
		}
	default:
		if err := in.revert(in.hookFileEdit(path)); err != nil {
			return err
		}
	}
	if in.DryRun {
		return nil
	}
	return removeUnusedMirror(path)
}

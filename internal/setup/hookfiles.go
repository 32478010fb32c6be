package setup

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"worktree-care/internal/failpoint"
	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/text"
)

// setFileHooks makes the repository's hook files call us for just those events.
func (in *Installer) setFileHooks(ctx context.Context, repo *git.Repo, events []string) {
	dirs, perWorktree := repo.HookDirs()
	for _, dir := range dirs {
		if info, err := os.Stat(dir); err == nil && !info.IsDir() {
			if len(events) > 0 {
				in.record(dir, ByHand, "core.hooksPath turns hooks off in "+text.Tilde(repo.Path)+"; unset it, or use install --timer")
			}
			continue
		}
		for _, event := range allEvents {
			path, wanted := filepath.Join(dir, event), slices.Contains(events, event)
			if !wanted && !fileio.Exists(path) && !fileio.Exists(keptHook(path)) && !fileio.Exists(in.ledgerFile(path)) {
				continue
			}
			switch versioned, err := git.Versioned(ctx, path); {
			case err != nil:
				in.check(err)
			case versioned && wanted && !callsUs(path):
				in.record(path, ByHand, "it is in a tracked folder, so add this line to it yourself: "+hookLine(in.Dirs, event))
			case versioned && !fileio.Exists(in.ledgerFile(path)):
			case !wanted:
				in.check(in.removeFileHook(path))
			default:
				if in.check(in.addFileHook(path)); perWorktree {
					in.note("The tool that manages core.hooksPath may write its hooks anew; `doctor` notices, and `install` mends it.")
				}
			}
		}
	}
}

func callsUs(hook string) bool {
	f, _ := readFile(hook)
	return f.mode&0o100 != 0 && bytes.Contains(f.content, []byte(marker+"/hooks/"))
}

func (in *Installer) addFileHook(path string) error {
	line, kept := hookLine(in.Dirs, filepath.Base(path)), keptHook(path)
	e := edit{path: path, what: hookWhat, syntax: markedLines, mode: 0o755}
	if fileio.Exists(path) && !isShellScript(path) {
		if !in.DryRun {
			dropTwin(path)
		}
		if fileio.Exists(kept) {
			return fault.Failed("settings", "%s was left alone: an earlier hook of that name is kept at %s", text.Tilde(path), text.Tilde(kept)).
				Next("merge that one into it or delete it, then run the command again")
		}
		if in.record(path, Edit, "your hook now runs from "+text.Tilde(kept)); in.DryRun {
			return nil
		}
		if err := keepHook(path); err != nil {
			return err
		}
	}
	e.add = func(theirs []byte) ([]byte, error) {
		first, rest, _ := bytes.Cut(theirs, []byte("\n"))
		switch {
		case len(bytes.TrimSpace(rest)) == 0 && fileio.Exists(kept):
			return wrapper(line, path), nil
		case len(theirs) == 0:
			return appendLines([]byte("#!/bin/sh\n"), line), nil
		case isLFSHook(theirs):
			// `git lfs install` fails unless the first 1024 bytes are its own hook and white space.
			return appendLines(theirs, strings.Repeat(" ", 1024)+"lfs_status=$?; "+line+`; exit "$lfs_status"`), nil
		}
		// Before anything that could exit.
		return append(appendLines(first, line), rest...), nil
	}
	return in.apply(e)
}

func isLFSHook(content []byte) bool {
	lines := strings.Split(strings.TrimSpace(string(content)), "\n")
	return len(lines) == 3 && strings.HasPrefix(lines[2], "git lfs ")
}

// isShellScript reports whether a line of ours can go into the hook, which leaves it its own name and place.
func isShellScript(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Mode()&0o300 != 0o300 {
		return false
	}
	f, _ := readFile(path)
	shell := regexp.MustCompile(`^#! ?\S*/(env )?(sh|ash|dash|bash|ksh|zsh)( [^\r\n]*)?\n`)
	// Some scripts start as shell only to hand themselves to another language.
	polyglot := regexp.MustCompile(`(?m)^['"]|exec .*\$0`)
	return shell.Match(f.content) && !polyglot.Match(f.content[:min(len(f.content), 256)])
}

// keptHook is where any other hook is moved to. The folder is as deep as the one it came from and
// has links to that one's other entries, so the hook keeps its name and finds what is around it.
func keptHook(path string) string {
	return filepath.Join(filepath.Dir(path)+".worktree-care", filepath.Base(path))
}

func wrapper(line, path string) []byte {
	kept := `"${0%/*}/../"` + text.ScriptQuote(filepath.Base(filepath.Dir(keptHook(path)))+"/"+filepath.Base(path))
	return appendLines([]byte("#!/bin/sh\n"), line, "[ ! -x "+kept+" ] || exec "+kept+` "$@"`)
}

func keepHook(path string) error {
	dir, mirror := filepath.Dir(path), filepath.Dir(keptHook(path))
	entries, err := os.ReadDir(dir)
	if err = errors.Join(err, os.MkdirAll(mirror, 0o777)); err != nil {
		return err
	}
	for _, entry := range entries {
		if !slices.Contains(allEvents, entry.Name()) {
			_ = os.Symlink("../"+filepath.Base(dir)+"/"+entry.Name(), filepath.Join(mirror, entry.Name())) // it may be there already
		}
	}
	if !fileio.Exists(mirror + "/.gitignore") {
		if err := os.WriteFile(mirror+"/.gitignore", []byte("*\n"), 0o666); err != nil {
			return err
		}
	}
	// A second link first, and then the wrapper over the first, so that git never finds no hook.
	failpoint.Reached("keep hook")
	if err := unix.Linkat(unix.AT_FDCWD, path, unix.AT_FDCWD, keptHook(path), 0); err != nil {
		return err
	}
	return replaceFile(path, wrapper("true", path), 0o755)
}

func (in *Installer) removeFileHook(path string) error {
	kept := keptHook(path)
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() { // we never write through a link
		return in.tidyMirror(path)
	}
	if f, _ := readFile(path); fileio.Exists(kept) && (!f.exists || string(stripLines(f.content)) == "#!/bin/sh\n") {
		if in.record(path, Edit, "your own hook is back in its place"); in.DryRun {
			return nil
		}
		if err := errors.Join(os.Rename(kept, path), fileio.Remove(in.ledgerFile(path))); err != nil {
			return err
		}
	} else if err := in.revert(edit{path: path, what: hookWhat, syntax: markedLines}); err != nil {
		return err
	}
	return in.tidyMirror(path)
}

// dropTwin deletes the second link that an install left when it was killed.
func dropTwin(path string) {
	here, _ := os.Lstat(path)
	if there, err := os.Lstat(keptHook(path)); err == nil && os.SameFile(here, there) {
		_ = os.Remove(keptHook(path))
	}
}

// tidyMirror deletes the folder of kept hooks once it holds only what we put there.
func (in *Installer) tidyMirror(path string) error {
	mirror := filepath.Dir(keptHook(path))
	if in.DryRun || !fileio.Exists(mirror) {
		return nil
	}
	dropTwin(path)
	seen, err := folder.Walk(context.Background(), mirror)
	if err != nil || slices.ContainsFunc(seen.Children, func(n folder.Node) bool {
		return slices.Contains(allEvents, n.Name) || (!n.IsSymlink() && n.Name != ".gitignore")
	}) {
		return err
	}
	return folder.Delete(mirror, seen)
}

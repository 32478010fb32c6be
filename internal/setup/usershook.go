package setup

import (
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"worktree-care/internal/fileio"
	"worktree-care/internal/git"
)

// HasUsersHook reports whether git would run a hook in a checkout that does more than call us or git-lfs.
func HasUsersHook(repo *git.Repo, checkout, event string) bool {
	for _, name := range repo.Config.Subsections("hook") {
		isOurs := strings.Contains(repo.Config.String("hook."+name+".command", ""), marker)
		isForEvent := func(s git.Setting) bool { return s.Value == event }
		if !isOurs && slices.ContainsFunc(repo.Config.All("hook."+name+".event"), isForEvent) {
			return true
		}
	}
	dir := repo.HooksPath()
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(checkout, dir)
	}
	hook := filepath.Join(dir, event)
	switch {
	case unix.Access(hook, unix.X_OK) != nil:
		return false
	case strings.HasSuffix(dir, ".husky/_"): // which has a stub for every event
		return hasOwnLines(filepath.Join(filepath.Dir(dir), event))
	}
	return hasOwnLines(hook) || hasOwnLines(movedHookPath(hook))
}

func hasOwnLines(hook string) bool {
	content, err := fileio.ReadFile(hook, maxFileSize)
	if err != nil {
		return fileio.Exists(hook)
	}
	for line := range strings.Lines(string(content)) {
		line = strings.TrimSpace(line)
		isLFS := strings.Contains(line, "git lfs") || strings.Contains(line, "git-lfs")
		if line != "" && !strings.HasPrefix(line, "#") && !isLFS && !strings.Contains(line, marker) {
			return true
		}
	}
	return false
}

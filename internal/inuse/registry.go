package inuse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/pathname"
	"worktree-care/internal/state"
)

// maxRegistryRecord is the most that is read of one record.
const maxRegistryRecord = 8 << 20

// registry is one agent's own list of its sessions.
type registry struct {
	agent   string
	homes   []string // globs under the user's home folder
	env     string   // a variable that names one more home
	records string   // a glob under each home
	// parse returns errFormat, or any other error, for a record that it does not understand.
	parse func(r record) (Session, []string, error)
}

type record struct {
	home, path string
	data       []byte
}

var errFormat = errors.New("it lacks the fields that tell where a session is and whether it is open")

func (p Probe) sessions(ctx context.Context) (all []Session, err error) {
	for _, r := range registries {
		homes := slices.Clone(p.StateHomes)
		if home := os.Getenv(r.env); home != "" {
			homes = append(homes, pathname.Real(home))
		}
		for _, pattern := range r.homes {
			matches, _ := glob(p.Dirs.Home, pattern)
			homes = append(homes, matches...)
		}
		slices.Sort(homes)
		for _, home := range slices.Compact(homes) {
			found, err := r.read(home)
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			all = append(all, found...)
		}
	}
	return all, nil
}

// read fails if there are records and none can be understood: every session would look closed.
func (r registry) read(home string) (sessions []Session, err error) {
	paths, failure := glob(home, r.records)
	understood := false
	for _, path := range paths {
		data, err := fileio.ReadFile(path, maxRegistryRecord)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var session Session
		var dirs []string
		if err == nil {
			session, dirs, err = r.parse(record{home: home, path: path, data: fileio.DecodeText(data)})
		}
		if err != nil {
			failure = fmt.Errorf("%s: %w", path, err)
			continue
		}
		understood = true
		for _, dir := range dirs {
			if dir = pathname.ExpandHome(dir); filepath.IsAbs(dir) {
				session.Agent, session.Dir = r.agent, pathname.Real(dir)
				sessions = append(sessions, session)
			}
		}
	}
	if failure != nil && !understood {
		return nil, fault.Failed(Unknown, "no record in the session registry of %s can be read, so open sessions would look closed: %w", r.agent, failure).
			Next("upgrade git-worktree-care, or delete that record if its session is over")
	}
	return sessions, nil
}

// glob matches under dir, whose own name is not a pattern.
func glob(dir, pattern string) ([]string, error) {
	matches, err := doublestar.Glob(os.DirFS(dir), pattern, doublestar.WithFailOnIOErrors())
	if err != nil { // still find the records beside one folder that cannot be read
		matches, _ = doublestar.Glob(os.DirFS(dir), pattern)
	}
	for i, match := range matches {
		matches[i] = filepath.Join(dir, match)
	}
	if errors.Is(err, syscall.ENOTDIR) {
		err = nil
	}
	return matches, err
}

// WorktreeFolders lists where agents put their worktrees, outside the repositories.
func WorktreeFolders(d state.Dirs) []string {
	return []string{
		filepath.Join(cmp.Or(pathname.ExpandHome(os.Getenv("CODEX_HOME")), d.Home+"/.codex"), "worktrees"),
		d.Home + "/.cursor/worktrees",
		filepath.Dir(d.Data) + "/opencode/worktree",
		d.Home + "/conductor/workspaces",
		"/var/tmp/vibe-kanban/worktrees",
	}
}

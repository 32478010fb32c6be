package inuse

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"worktree-care/internal/agent"
	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/pathname"
)

// maxRegistryRecord is the most that is read of one record.
const maxRegistryRecord = 8 << 20

// registeredSessions reads every registry of every agent.
func (p Probe) registeredSessions(ctx context.Context, held []agent.Held) ([]Session, error) {
	var all []Session
	for _, a := range agent.All() {
		for _, registry := range a.Registries {
			for _, home := range p.homesOf(registry, held) {
				sessions, err := readRegistry(a.Title, registry, home, held)
				if err != nil {
					return nil, err
				}
				if err := ctx.Err(); err != nil {
					return nil, err
				}
				all = append(all, sessions...)
			}
		}
	}
	return all, nil
}

// homesOf lists the folders that may hold a registry's records.
func (p Probe) homesOf(registry agent.Registry, held []agent.Held) []string {
	homes := slices.Clone(p.StateHomes)
	if home := os.Getenv(registry.HomeVariable); home != "" {
		homes = append(homes, pathname.Real(home))
	}
	for _, pattern := range registry.Homes {
		matches, _ := glob(p.Dirs.Home, pattern) // a folder that cannot be listed need not be an agent's
		homes = append(homes, matches...)
	}
	for _, h := range held {
		if registry.HomeOf != nil && registry.HomeOf(h) != "" {
			homes = append(homes, registry.HomeOf(h))
		}
	}
	slices.Sort(homes)
	return slices.Compact(homes)
}

// readRegistry passes over a record that it cannot read, since the agent may be half way through writing it.
// It fails if there are records and none can be read: the format may have changed, and every session would look closed.
func readRegistry(agentTitle string, registry agent.Registry, home string, held []agent.Held) ([]Session, error) {
	var sessions []Session
	understoodAny := false
	paths, failure := glob(home, registry.Records)
	for _, path := range paths {
		data, err := fileio.ReadFile(path, maxRegistryRecord)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			failure = fmt.Errorf("%s: %w", path, err)
			continue
		}
		parsed, err := registry.Parse(agent.Record{Home: home, Path: path, Text: fileio.DecodeText(data), Held: held})
		if err != nil {
			failure = fmt.Errorf("%s: %w", path, err)
			continue
		}
		understoodAny = true
		sessions = append(sessions, sessionPerFolder(agentTitle, parsed)...)
	}
	if failure != nil && !understoodAny {
		const format = "no record in the session registry of %s can be read, so open sessions would look closed: %w"
		return nil, fault.Failed(Unknown, format, agentTitle, failure).
			Next("upgrade git-worktree-care, or delete that record if its session is over")
	}
	return sessions, nil
}

func sessionPerFolder(agentTitle string, parsed agent.Session) []Session {
	var sessions []Session
	for _, dir := range parsed.Dirs {
		dir = pathname.ExpandHome(dir)
		if !filepath.IsAbs(dir) {
			continue
		}
		sessions = append(sessions, Session{
			Agent:     agentTitle,
			ID:        parsed.ID,
			Dir:       pathname.Real(dir),
			Open:      parsed.Open,
			LastEvent: parsed.LastEvent,
		})
	}
	return sessions
}

// glob matches under dir, whose own name is not a pattern. If a folder cannot be read, it returns
// that error together with the matches in the other folders.
func glob(dir, pattern string) ([]string, error) {
	matches, err := doublestar.Glob(os.DirFS(dir), pattern, doublestar.WithFailOnIOErrors())
	if err != nil {
		matches, _ = doublestar.Glob(os.DirFS(dir), pattern)
	}
	for i, match := range matches {
		matches[i] = filepath.Join(dir, match)
	}
	if errors.Is(err, syscall.ENOTDIR) {
		return matches, nil
	}
	return matches, err
}

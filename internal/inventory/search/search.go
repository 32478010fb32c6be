package search

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// Sighting is a checkout or a bare repository that a search came upon.
type Sighting struct {
	Dir    string
	GitDir string // the shared one
}

// ByLevel is Discover for folders that nobody has named, and that may be huge or hang. It takes the shallowest
// folders first, and returns what it has once ctx ends.
func ByLevel(ctx context.Context, roots []string) (sightings []Sighting, complete bool) {
	found := make(chan Sighting)
	go func() {
		defer close(found)
		searchByLevel(ctx, roots, found)
	}()
	for {
		select {
		case sighting, more := <-found:
			if !more {
				return sightings, ctx.Err() == nil
			}
			sightings = append(sightings, sighting)
		case <-ctx.Done():
			return sightings, false
		}
	}
}

func searchByLevel(ctx context.Context, level []string, found chan<- Sighting) {
	for depth := 0; depth <= Depth; depth++ {
		var next []string
		for _, dir := range level {
			if ctx.Err() != nil {
				return
			}
			gitDir := GitDirAt(dir)
			if gitDir != "" {
				select {
				case found <- Sighting{Dir: dir, GitDir: gitDir}:
				case <-ctx.Done():
					return
				}
			}
			if depth == 0 || (depth < Depth && gitDir == "" && !belongsToPrograms(dir, depth)) {
				next = append(next, subfoldersOf(dir)...)
			}
		}
		level = next
	}
}

// belongsToPrograms is true of the folders that hold most of a home's files and none of its projects.
func belongsToPrograms(dir string, depth int) bool {
	name := filepath.Base(dir)
	return strings.HasPrefix(name, ".") || name == "node_modules" || (depth == 1 && name == "Library")
}

func subfoldersOf(dir string) []string {
	entries, _ := os.ReadDir(dir) // what cannot be read cannot be cleaned either
	var folders []string
	for _, entry := range entries {
		if entry.IsDir() && entry.Name() != ".git" {
			folders = append(folders, filepath.Join(dir, entry.Name()))
		}
	}
	return folders
}

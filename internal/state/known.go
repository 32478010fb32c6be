package state

import (
	"errors"
	"path/filepath"

	"worktree-care/internal/fileio"
	"worktree-care/internal/text"
)

// Places is a remembered set of folders, a file for each, so that writers need no lock.
type Places struct{ dir string }

type place struct {
	Path  text.Raw `toml:"path"`
	Mount text.Raw `toml:"mount,omitempty"`
}

var placeFormat = Format[place]{Name: "note", Version: 1}

// Repositories holds the git folder of each repository that the hooks are installed in,
// or that a global install has met.
func (d Dirs) Repositories() Places { return Places{filepath.Join(d.State, "repositories")} }

// ArchiveDirs holds each folder that archives went to, so that they are found after archiveDir changes.
func (d Dirs) ArchiveDirs() Places { return Places{filepath.Join(d.State, "archive-dirs")} }

// ArchiveDisks holds each folder of archives, the default one too, with the mount point of its disk.
func (d Dirs) ArchiveDisks() Places { return Places{filepath.Join(d.State, "archive-disks")} }

// Homes holds each home folder under which an archive was written, so that archives follow when it moves.
func (d Dirs) Homes() Places { return Places{filepath.Join(d.State, "homes")} }

// File is the one that remembers a folder.
func (p Places) File(path string) string { return filepath.Join(p.dir, Key(path)+".toml") }

// Has reports whether a folder is in the set.
func (p Places) Has(path string) bool { return fileio.Exists(p.File(path)) }

// Add remembers a folder.
func (p Places) Add(path string) error {
	if p.Has(path) {
		return nil
	}
	return placeFormat.Write(p.File(path), place{Path: text.Raw(path)})
}

// SetMount remembers a folder with the mount point of its disk.
func (p Places) SetMount(path, mount string) error {
	if p.MountOf(path) == mount {
		return nil
	}
	return placeFormat.Write(p.File(path), place{Path: text.Raw(path), Mount: text.Raw(mount)})
}

// MountOf returns what SetMount was told, or "".
func (p Places) MountOf(path string) string {
	known, _ := placeFormat.Read(p.File(path))
	return string(known.Mount)
}

// Forget takes a folder out.
func (p Places) Forget(path string) error { return fileio.Remove(p.File(path)) }

// List returns the folders that can be read, with an error for those that cannot.
func (p Places) List() (paths []string, err error) {
	files, err := fileio.List(p.dir, ".toml")
	for _, file := range files {
		entry, readErr := placeFormat.Read(file)
		if readErr != nil {
			err = errors.Join(err, readErr)
			continue
		}
		paths = append(paths, string(entry.Path))
	}
	return paths, err
}

package inuse

import (
	"errors"
	"io/fs"
	"path/filepath"

	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/state"
)

var leaseFormat = state.Format[Lease]{Name: "lease", Version: 1}

// Leases is the store of leases. It has one file for each pair of a session's id and a folder.
type Leases struct {
	Dirs state.Dirs
}

func (s Leases) dir() string {
	return filepath.Join(s.Dirs.State, "leases")
}

func (s Leases) fileOf(lease Lease) string {
	key := state.Key(string(lease.ID) + "\x00" + string(lease.Dir))
	return filepath.Join(s.dir(), key+".toml")
}

// Put stores a lease, in place of the one with its id and folder.
func (s Leases) Put(lease Lease) error {
	return leaseFormat.Write(s.fileOf(lease), lease)
}

// Get returns the stored lease with the same id and folder.
func (s Leases) Get(lease Lease) (Lease, error) {
	return leaseFormat.Read(s.fileOf(lease))
}

// Delete forgets a lease.
func (s Leases) Delete(lease Lease) error {
	return fileio.Remove(s.fileOf(lease))
}

// List reads every lease, and passes over a damaged one. One that may be sound, but which we cannot
// read, is an error. The others are returned with that error.
func (s Leases) List() ([]Lease, error) {
	var leases []Lease
	paths, failure := fileio.List(s.dir(), ".toml")
	for _, path := range paths {
		lease, err := leaseFormat.Read(path)
		switch {
		case err == nil:
			leases = append(leases, lease)
		case fault.Is(err, state.NewerFormat), errors.Is(err, fs.ErrPermission):
			failure = err
		}
	}
	return leases, failure
}

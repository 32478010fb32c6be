package agent

import (
	"errors"
	"path/filepath"
	"time"
)

// Registry is an agent's own list of its sessions, with a file for each.
type Registry struct {
	Homes        []string // globs under the user's home folder
	HomeVariable string   // an environment variable that names one more home
	Records      string   // a glob under each home
	// HomeOf, if set, returns the home that a process shows by holding a file, or "".
	HomeOf func(Held) string
	// Parse returns an error for a record that it does not understand.
	Parse func(Record) (Session, error)
}

// Record is one file of a registry.
type Record struct {
	Home string // the home that it was found under
	Path string
	Text []byte // in UTF-8
	Held []Held // by any process
}

// folderName is the session's id, in the registries that have a folder for each session.
func (r Record) folderName() string {
	return filepath.Base(filepath.Dir(r.Path))
}

// Session is what a record says.
type Session struct {
	ID        string
	Dirs      []string // as the agent spells them; some may be empty or begin with "~"
	Open      bool
	LastEvent time.Time // zero if the record does not tell
}

var errMissingFields = errors.New("it lacks the fields that tell where a session is and whether it is open")

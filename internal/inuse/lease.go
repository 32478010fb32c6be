package inuse

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/pathname"
	"worktree-care/internal/proc"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// LeaseTerm is how long after its last event a lease with no process lasts. An end event may never come.
const LeaseTerm = 24 * time.Hour

// Lease is a session's claim on a folder. Once closed, it still tells when the folder was last used.
type Lease struct {
	ID        text.Raw  `toml:"id"`
	Agent     text.Raw  `toml:"agent"`
	Dir       text.Raw  `toml:"dir"`
	PID       int       `toml:"pid"`   // 0 for none
	Start     string    `toml:"start"` // of that process, since pids are reused
	LastEvent time.Time `toml:"last_event"`
	Ended     bool      `toml:"ended"`
	Exclusive bool      `toml:"exclusive"`
	Scratch   text.Raw  `toml:"scratch"` // a folder that goes with the lease
}

var leaseFormat = state.Format[Lease]{Name: "lease", Version: 1}

// TieTo makes the lease last as long as a process.
func (l *Lease) TieTo(pid int) {
	l.PID = pid
	l.Start, _ = proc.StartOf(pid)
}

// Open reports whether the lease still protects its folder.
func (l Lease) Open() bool {
	if l.Ended || l.PID == 0 {
		return !l.Ended && time.Since(l.LastEvent) < LeaseTerm
	}
	start, _ := proc.StartOf(l.PID)
	return proc.Alive(l.PID) && (start == l.Start || start == "")
}

// HeldByAnother reports whether the lease is tied to a live process that this command does not run under.
func (l Lease) HeldByAnother() bool {
	return l.PID != 0 && l.Open() && !proc.IsAncestorOrSelf(l.PID)
}

// Leases is the store of leases.
type Leases struct{ Dirs state.Dirs }

func (s Leases) dir() string { return filepath.Join(s.Dirs.State, "leases") }

func (s Leases) file(l Lease) string {
	return filepath.Join(s.dir(), state.Key(string(l.ID+"\x00"+l.Dir))+".toml")
}

// Put stores a lease, in place of the one with its id and folder.
func (s Leases) Put(l Lease) error { return leaseFormat.Write(s.file(l), l) }

// Get returns the stored lease with the id and folder of l.
func (s Leases) Get(l Lease) (Lease, error) { return leaseFormat.Read(s.file(l)) }

// Delete forgets a lease.
func (s Leases) Delete(l Lease) error { return fileio.Remove(s.file(l)) }

// List reads every lease. A damaged one is passed over, like a registry's torn record. One that
// may be sound, but which we cannot read, is an error.
func (s Leases) List() (leases []Lease, err error) {
	files, err := fileio.List(s.dir(), ".toml")
	for _, file := range files {
		switch l, readErr := leaseFormat.Read(file); {
		case readErr == nil:
			leases = append(leases, l)
		case fault.Is(readErr, state.NewerFormat), errors.Is(readErr, fs.ErrPermission):
			err = readErr
		}
	}
	return leases, err
}

func (s Leases) sessions() (sessions []Session, err error) {
	leases, err := s.List()
	for _, l := range leases {
		sessions = append(sessions, Session{Agent: string(l.Agent), ID: string(l.ID), Dir: string(l.Dir), Open: l.Open(), LastEvent: l.LastEvent})
	}
	return sessions, err
}

// ScratchVariable names a command's scratch folder to it.
const ScratchVariable = "WORKTREE_CARE_SCRATCH"

// RefuseSecondWriter returns an error if a command other than the one we run under holds the worktree exclusively.
func (s Leases) RefuseSecondWriter(path string) error {
	leases, err := s.List()
	for _, l := range leases {
		if l.Exclusive && pathname.Same(string(l.Dir), path) && l.Open() && string(l.Scratch) != os.Getenv(ScratchVariable) {
			return fault.Refused("leased", "%s is held by another command (pid %d)", text.Tilde(path), l.PID).
				Next("wait for it to end, or make another worktree: %s", text.Command("new"))
		}
	}
	return err
}

package state

import (
	"path/filepath"
	"time"

	"worktree-care/internal/fileio"
	"worktree-care/internal/text"
)

// A sighting records when a worktree was first found to hold timestamps that lie in the future.
// The signature tells one set of such timestamps from another.
type sighting struct {
	Admin     text.Raw  `toml:"admin"`
	Signature int64     `toml:"signature"`
	Time      time.Time `toml:"time"`
}

var sightingFormat = Format[sighting]{Name: "note of a future time", Version: 1}

func (d Dirs) sightingsDir() string { return filepath.Join(d.State, "future") }

// FirstSeen returns when the future times with that signature were first seen in the worktree with
// that admin folder. If that cannot be stored, it is always now, which keeps the worktree.
func (d Dirs) FirstSeen(admin string, signature int64) time.Time {
	now := time.Now()
	file := filepath.Join(d.sightingsDir(), Key(admin)+".toml")
	old, err := sightingFormat.Read(file)
	if err == nil && old.Signature == signature && !old.Time.After(now) {
		return old.Time
	}
	if d.RefuseSudo() == nil {
		_ = sightingFormat.Write(file, sighting{Admin: text.Raw(admin), Signature: signature, Time: now})
	}
	return now
}

// SweepSightings deletes the sightings of worktrees that are gone.
func (d Dirs) SweepSightings() {
	files, _ := fileio.List(d.sightingsDir(), ".toml") // what stays is only litter
	for _, file := range files {
		if old, err := sightingFormat.Read(file); err == nil && !fileio.Exists(string(old.Admin)) {
			_ = fileio.Remove(file)
		}
	}
}

package state

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/text"
)

const (
	logVersion = 1
	// logLimit bounds each of the log's two files.
	logLimit = 1 << 20
)

// EventKind is what an event records.
type EventKind string

// The kinds of event.
const (
	Trimmed  EventKind = "trim"
	Removed  EventKind = "remove"
	Archived EventKind = "archive"
	Restored EventKind = "restore"
	Expired  EventKind = "expire"
	Shed     EventKind = "shed"
	Dropped  EventKind = "drop"
	Undone   EventKind = "undo"
	Shared   EventKind = "share"
	Failure  EventKind = "error"
)

// Event is one line of the log.
type Event struct {
	Version    int       `json:"version"`
	Time       time.Time `json:"time"`
	Action     EventKind `json:"action"`
	Path       *text.Raw `json:"path"`
	Repository *text.Raw `json:"repository"`
	Branch     *text.Raw `json:"branch"`
	Reason     string    `json:"reason"`
	Detail     text.Raw  `json:"detail"`
	Trigger    text.Raw  `json:"trigger"`
	Run        string    `json:"run"`   // the same for all that one command or pass did; "" in older lines
	Freed      int64     `json:"freed"` // Deleted less Stored, and never below 0
	Deleted    int64     `json:"deleted"`
	Stored     int64     `json:"stored"`
	Archive    *text.Raw `json:"archive"`
}

func (d Dirs) logFile() string { return filepath.Join(d.State, "log.jsonl") }

// Log appends an event. A full file becomes log.jsonl.1, in place of the one before.
func (d Dirs) Log(ctx context.Context, e Event) error {
	e.Version = logVersion
	e.Time = time.Now().UTC()
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	lock, err := d.Lock(context.WithoutCancel(ctx), "log")
	if err != nil {
		return err
	}
	defer lock.Release()
	if info, err := os.Stat(d.logFile()); err == nil && info.Size()+int64(len(line)) > logLimit {
		if err := os.Rename(d.logFile(), d.logFile()+".1"); err != nil {
			return err
		}
	}
	f, err := os.OpenFile(d.logFile(), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	// A full disk can leave half a line, which must not take this one with it.
	last := []byte{'\n'}
	isNew := true
	if info, err := f.Stat(); err == nil && info.Size() > 0 {
		isNew = false
		_, _ = f.ReadAt(last, info.Size()-1)
	}
	if last[0] != '\n' {
		line = append([]byte{'\n'}, line...)
	}
	_, writeErr := f.Write(append(line, '\n'))
	syncErr := f.Sync() // `restore --last` goes by the log
	closeErr := f.Close()
	if err := errors.Join(writeErr, syncErr, closeErr); err != nil || !isNew {
		return err
	}
	return fileio.Sync(d.State)
}

// Events reads the log, oldest first. Torn lines are passed over. Lines of a newer format
// are left out too, and reported in the error that comes with the rest.
func (d Dirs) Events() (events []Event, newer error) {
	for _, path := range []string{d.logFile() + ".1", d.logFile()} {
		data, err := fileio.ReadFile(path, 4*logLimit)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for line := range bytes.Lines(data) {
			var e Event
			err := json.Unmarshal(line, &e)
			switch {
			case e.Version > logVersion:
				newer = fault.Failed(NewerFormat,
					"%s has lines of format version %d, and this program reads up to version %d",
					path, e.Version, logVersion).Next("upgrade git-worktree-care to see them")
			case err == nil && e.Version > 0:
				e.Deleted = max(e.Deleted, e.Freed) // an older line has only "freed"
				events = append(events, e)
			}
		}
	}
	return events, newer
}

package task

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// recordIDFile, in an admin folder, names the worktree's record. It follows `git worktree move`,
// and still ties the two together when the record is torn.
const recordIDFile = "worktree-care-id"

// Store is the records of one repository.
type Store struct{ GitDir string }

func (s Store) dir() string { return filepath.Join(s.GitDir, "worktree-care", "worktrees") }

func (s Store) file(id string) string { return filepath.Join(s.dir(), id+".toml") }

// Get reads a record. One that cannot be read is Corrupt; one that is not there is nil.
func (s Store) Get(id string) *Managed {
	if !IsID(id) {
		return nil
	}
	m := &Managed{File: s.file(id)}
	m.Text, m.Err = fileio.ReadFile(m.File, state.MaxRecord)
	if errors.Is(m.Err, fs.ErrNotExist) {
		return nil
	}
	if m.Err == nil {
		m.Record, m.Err = decode(m.File, m.Text)
	}
	m.ID = id
	if m.Err != nil {
		m.State = Corrupt
		m.Trouble = m.Err.Error()
	}
	return m
}

// All reads every record.
func (s Store) All() (all []*Managed, err error) {
	files, err := fileio.List(s.dir(), ".toml")
	for _, file := range files {
		if m := s.Get(strings.TrimSuffix(filepath.Base(file), ".toml")); m != nil {
			all = append(all, m)
		}
	}
	return all, err
}

// Put writes a record, all at once.
func (s Store) Put(r Record) error {
	data, err := r.Encode()
	if err != nil {
		return err
	}
	fileio.SweepDrafts(s.dir())
	return fileio.WriteFile(s.file(r.ID), data)
}

// Update changes a record, one writer at a time.
func (s Store) Update(ctx context.Context, dirs state.Dirs, id string, change func(*Record)) error {
	lock, err := dirs.Lock(ctx, id)
	if err != nil {
		return err
	}
	defer lock.Release()
	m := s.Get(id)
	switch {
	case m == nil:
		return fault.Failed("not-found", "the record %s is gone", id).Next("see what happened: %s", text.Command("log"))
	case m.Err != nil:
		return m.Unusable()
	}
	change(&m.Record)
	return s.Put(m.Record)
}

// Delete forgets a record, unless a later release wrote it.
func (s Store) Delete(id string) error {
	fileio.SweepDrafts(s.dir())
	m := s.Get(id)
	if m == nil {
		return nil
	}
	if fault.Is(m.Err, state.NewerFormat) {
		return m.Err
	}
	return fileio.Remove(s.file(id))
}

// RecordIDOf returns the id that a worktree's admin folder names, or "".
func RecordIDOf(w git.Worktree) string {
	data, _ := fileio.ReadFile(filepath.Join(w.Admin, recordIDFile), 64)
	return strings.TrimSpace(string(data))
}

// WriteRecordID ties a worktree to a record.
func WriteRecordID(w git.Worktree, id string) error {
	file := filepath.Join(w.Admin, recordIDFile)
	if err := os.WriteFile(file, []byte(id+"\n"), 0o666); err != nil {
		return err
	}
	return fileio.Barrier(file) // a new worktree without it is taken back
}

// Revive gives a restored worktree the record that was archived with it, unless the original
// worktree is still there to claim it.
func (s Store) Revive(w git.Worktree, id string, archived []byte) error {
	m := s.Get(id)
	if m != nil && (m.Err != nil || string(m.Path) == w.Path) {
		return WriteRecordID(w, id)
	}
	if !IsID(id) || (m != nil && fileio.Exists(string(m.Path))) {
		return fileio.Remove(filepath.Join(w.Admin, recordIDFile))
	}
	if err := WriteRecordID(w, id); err != nil {
		return err
	}
	r, err := decode(s.file(id), archived)
	if err != nil { // it comes back as it was, unreadable
		return fileio.WriteFile(s.file(id), archived)
	}
	r.Path = text.Raw(w.Path)
	if r.State == Archived {
		r.State = Active
	}
	return s.Put(r)
}

// StoreOf has the records of a repository.
func StoreOf(repo *inventory.Repository) Store { return Store{GitDir: repo.GitDir} }

package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// syntax is how our part of a file is told from the user's. The ledger stores these values.
type syntax string

const (
	wholeFile   syntax = "whole" // all of it is ours
	markedLines syntax = "lines" // our lines end with the marker, as a comment
	jsonHooks   syntax = "json"  // our entries call the "session" script
)

// marker is in every line and entry that we add to a user's file.
const marker = state.Program

var errNotOurs = errors.New("someone else wrote or changed it")

// edit is our addition to one file. A file's "original" is its content without that addition.
type edit struct {
	path   string
	what   string // for messages
	syntax syntax
	mode   fs.FileMode // of a new file
	// add returns the original with our part in it. An edit that is only reverted may lack it.
	add func(original []byte) ([]byte, error)
}

// strip works out the original from the content alone.
func (e edit) strip(content []byte) ([]byte, error) {
	switch e.syntax {
	case markedLines:
		return stripLines(content), nil
	case jsonHooks:
		return stripJSONHooks(content)
	}
	// A whole file is ours only if it is just what we would write, or once did.
	if len(content) == 0 {
		return nil, nil
	}
	if e.add == nil {
		return nil, errNotOurs
	}
	ours, err := e.add(nil)
	if err != nil {
		return nil, err
	}
	if !bytes.Equal(ours, content) {
		return nil, errNotOurs
	}
	return nil, nil
}

func leftAloneError(path string, cause error) error {
	next := "mend that file"
	if errors.Is(cause, errNotOurs) {
		next = "move that file away"
	}
	return fault.Failed("settings", "%s was left alone: %w", text.Tilde(path), cause).
		Next("%s, then run the command again", next)
}

// findOriginal returns the file's original, and the ledger's entry for the file, which may be empty.
func (in *Installer) findOriginal(e edit, current file) ([]byte, ledgerEntry, error) {
	entry, err := ledgerFormat.Read(ledgerFile(in.Dirs, e.path))
	if fault.Is(err, state.NewerFormat) {
		return nil, entry, err
	}
	if err == nil && entry.Written == digest(current.content) {
		return []byte(entry.Before), entry, nil
	}
	// We never edited the file, or the user has edited it since, or the ledger is lost.
	original, err := e.strip(current.content)
	if err != nil {
		return nil, entry, leftAloneError(e.path, err)
	}
	entry.Existed = belongsToUser(current, original)
	return original, entry, nil
}

// belongsToUser is false of a file in which nothing of substance is left once our part is out.
func belongsToUser(current file, original []byte) bool {
	if !current.exists {
		return false
	}
	if bytes.Equal(original, current.content) {
		return true
	}
	rest := string(bytes.TrimSpace(original))
	return rest != "" && rest != "#!/bin/sh"
}

// apply makes the edit, in place of any earlier one of ours.
func (in *Installer) apply(e edit) error {
	current, err := readFile(e.path)
	if err != nil {
		return leftAloneError(e.path, err)
	}
	original, entry, err := in.findOriginal(e, current)
	if err != nil {
		return err
	}
	content, err := e.add(original)
	if err != nil {
		return leftAloneError(e.path, err)
	}

	edited := file{path: current.path, mode: current.mode, content: content}
	action := Edit
	switch {
	case !current.exists:
		action = Create
		edited.mode = e.mode
	case bytes.Equal(content, current.content):
		action = Unchanged
	case current.mode&ownerWrite == 0:
		return leftAloneError(e.path, errors.New("it is read-only"))
	}
	if action != Unchanged && !in.DryRun {
		entry.Before = text.Raw(original)
		if err := in.writeEdit(e, entry, edited); err != nil {
			return err
		}
	}
	in.addChange(e.path, action, e.what)
	return nil
}

// writeEdit writes the ledger before the file, so that an uninstall after a crash still finds the file.
func (in *Installer) writeEdit(e edit, entry ledgerEntry, edited file) error {
	entry.Path = text.Raw(e.path)
	entry.What = e.what
	entry.Syntax = e.syntax
	entry.Written = digest(edited.content)
	entry.MadeDirs = in.ourFoldersAround(edited.path)
	if err := ledgerFormat.Write(ledgerFile(in.Dirs, e.path), entry); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(edited.path), 0o777); err != nil {
		return fmt.Errorf("write %s: %w", e.path, err)
	}
	if err := replaceFile(edited.path, edited.content, edited.mode); err != nil {
		return fmt.Errorf("write %s: %w", e.path, err)
	}
	return nil
}

// revert takes the edit out, and forgets it. Trouble with a file is an error only if we have a part in that file.
func (in *Installer) revert(e edit) error {
	listed := inLedger(in.Dirs, e.path)
	current, err := readFile(e.path)
	if err != nil && listed {
		return leftAloneError(e.path, err)
	}
	mentionsUs := bytes.Contains(current.content, []byte(marker))
	original, entry, err := in.findOriginal(e, current)
	switch {
	case errors.Is(err, errNotOurs):
		if listed {
			in.addChangeOnce(e.path, ByHand, "you have changed this "+e.what+", so delete it yourself")
		}
	case err != nil && mentionsUs:
		return err
	case fault.Is(err, state.NewerFormat):
		return nil // the entry is a newer version's to delete
	case mentionsUs && !bytes.Equal(original, current.content):
		if err := in.restoreOriginal(e, current, original, entry.Existed); err != nil {
			return err
		}
	}
	if in.DryRun {
		return nil
	}
	for _, dir := range entry.MadeDirs {
		_ = os.Remove(string(dir)) // only if it is empty
	}
	_ = os.Remove(draftPath(current.path)) // there is one only if an install was killed
	return fileio.Remove(ledgerFile(in.Dirs, e.path))
}

func (in *Installer) restoreOriginal(e edit, current file, original []byte, existed bool) error {
	action := Delete
	if existed {
		action = Edit
	}
	in.addChangeOnce(e.path, action, e.what)
	if in.DryRun {
		return nil
	}
	if existed {
		return replaceFile(current.path, original, current.mode)
	}
	return fileio.Remove(current.path)
}

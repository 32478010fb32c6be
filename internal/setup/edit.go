package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// syntax is how our part of a file is told from the user's.
type syntax string

const (
	wholeFile   syntax = "whole" // all of it is ours
	markedLines syntax = "lines"
	jsonHooks   syntax = "json"
)

// marker is in every line and entry that we add to a user's file.
const marker = state.Program

var errNotOurs = errors.New("someone else wrote or changed it")

// strip takes our part out of a file that the ledger does not vouch for.
func (e edit) strip(content []byte) ([]byte, error) {
	switch {
	case e.syntax == markedLines:
		return stripLines(content), nil
	case e.syntax == jsonHooks:
		return stripJSON(content)
	case len(content) == 0:
		return nil, nil
	case e.add != nil:
		if ours, err := e.add(nil); err != nil || bytes.Equal(ours, content) {
			return nil, err
		}
	}
	return nil, errNotOurs
}

// edit is our addition to one file.
type edit struct {
	path   string
	what   string
	syntax syntax
	mode   fs.FileMode // of a new file
	add    func(theirs []byte) ([]byte, error)
}

func leftAlone(path string, cause error) error {
	next := "mend that file"
	if errors.Is(cause, errNotOurs) {
		next = "move that file away"
	}
	return fault.Failed("settings", "%s was left alone: %w", text.Tilde(path), cause).Next("%s, then run the command again", next)
}

// theirs returns the file as it would be without us, and the ledger's entry for it.
func (in *Installer) theirs(e edit, f file) (content []byte, known entry, err error) {
	known, err = ledgerFormat.Read(in.ledgerFile(e.path))
	switch {
	case fault.Is(err, state.NewerFormat):
		return nil, known, err
	case err == nil && known.Written == state.Key(string(f.content)):
		return []byte(known.Before), known, nil
	}
	// The user has edited it since, or the ledger is lost.
	if content, err = e.strip(f.content); err != nil {
		return nil, known, leftAlone(e.path, err)
	}
	known.Existed = f.exists && (bytes.Equal(content, f.content) || !slices.Contains([]string{"", "#!/bin/sh"}, string(bytes.TrimSpace(content))))
	return content, known, nil
}

func (in *Installer) apply(e edit) error {
	f, err := readFile(e.path)
	if err != nil {
		return leftAlone(e.path, err)
	}
	before, known, err := in.theirs(e, f)
	if err != nil {
		return err
	}
	after, err := e.add(before)
	if err != nil {
		return leftAlone(e.path, err)
	}
	action := Edit
	switch {
	case !f.exists:
		action, f.mode = Create, e.mode
	case bytes.Equal(after, f.content):
		action = Unchanged
	case f.mode&0o200 == 0:
		return leftAlone(e.path, errors.New("it is read-only"))
	}
	if action != Unchanged && !in.DryRun {
		known.Path, known.What, known.Syntax, known.Before, known.Written = text.Raw(e.path), e.what, e.syntax, text.Raw(before), state.Key(string(after))
		for dir := filepath.Dir(f.path); !fileio.Exists(dir); dir = filepath.Dir(dir) {
			known.MadeDirs = append(known.MadeDirs, text.Raw(dir))
		}
		if err := ledgerFormat.Write(in.ledgerFile(e.path), known); err != nil {
			return err
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(f.path), 0o777), replaceFile(f.path, after, f.mode)); err != nil {
			return fmt.Errorf("write %s: %w", e.path, err)
		}
	}
	in.record(e.path, action, e.what)
	return nil
}

func (in *Installer) revert(e edit) error {
	f, err := readFile(e.path)
	if err != nil && fileio.Exists(in.ledgerFile(e.path)) {
		return leftAlone(e.path, err)
	}
	before, known, err := in.theirs(e, f)
	switch mentionsUs := bytes.Contains(f.content, []byte(marker)); {
	case errors.Is(err, errNotOurs):
		if fileio.Exists(in.ledgerFile(e.path)) {
			in.recordOnce(e.path, ByHand, "you have changed this "+e.what+", so delete it yourself")
		}
	case err != nil && mentionsUs:
		return err
	case mentionsUs && !bytes.Equal(before, f.content):
		if err := in.giveBack(e, f, before, known.Existed); err != nil {
			return err
		}
	}
	if in.DryRun || fault.Is(err, state.NewerFormat) {
		return nil
	}
	for _, dir := range known.MadeDirs {
		_ = os.Remove(string(dir)) // only if it is empty
	}
	_ = os.Remove(filepath.Join(filepath.Dir(f.path), "."+marker+"-draft")) // left by an install that was killed
	return fileio.Remove(in.ledgerFile(e.path))
}

func (in *Installer) giveBack(e edit, f file, before []byte, existed bool) error {
	action := Edit
	if !existed {
		action = Delete
	}
	in.recordOnce(e.path, action, e.what)
	switch {
	case in.DryRun:
		return nil
	case existed:
		return replaceFile(f.path, before, f.mode)
	}
	return fileio.Remove(f.path)
}

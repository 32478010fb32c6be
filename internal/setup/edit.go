package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/natefinch/atomic"

	"worktree-care/internal/fault"
	"worktree-care/internal/state"
	"worktree-care/internal/step"
	"worktree-care/internal/text"
)

// maxSettings is the largest file of a user's that is edited.
const maxSettings = 2 << 20

// syntax is how our part of a file is told from the user's.
type syntax string

const (
	wholeFile   syntax = "whole" // all of it is ours
	markedLines syntax = "lines"
	jsonHooks   syntax = "json"
)

// marker is in every line and entry that we add to a user's file.
const marker = state.Program

func (s syntax) strip(content []byte) ([]byte, error) {
	switch s {
	case markedLines:
		return stripLines(content), nil
	case jsonHooks:
		return stripJSON(content)
	default:
		return nil, nil
	}
}

// edit is our addition to one file.
type edit struct {
	path   string
	what   string
	syntax syntax
	mode   fs.FileMode // of a new file
	add    func(theirs []byte) ([]byte, error)
}

// entry is the ledger's memory of a file, by which uninstall gives it back byte for byte.
type entry struct {
	Path     text.Raw   `toml:"path"`
	What     string     `toml:"what"`
	Syntax   syntax     `toml:"syntax"`
	Existed  bool       `toml:"existed"`
	Before   text.Raw   `toml:"before"`
	Written  string     `toml:"written"` // a digest of what we left there
	MadeDirs []text.Raw `toml:"made_dirs"`
}

var ledgerFormat = state.Format[entry]{Name: "install record", Version: 1}

func (in *Installer) ledgerDir() string { return filepath.Join(in.Dirs.State, "installed") }

func (in *Installer) ledgerFile(path string) string {
	return filepath.Join(in.ledgerDir(), state.Key(path)+".toml")
}

type file struct {
	path    string // behind any symlink, which must stay one
	exists  bool
	mode    fs.FileMode
	content []byte
}

func readFile(path string) (f file, err error) {
	f.path = text.RealPath(path)
	if target, err := os.Readlink(f.path); err == nil { // a link to a file that is not there yet
		if !filepath.IsAbs(target) {
			target = filepath.Dir(f.path) + "/" + target
		}
		f.path = text.RealPath(target)
	}
	info, err := os.Stat(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return f, nil
	}
	if err == nil {
		f.exists, f.mode = true, info.Mode()
		f.content, err = text.ReadFile(f.path, maxSettings)
	}
	return f, err
}

// replaceFile puts a whole file in place with its mode. A hook that was not yet executable would make git complain.
func replaceFile(path string, content []byte, mode fs.FileMode) error {
	step.Reached("install")
	draft := filepath.Join(filepath.Dir(path), "."+marker+"-draft")
	f, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil {
		if owner, ok := info.Sys().(*syscall.Stat_t); ok {
			_ = f.Chown(int(owner.Uid), int(owner.Gid)) // matters only to root
		}
	}
	_, err = f.Write(content)
	if err = errors.Join(err, f.Chmod(mode), f.Sync(), f.Close()); err == nil {
		err = atomic.ReplaceFile(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft)
	}
	return err
}

func leftAlone(path string, cause error) error {
	return fault.Failed("settings", "%s was left alone: %w", text.Tilde(path), cause).Next("mend that file, then run the command again")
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
	if content, err = e.syntax.strip(f.content); err != nil {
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
		for dir := filepath.Dir(f.path); !state.Exists(dir); dir = filepath.Dir(dir) {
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
	if err != nil && state.Exists(in.ledgerFile(e.path)) {
		return leftAlone(e.path, err)
	}
	before, known, err := in.theirs(e, f)
	if mentionsUs := bytes.Contains(f.content, []byte(marker)); err != nil && mentionsUs {
		return err
	} else if mentionsUs && !bytes.Equal(before, f.content) {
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
	return state.Remove(in.ledgerFile(e.path))
}

func (in *Installer) giveBack(e edit, f file, before []byte, existed bool) error {
	action := Edit
	if !existed {
		action = Delete
	}
	if change := (Change{e.path, action, e.what}); !slices.Contains(in.Changes, change) { // a dry run comes by twice
		in.Changes = append(in.Changes, change)
	}
	switch {
	case in.DryRun:
		return nil
	case existed:
		return replaceFile(f.path, before, f.mode)
	}
	return state.Remove(f.path)
}

// revertLedger gives back every file that is still in the ledger, such as one under an earlier core.hooksPath.
func (in *Installer) revertLedger() {
	files, err := state.Files(in.ledgerDir(), ".toml")
	in.check(err)
	var entries []entry
	for _, path := range files {
		known, err := ledgerFormat.Read(path)
		if in.check(err); err == nil {
			entries = append(entries, known)
		}
	}
	for _, known := range entries {
		if known.What == hookWhat {
			in.check(in.removeFileHook(string(known.Path)))
		} else {
			in.check(in.revert(edit{path: string(known.Path), what: known.What, syntax: known.Syntax}))
		}
	}
}

// stripLines takes out the lines that end with our marker as a comment.
func stripLines(content []byte) (kept []byte) {
	for line := range bytes.Lines(content) {
		if !bytes.HasSuffix(bytes.TrimSpace(line), []byte("# "+marker)) {
			kept = append(kept, line...)
		}
	}
	return kept
}

// appendLines adds marked lines to the end of a file.
func appendLines(content []byte, lines ...string) []byte {
	content = slices.Clone(content)
	if len(content) > 0 && !bytes.HasSuffix(content, []byte("\n")) {
		content = append(content, '\n')
	}
	for _, line := range lines {
		content = append(content, line+" # "+marker+"\n"...)
	}
	return content
}

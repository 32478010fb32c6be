package setup

import (
	"path/filepath"
	"slices"

	"worktree-care/internal/fileio"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// ledgerEntry remembers a file that we edited, so that uninstall can give it back byte for byte.
type ledgerEntry struct {
	Path     text.Raw   `toml:"path"`
	What     string     `toml:"what"`
	Syntax   syntax     `toml:"syntax"`
	Existed  bool       `toml:"existed"`   // false if we made the file
	Before   text.Raw   `toml:"before"`    // its original
	Written  string     `toml:"written"`   // the digest of what we left there
	MadeDirs []text.Raw `toml:"made_dirs"` // the folders that we made around it, the deepest first
}

var ledgerFormat = state.Format[ledgerEntry]{Name: "install record", Version: 1}

func digest(content []byte) string {
	return state.Key(string(content))
}

func ledgerDir(dirs state.Dirs) string {
	return filepath.Join(dirs.State, "installed")
}

// ledgerFile is where the entry for the file at path is kept.
func ledgerFile(dirs state.Dirs, path string) string {
	return filepath.Join(ledgerDir(dirs), state.Key(path)+".toml")
}

func inLedger(dirs state.Dirs, path string) bool {
	return fileio.Exists(ledgerFile(dirs, path))
}

// ourFoldersAround lists the folders above a file that are missing, or that we made for any file, the deepest first.
// Every file in such a folder remembers it, so that the last one to go takes it along.
func (in *Installer) ourFoldersAround(path string) []text.Raw {
	var made []text.Raw
	records, _ := fileio.List(ledgerDir(in.Dirs), ".toml") // at worst, an empty folder is left behind
	for _, record := range records {
		entry, _ := ledgerFormat.Read(record)
		made = append(made, entry.MadeDirs...)
	}
	var ours []text.Raw
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if !fileio.Exists(dir) || slices.Contains(made, text.Raw(dir)) {
			ours = append(ours, text.Raw(dir))
		}
	}
	return ours
}

// revertLedger gives back every file that is still in the ledger, such as one under an earlier core.hooksPath.
func (in *Installer) revertLedger() {
	for _, entry := range in.readLedger() {
		path := string(entry.Path)
		if slices.Contains(allEvents, filepath.Base(path)) {
			in.keepGoing(in.removeFileHook(path))
		} else {
			in.keepGoing(in.revert(edit{path: path, what: entry.What, syntax: entry.Syntax}))
		}
	}
}

func (in *Installer) readLedger() []ledgerEntry {
	paths, err := fileio.List(ledgerDir(in.Dirs), ".toml")
	in.keepGoing(err)
	var entries []ledgerEntry
	for _, path := range paths {
		entry, err := ledgerFormat.Read(path)
		if err != nil {
			in.keepGoing(err)
			continue
		}
		entries = append(entries, entry)
	}
	return entries
}

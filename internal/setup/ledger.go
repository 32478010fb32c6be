package setup

import (
	"path/filepath"
	"slices"

	"worktree-care/internal/fileio"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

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

// revertLedger gives back every file that is still in the ledger, such as one under an earlier core.hooksPath.
func (in *Installer) revertLedger() {
	files, err := fileio.List(in.ledgerDir(), ".toml")
	in.check(err)
	var entries []entry
	for _, path := range files {
		known, err := ledgerFormat.Read(path)
		if in.check(err); err == nil {
			entries = append(entries, known)
		}
	}
	for _, known := range entries {
		if slices.Contains(allEvents, filepath.Base(string(known.Path))) {
			in.check(in.removeFileHook(string(known.Path)))
		} else {
			in.check(in.revert(edit{path: string(known.Path), what: known.What, syntax: known.Syntax}))
		}
	}
}

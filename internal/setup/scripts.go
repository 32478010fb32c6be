package setup

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"worktree-care/hooks"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/inuse"
	"worktree-care/internal/pathname"
	"worktree-care/internal/proc"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// shims are the scripts that everything else calls, each before those that call it.
var shims = []string{"run", "claim", "pass", "session", "post-checkout", "reference-transaction"}

// fill reads an embedded file, and replaces each of the given @NAME@s with its value.
func fill(files fs.FS, name string, pairs ...string) []byte {
	data, err := fs.ReadFile(files, name)
	if err != nil {
		panic(err) // the file is part of the program
	}
	return []byte(strings.NewReplacer(pairs...).Replace(string(data)))
}

func shimText(d state.Dirs, name string) []byte {
	values := []string{
		"@HOME@", os.Getenv("HOME"), "@STATE@", d.State, "@HOOKS@", scriptDir(d), "@GIT_CONFIG_GLOBAL@", os.Getenv("GIT_CONFIG_GLOBAL"),
		"@XDG_DATA_HOME@", filepath.Dir(d.Data), "@XDG_STATE_HOME@", filepath.Dir(d.State),
		"@XDG_CACHE_HOME@", filepath.Dir(d.Cache), "@XDG_CONFIG_HOME@", d.Config, "@PATH@", installPath(),
	}
	for i := 1; i < len(values); i += 2 {
		values[i] = text.ScriptQuote(values[i])
	}
	var variables []string
	for _, variable := range []string{"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"} {
		if value, set := os.LookupEnv(variable); set {
			variables = append(variables, variable+"="+text.ScriptQuote(value))
		}
	}
	return hooks.Fill(name, append(values, "@CONFIG_VARIABLES@", strings.Join(variables, " "))...)
}

// programNote is the file that tells the shims where the program is.
func programNote(d state.Dirs) string { return filepath.Join(scriptDir(d), "program") }

func newProgramNote(d state.Dirs) file {
	return file{path: programNote(d), mode: 0o644, content: []byte(programPath() + "\n")}
}

// programPath prefers our name on PATH, which package managers keep the same across upgrades.
func programPath() string {
	self, _ := os.Executable()
	if named := proc.Find(state.Program); filepath.IsAbs(named) && pathname.Real(named) == pathname.Real(self) {
		return named
	}
	return self
}

func (in *Installer) writeShims() error {
	action := Unchanged
	files := []file{newProgramNote(in.Dirs)}
	for _, name := range shims {
		files = append(files, file{path: filepath.Join(scriptDir(in.Dirs), name), mode: 0o755, content: shimText(in.Dirs, name)})
	}
	for _, f := range files {
		old, err := readFile(f.path)
		if err == nil && bytes.Equal(old.content, f.content) && old.mode == f.mode {
			continue
		}
		if action = Edit; !old.exists {
			action = Create
		}
		if !in.DryRun {
			if err := errors.Join(fileio.MakeDir(scriptDir(in.Dirs)), replaceFile(f.path, f.content, f.mode)); err != nil {
				return err
			}
		}
	}
	in.record(scriptDir(in.Dirs), action, "the scripts that hooks call")
	return nil
}

func (in *Installer) removeShims() {
	if !fileio.Exists(scriptDir(in.Dirs)) {
		return
	}
	if in.record(scriptDir(in.Dirs), Delete, "the scripts that hooks call"); !in.DryRun {
		in.check(folder.Discard(context.Background(), scriptDir(in.Dirs)))
	}
}

func shimsInstalled(d state.Dirs) bool { return fileio.Exists(filepath.Join(scriptDir(d), "run")) }

// programGone reports whether the shims name a program that is no longer there.
func programGone(d state.Dirs) bool {
	path, _ := os.ReadFile(programNote(d))
	_, err := os.Stat(strings.TrimSuffix(string(path), "\n"))
	return shimsInstalled(d) && err != nil
}

// Refresh notes that the installed program runs outside any sandbox, and points the shims at this program if an upgrade took away the one that they name.
func Refresh(d state.Dirs) error {
	if shimsInstalled(d) {
		if err := inuse.RememberHost(d); err != nil {
			return err
		}
	}
	if !programGone(d) {
		return nil
	}
	note := newProgramNote(d)
	return replaceFile(note.path, note.content, note.mode)
}

// AskForPass does what a hook does. Where nothing is installed, nothing runs by itself.
func AskForPass(ctx context.Context, d state.Dirs, trigger string) error {
	shim := filepath.Join(scriptDir(d), "pass")
	if !fileio.Exists(shim) {
		return nil
	}
	return proc.Job{
		Name: shim, Args: []string{"/bin/sh", shim}, Dir: "/",
		Env: append(os.Environ(), "worktree_care_trigger="+trigger), Timeout: 10 * time.Second,
	}.Run(ctx)
}

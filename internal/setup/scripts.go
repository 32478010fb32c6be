package setup

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"worktree-care/hooks"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/proc"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// scriptNames is in the order of writing: each script comes before those that call it.
var scriptNames = []string{"run", "claim", "pass", "session", "post-checkout", "reference-transaction"}

const scriptsDetail = "the scripts that hooks call"

// scriptDir is where the scripts of package hooks are installed.
func scriptDir(dirs state.Dirs) string {
	return filepath.Join(dirs.Data, "hooks")
}

func scriptPath(dirs state.Dirs, name string) string {
	return filepath.Join(scriptDir(dirs), name)
}

// Installed reports whether the scripts that hooks call are there.
func Installed(dirs state.Dirs) bool {
	return fileio.Exists(scriptPath(dirs, "run"))
}

// mentionsScripts reports whether a file has the path of one of our scripts in it.
func mentionsScripts(content []byte) bool {
	return bytes.Contains(content, []byte(marker+"/hooks/"))
}

// scriptContent fills a script with the folders and environment of this command.
func scriptContent(dirs state.Dirs, name string) []byte {
	return hooks.Fill(name,
		"@HOME@", text.ScriptQuote(os.Getenv("HOME")),
		"@STATE@", text.ScriptQuote(dirs.State),
		"@HOOKS@", text.ScriptQuote(scriptDir(dirs)),
		"@GIT_CONFIG_GLOBAL@", text.ScriptQuote(os.Getenv("GIT_CONFIG_GLOBAL")),
		"@XDG_DATA_HOME@", text.ScriptQuote(filepath.Dir(dirs.Data)),
		"@XDG_STATE_HOME@", text.ScriptQuote(filepath.Dir(dirs.State)),
		"@XDG_CACHE_HOME@", text.ScriptQuote(filepath.Dir(dirs.Cache)),
		"@XDG_CONFIG_HOME@", text.ScriptQuote(dirs.Config),
		"@PATH@", text.ScriptQuote(searchPathForPasses()),
		"@CONFIG_VARIABLES@", gitConfigAssignments(),
	)
}

// gitConfigAssignments returns shell that sets the variables which choose git's config files, as they are now.
func gitConfigAssignments() string {
	var assignments []string
	for _, variable := range []string{"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"} {
		if value, isSet := os.LookupEnv(variable); isSet {
			assignments = append(assignments, variable+"="+text.ScriptQuote(value))
		}
	}
	return strings.Join(assignments, " ")
}

func (in *Installer) writeScripts() error {
	files := []file{newProgramPointer(in.Dirs)}
	for _, name := range scriptNames {
		files = append(files, file{path: scriptPath(in.Dirs, name), mode: 0o755, content: scriptContent(in.Dirs, name)})
	}
	action := Unchanged
	for _, wanted := range files {
		current, err := readFile(wanted.path)
		if err == nil && bytes.Equal(current.content, wanted.content) && current.mode == wanted.mode {
			continue
		}
		action = Create
		if current.exists {
			action = Edit
		}
		if in.DryRun {
			continue
		}
		if err := fileio.MakeDir(scriptDir(in.Dirs)); err != nil {
			return err
		}
		if err := replaceFile(wanted.path, wanted.content, wanted.mode); err != nil {
			return err
		}
	}
	in.addChange(scriptDir(in.Dirs), action, scriptsDetail)
	return nil
}

func (in *Installer) removeScripts() {
	dir := scriptDir(in.Dirs)
	if !fileio.Exists(dir) {
		return
	}
	in.addChange(dir, Delete, scriptsDetail)
	if !in.DryRun {
		in.keepGoing(folder.Discard(context.Background(), dir))
	}
}

// AskForPass does what a hook does: it starts a pass if one is due. If nothing is installed, it does nothing.
func AskForPass(ctx context.Context, dirs state.Dirs, trigger string) error {
	script := scriptPath(dirs, "pass")
	if !fileio.Exists(script) {
		return nil
	}
	job := proc.Job{
		Name:    script,
		Args:    []string{"/bin/sh", script},
		Dir:     "/",
		Env:     append(os.Environ(), "worktree_care_trigger="+trigger),
		Timeout: 10 * time.Second,
	}
	return job.Run(ctx)
}

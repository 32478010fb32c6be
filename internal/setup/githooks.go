package setup

import (
	"path/filepath"
	"slices"

	"worktree-care/internal/git"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// The events of git's that we hook. An install uses the full set, or the light one, which does not slow a rebase.
var (
	fullEvents  = []string{"post-checkout", "reference-transaction"}
	lightEvents = []string{"post-checkout", "post-commit", "post-merge"}
	allEvents   = []string{"post-checkout", "reference-transaction", "post-commit", "post-merge"}
)

// hookLine is the one line of shell that a hook needs. It sources a script, which starts no process,
// and does nothing once the script is gone. An event with no script of its own just asks for a pass.
func hookLine(dirs state.Dirs, event string) string {
	if slices.Contains(scriptNames, event) {
		return sourceIfReadable(scriptPath(dirs, event))
	}
	return "worktree_care_trigger=" + event + "; " + sourceIfReadable(scriptPath(dirs, "pass"))
}

func sourceIfReadable(script string) string {
	quoted := text.ScriptQuote(script)
	return "[ ! -r " + quoted + " ] || . " + quoted
}

// mainHookDir returns the first of the folders in which git looks for the repository's hook files.
func mainHookDir(repo *git.Repo) string {
	hookDirs, _ := repo.HookDirs()
	return hookDirs[0]
}

// gitCallsUs reports whether that version of git calls us on the event, through its config or a file in hookDir.
func gitCallsUs(repo *git.Repo, hookDir string, version git.Version, event string) bool {
	_, disabled := disablingSetting(repo.Config, event)
	if hasConfigHook(repo.Config, event) && !disabled && version.AtLeast(git.ConfigHooks) {
		return true
	}
	return hookFileCallsUs(filepath.Join(hookDir, event))
}

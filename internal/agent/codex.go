package agent

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"

	"worktree-care/internal/fileio"
	"worktree-care/internal/pathname"
	"worktree-care/internal/state"
)

const (
	codexFolder       = ".codex"
	codexHomeVariable = "CODEX_HOME"
)

var codex = Agent{
	Name:            "codex",
	Title:           "Codex",
	program:         "codex",
	home:            codexHome,
	worktreeFolders: codexWorktreeFolders,
	loadedSessions:  codexLoadedThreads,
	ownerOf:         codexOwnerThread,
	clientPID:       parentOfHookShell,
	Daemon: &Daemon{
		Title:       "Codex's daemon",
		HowToStop:   "once no Codex session is open, stop it (`codex app-server daemon stop` would leave its updater there)",
		subcommands: []string{"app-server"},
	},
	Shim: &Shim{
		file:    "hooks.json",
		Note:    "Codex runs a new hook only after you approve it under /hooks.",
		Blocked: codexBlocked,
		JSON: &JSONHooks{
			entry: codexEntry,
			events: []event{
				{"SessionStart", sessionStart},
				{"Stop", sessionTouch},
				{"SessionEnd", sessionEnd},
			},
		},
	},
}

func codexHome(dirs state.Dirs) string {
	return movableHome(dirs, codexHomeVariable, codexFolder)
}

// codexConfig is what we read of config.toml.
type codexConfig struct {
	Desktop struct {
		WorktreeRoot string `toml:"git-worktree-root"`
	}
	Features struct{ Hooks *bool }
	Hooks    struct {
		// State has an entry for each approved hook, under "FILE:EVENT:GROUP:HOOK".
		State map[string]struct{ Enabled *bool }
	}
}

// readCodexConfig takes a file that is not there for an empty one.
func readCodexConfig(dirs state.Dirs) (codexConfig, error) {
	var config codexConfig
	data, err := fileio.ReadFile(filepath.Join(codexHome(dirs), "config.toml"), state.MaxRecord)
	if errors.Is(err, fs.ErrNotExist) {
		return config, nil
	}
	if err != nil {
		return config, err
	}
	if err := state.CheckNesting(data); err != nil {
		return config, err
	}
	err = toml.Unmarshal(fileio.DecodeText(data), &config)
	return config, err
}

// codexWorktreeFolders keeps the usual folder beside a moved one, since the older worktrees stay there.
func codexWorktreeFolders(dirs state.Dirs) []string {
	folders := []string{filepath.Join(codexHome(dirs), "worktrees")}
	config, _ := readCodexConfig(dirs) // Codex itself does not start with a broken one
	moved := pathname.ExpandHome(strings.TrimSpace(config.Desktop.WorktreeRoot))
	// The whole home folder is not Codex's, even if its worktrees go there.
	if filepath.IsAbs(moved) && !pathname.Within(dirs.Home, pathname.Real(moved)) {
		folders = append(folders, pathname.Real(moved))
	}
	return folders
}

// codexLoadedThreads returns a session for each HOME/thread-writer-locks/ID.lock that is held. A thread is
// loaded well before its first hook runs, and by a daemon that may be in any folder.
func codexLoadedThreads(held []Held) []Session {
	var threads []Session
	rollouts := map[string][]string{} // by home
	for _, h := range held {
		folder := filepath.Dir(h.Path)
		id := strings.TrimSuffix(filepath.Base(h.Path), ".lock")
		if filepath.Base(folder) != "thread-writer-locks" || id == "" || strings.HasPrefix(id, ".") {
			continue
		}
		home := filepath.Dir(folder)
		if _, listed := rollouts[home]; !listed {
			rollouts[home], _ = fs.Glob(os.DirFS(home), "sessions/*/*/*/rollout-*.jsonl") // the pattern is sound
		}
		thread := Session{ID: id, Open: true}
		for _, rollout := range rollouts[home] {
			if strings.Contains(rollout, id) {
				thread.Dirs = append(thread.Dirs, codexFolderOfThread(filepath.Join(home, rollout)))
			}
		}
		threads = append(threads, thread)
	}
	return threads
}

// codexFolderOfThread reads the first record of a thread's transcript. It returns "" if that does not tell.
func codexFolderOfThread(rollout string) string {
	file, err := os.Open(rollout)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }() // it was only read
	var first struct{ Payload struct{ Cwd string } }
	_ = json.NewDecoder(io.LimitReader(file, state.MaxRecord)).Decode(&first)
	return first.Payload.Cwd
}

func codexOwnerThread(admin string) string {
	data, _ := fileio.ReadFile(filepath.Join(admin, "codex-thread.json"), state.MaxRecord) // most have none
	var mark struct{ OwnerThreadID string }
	_ = json.Unmarshal(fileio.DecodeText(data), &mark)
	return mark.OwnerThreadID
}

func codexEntry(command string, _ event) any {
	const timeoutSeconds = 3
	return nestedEntry(command, timeoutSeconds)
}

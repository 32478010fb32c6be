package setup

import (
	"bytes"
	"context"
	"fmt"
	"html"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"worktree-care/install/timer"
	"worktree-care/internal/proc"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// TimerTrigger is the --trigger that the units give.
const TimerTrigger = "timer"

// scheduler is the system's way of running something every few minutes.
type scheduler struct {
	units         []edit // the files that define the timer
	startCommands [][]string
	stopCommands  [][]string
	// loadedCommand succeeds if the timer is started. It is only for a scheduler that cannot start one twice.
	loadedCommand []string
}

func systemScheduler(dirs state.Dirs) scheduler {
	if runtime.GOOS == "darwin" {
		return launchd(dirs)
	}
	return systemd(dirs)
}

func launchd(dirs state.Dirs) scheduler {
	plist := unitEdit(dirs.Home+"/Library/LaunchAgents", ".plist", html.EscapeString(scriptPath(dirs, "run")))
	domain := "gui/" + strconv.Itoa(os.Getuid())
	return scheduler{
		units:         []edit{plist},
		startCommands: [][]string{{"launchctl", "bootstrap", domain, plist.path}},
		stopCommands:  [][]string{{"launchctl", "bootout", domain, plist.path}},
		loadedCommand: []string{"launchctl", "print", domain + "/" + state.Program},
	}
}

func systemd(dirs state.Dirs) scheduler {
	unitDir := dirs.Config + "/systemd/user"
	escaper := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%", "$", "$$", "\n", `\n`)
	quotedScript := `"` + escaper.Replace(scriptPath(dirs, "run")) + `"`
	timerName := state.Program + ".timer"
	return scheduler{
		units: []edit{
			unitEdit(unitDir, ".service", quotedScript),
			unitEdit(unitDir, ".timer", quotedScript),
		},
		startCommands: [][]string{
			{"systemctl", "--user", "daemon-reload"},
			{"systemctl", "--user", "enable", "--now", timerName},
		},
		stopCommands: [][]string{{"systemctl", "--user", "disable", "--now", timerName}},
	}
}

// unitEdit writes the template with that extension into dir. The "run" script is quoted for that kind of file.
func unitEdit(dir, extension, quotedScript string) edit {
	name := state.Program + extension
	return edit{
		path:   filepath.Join(dir, name),
		what:   "timer",
		syntax: wholeFile,
		mode:   0o644,
		add: func([]byte) ([]byte, error) {
			template, err := fs.ReadFile(timer.Files, name)
			if err != nil {
				return nil, err
			}
			return bytes.ReplaceAll(template, []byte("@RUN@"), []byte(quotedScript)), nil
		},
	}
}

func (in *Installer) installTimer(ctx context.Context, s scheduler) {
	for _, unit := range s.units {
		if err := in.apply(unit); err != nil {
			in.keepGoing(err)
			return
		}
	}
	// Stopping it first would end a running pass, and a start just after a stop often fails.
	if s.loadedCommand != nil && in.runCommands(ctx, [][]string{s.loadedCommand}) == nil {
		if slices.Contains(in.Changes, Change{Path: s.units[0].path, Action: Edit, Detail: s.units[0].what}) {
			in.addNote("The change to the timer takes effect at your next login.")
		}
		return
	}
	if err := in.runCommands(ctx, s.startCommands); err != nil {
		const format = "The timer is written, but could not be started (%v). In a login session, run: %s"
		lastCommand := s.startCommands[len(s.startCommands)-1]
		in.addNote(fmt.Sprintf(format, err, text.ShellJoin(lastCommand...)))
	}
}

func (in *Installer) uninstallTimer(ctx context.Context) {
	s := systemScheduler(in.Dirs)
	if !in.wroteUnit(s.units[0]) {
		return
	}
	_ = in.runCommands(ctx, s.stopCommands) // it may never have been started
	for _, unit := range slices.Backward(s.units) {
		in.keepGoing(in.revert(unit))
	}
}

// wroteUnit asks the ledger or, in case that is lost, whether the file is what we would write.
func (in *Installer) wroteUnit(unit edit) bool {
	if inLedger(in.Dirs, unit.path) {
		return true
	}
	current, _ := readFile(unit.path) // revert decides about one that cannot be read
	_, err := unit.strip(current.content)
	return current.exists && err == nil
}

func (in *Installer) runCommands(ctx context.Context, commands [][]string) error {
	if in.DryRun {
		return nil
	}
	for _, args := range commands {
		job := proc.Job{Name: args[0], Args: args, Timeout: 20 * time.Second}
		if err := job.Run(ctx); err != nil {
			return err
		}
	}
	return nil
}

package setup

import (
	"context"
	"html"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"worktree-care/install/timer"
	"worktree-care/internal/fileio"
	"worktree-care/internal/proc"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// scheduler is the system's way of running something every few minutes.
type scheduler struct {
	units       []edit
	start, stop [][]string
}

func schedulerFor(d state.Dirs) scheduler {
	run := filepath.Join(scriptDir(d), "run")
	unit := func(dir, suffix, quotedRun string) edit {
		return edit{
			path: filepath.Join(dir, marker+suffix), what: "timer", syntax: wholeFile, mode: 0o644,
			add: func([]byte) ([]byte, error) {
				return fill(timer.Files, marker+suffix, "@RUN@", quotedRun), nil
			},
		}
	}
	if runtime.GOOS == "darwin" {
		plist, domain := unit(d.Home+"/Library/LaunchAgents", ".plist", html.EscapeString(run)), "gui/"+strconv.Itoa(os.Getuid())
		return scheduler{
			units: []edit{plist},
			start: [][]string{{"launchctl", "bootstrap", domain, plist.path}},
			stop:  [][]string{{"launchctl", "bootout", domain, plist.path}},
		}
	}
	dir := d.Config + "/systemd/user"
	quoted := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%", "$", "$$", "\n", `\n`).Replace(run) + `"`
	return scheduler{
		units: []edit{unit(dir, ".service", quoted), unit(dir, ".timer", "")},
		start: [][]string{{"systemctl", "--user", "daemon-reload"}, {"systemctl", "--user", "enable", "--now", marker + ".timer"}},
		stop:  [][]string{{"systemctl", "--user", "disable", "--now", marker + ".timer"}},
	}
}

func (in *Installer) installTimer(ctx context.Context) {
	s := schedulerFor(in.Dirs)
	for _, unit := range s.units {
		if err := in.apply(unit); err != nil {
			in.check(err)
			return
		}
	}
	if err := in.tell(ctx, s.start); err != nil {
		in.note("The timer is written, but could not be started (%v). In a login session, run: %s", err, text.ShellJoin(s.start[len(s.start)-1]...))
	}
}

func (in *Installer) uninstallTimer(ctx context.Context) {
	s := schedulerFor(in.Dirs)
	f, _ := readFile(s.units[0].path)
	if _, err := s.units[0].strip(f.content); !fileio.Exists(in.ledgerFile(s.units[0].path)) && (!f.exists || err != nil) {
		return
	}
	_ = in.tell(ctx, s.stop) // it may never have been started
	for _, unit := range slices.Backward(s.units) {
		in.check(in.revert(unit))
	}
}

func (in *Installer) tell(ctx context.Context, commands [][]string) error {
	for _, args := range commands {
		if in.DryRun {
			break
		}
		if err := (proc.Job{Name: args[0], Args: args, Timeout: 20 * time.Second}).Run(ctx); err != nil {
			return err
		}
	}
	return nil
}

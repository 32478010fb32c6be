package agent

import (
	"encoding/json"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"worktree-care/internal/pathname"
	"worktree-care/internal/state"
)

const (
	cmuxHomeVariable = "ACPMUX_HOME"
	cmuxSocketName   = "acpmux.sock"
	// cmuxLockName is the file that the daemon holds in its home, wherever its socket is.
	cmuxLockName = "daemon.lock"
)

// cmux runs its sessions in a daemon called acpmux, whose registry we read.
var cmux = Agent{
	Name:  "cmux",
	Title: "cmux",
	worktreeFolders: func(dirs state.Dirs) []string {
		return []string{filepath.Join(dirs.Home, ".cmux", "worktrees")}
	},
	Registries: []Registry{{
		Homes: []string{
			".acpmux*", ".acpmux/builds/*", ".acpmux/tags/*",
			".cmux/acpmux", ".cmux/chief/*/acpmux", ".cmux/chief/*/*/acpmux",
		},
		HomeVariable: cmuxHomeVariable,
		HomeOf:       cmuxHomeOf,
		Records:      "sessions/*/session.json",
		Parse:        parseCmuxSession,
	}},
}

// parseCmuxSession reads a session, which is open until it is closed or its daemon is gone.
func parseCmuxSession(record Record) (Session, error) {
	var fields struct {
		Cwd                   string
		AdditionalDirectories []string
		Status                string
		UpdatedAt             float64 // in milliseconds since 1970
	}
	if err := json.Unmarshal(record.Text, &fields); err != nil {
		return Session{}, err
	}
	if fields.Cwd == "" {
		return Session{}, errMissingFields
	}
	closed := strings.EqualFold(fields.Status, "closed")
	return Session{
		ID:        record.folderName(),
		Dirs:      append(fields.AdditionalDirectories, fields.Cwd),
		Open:      !closed && cmuxDaemonMayRun(record.Home, record.Held),
		LastEvent: time.UnixMilli(int64(fields.UpdatedAt)),
	}, nil
}

// cmuxHomeOf finds a home that only the daemon's own environment names.
func cmuxHomeOf(held Held) string {
	name := filepath.Base(held.Path)
	isDaemon := strings.HasPrefix(held.Program, "acpmux") || strings.HasPrefix(held.Program, "cmux")
	if name == cmuxSocketName || (name == cmuxLockName && isDaemon) {
		return filepath.Dir(held.Path)
	}
	return ""
}

func cmuxDaemonMayRun(home string, held []Held) bool {
	// A socket whose path would be too long goes to a folder for all homes. Its name there depends on how
	// the daemon spelt its home, so any socket in that folder counts.
	const tooLong = 96
	socket := filepath.Join(home, cmuxSocketName)
	sharedFolder := "acpmux-" + strconv.Itoa(os.Getuid())
	for _, h := range held {
		movedSocket := len(socket) >= tooLong && filepath.Base(filepath.Dir(h.Path)) == sharedFolder
		if movedSocket || h.Path == filepath.Join(home, cmuxLockName) {
			return true
		}
	}
	return mayBeListening(socket) || mayBeListening(cmuxSocketFromEnvironment(home))
}

// cmuxSocketFromEnvironment returns "" unless the environment names a socket, and no other home with it.
func cmuxSocketFromEnvironment(home string) string {
	named := os.Getenv(cmuxHomeVariable)
	if named != "" && !pathname.Same(pathname.Real(named), home) {
		return ""
	}
	return pathname.ExpandHome(os.Getenv("ACPMUX_SOCKET"))
}

// mayBeListening is false only when it is sure that no process listens on the socket.
func mayBeListening(socket string) bool {
	info, err := os.Stat(socket)
	if errors.Is(err, fs.ErrNotExist) {
		return false
	}
	if err == nil && info.Mode().Type() != fs.ModeSocket {
		return false
	}
	conn, err := net.DialTimeout("unix", socket, time.Second)
	if err != nil {
		return !errors.Is(err, syscall.ECONNREFUSED)
	}
	_ = conn.Close() // nothing was written
	return true
}

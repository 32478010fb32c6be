package inuse

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"worktree-care/internal/fileio"
	"worktree-care/internal/proc"

	"go.yaml.in/yaml/v3"
)

// registries has an entry for each record that an agent keeps with no hook installed.
var registries = []registry{
	{agent: "Claude Code", homes: []string{".claude"}, env: "CLAUDE_CONFIG_DIR", records: "sessions/[0-9]*.json", parse: claudeSession},
	{agent: "Claude Code", homes: []string{".claude"}, env: "CLAUDE_CONFIG_DIR", records: "jobs/*/state.json", parse: claudeJob},
	{agent: "Copilot CLI", homes: []string{".copilot"}, env: "COPILOT_HOME", records: "session-state/*/workspace.yaml", parse: copilotSession},
	{
		agent: "cmux", homes: []string{".acpmux*", ".acpmux/builds/*", ".cmux/chief/*/acpmux", ".cmux/chief/*/*/acpmux"},
		env: "ACPMUX_HOME", records: "sessions/*/session.json", parse: acpmuxSession,
	},
}

func claudeSession(r record) (Session, []string, error) {
	var s struct {
		PID       json.Number
		Cwd       string
		SessionID string
	}
	err := json.Unmarshal(r.data, &s)
	pid, _ := strconv.Atoi(s.PID.String())
	if err != nil || pid == 0 || s.Cwd == "" {
		return Session{}, nil, cmp.Or(err, errFormat)
	}
	return Session{ID: cmp.Or(s.SessionID, s.PID.String()), Open: proc.Alive(pid)}, []string{s.Cwd}, nil
}

func claudeJob(r record) (Session, []string, error) {
	var s struct{ State, Cwd, WorktreePath string }
	if err := json.Unmarshal(r.data, &s); err != nil || s.State == "" || s.Cwd+s.WorktreePath == "" {
		return Session{}, nil, cmp.Or(err, errFormat)
	}
	open := strings.EqualFold(s.State, "working") || strings.EqualFold(s.State, "blocked")
	return Session{ID: filepath.Base(filepath.Dir(r.path)), Open: open}, []string{s.Cwd, s.WorktreePath}, nil
}

func copilotSession(r record) (Session, []string, error) {
	var s struct{ Cwd string }
	if err := yaml.Unmarshal(r.data, &s); err != nil || s.Cwd == "" {
		return Session{}, nil, cmp.Or(err, errFormat)
	}
	session := Session{ID: filepath.Base(filepath.Dir(r.path))}
	locks, err := fileio.List(filepath.Dir(r.path), ".lock")
	for _, lock := range locks {
		pid, _ := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(filepath.Base(lock), "inuse."), ".lock"))
		session.Open = session.Open || proc.Alive(pid)
	}
	return session, []string{s.Cwd}, err
}

func acpmuxSession(r record) (Session, []string, error) {
	var s struct {
		Cwd, Status           string
		AdditionalDirectories []string
		UpdatedAt             float64
	}
	if err := json.Unmarshal(r.data, &s); err != nil || s.Cwd == "" {
		return Session{}, nil, cmp.Or(err, errFormat)
	}
	return Session{
		ID:        filepath.Base(filepath.Dir(r.path)),
		Open:      !strings.EqualFold(s.Status, "closed") && listening(filepath.Join(r.home, "acpmux.sock")),
		LastEvent: time.UnixMilli(int64(s.UpdatedAt)),
	}, append(s.AdditionalDirectories, s.Cwd), nil
}

// listening is false only when it is sure that nobody is. It does without package net,
// which would bring in cgo and a slower start.
func listening(socket string) bool {
	if info, err := os.Stat(socket); errors.Is(err, fs.ErrNotExist) || (err == nil && info.Mode().Type() != fs.ModeSocket) {
		return false
	}
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return true
	}
	defer syscall.Close(fd)
	if syscall.SetNonblock(fd, true) != nil {
		return true
	}
	return !errors.Is(syscall.Connect(fd, &syscall.SockaddrUnix{Name: socket}), syscall.ECONNREFUSED)
}

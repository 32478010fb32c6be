package agent

import (
	"encoding/json"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// cmux runs its sessions in a daemon called acpmux, whose registry we read.
var cmux = Agent{
	Name:  "cmux",
	Title: "cmux",
	Registries: []Registry{{
		Homes:        []string{".acpmux*", ".acpmux/builds/*", ".cmux/chief/*/acpmux", ".cmux/chief/*/*/acpmux"},
		HomeVariable: "ACPMUX_HOME",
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
		Open:      !closed && mayBeListening(filepath.Join(record.Home, "acpmux.sock")),
		LastEvent: time.UnixMilli(int64(fields.UpdatedAt)),
	}, nil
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

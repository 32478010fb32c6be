package git

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"worktree-care/internal/fileio"
)

// MaxList is the most that is read of a file in which git lists things, such as a reflog.
const MaxList = 64 << 20

// LogEntry is one move of a ref.
type LogEntry struct {
	Commit  OID
	Time    time.Time
	Message string
}

// HeadLog returns the reflog of the client's HEAD, oldest first.
func (c Client) HeadLog(ctx context.Context) ([]LogEntry, error) {
	return c.WithoutFiles().reflog(ctx, "HEAD")
}

// BranchLog returns the reflog of a branch, oldest first.
func (r *Repo) BranchLog(ctx context.Context, branch string) ([]LogEntry, error) {
	return r.reflog(ctx, BranchPrefix+branch)
}

func (c Client) reflog(ctx context.Context, ref string) ([]LogEntry, error) {
	if c.RefFormat() == Files {
		data, err := fileio.ReadFile(filepath.Join(c.GitDir, "logs", ref), MaxList)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
		return parseReflog(data), err
	}
	// ID REF@{SECONDS} MESSAGE
	lines, err := c.lines(ctx, nil, "log", "--walk-reflogs", "--ignore-missing", "--date=unix",
		"--format=%H %gd %gs", ref, "--")
	var entries []LogEntry
	for _, line := range slices.Backward(lines) {
		if f := strings.SplitN(line, " ", 3); len(f) == 3 {
			seconds, _ := strconv.ParseInt(strings.TrimSuffix(f[1][strings.LastIndex(f[1], "{")+1:], "}"), 10, 64)
			entries = append(entries, LogEntry{Commit: OID(f[0]), Time: time.Unix(seconds, 0), Message: f[2]})
		}
	}
	return entries, err
}

// parseReflog reads lines of the form OLD NEW NAME <EMAIL> SECONDS ZONE [TAB MESSAGE], and skips others as git does.
func parseReflog(data []byte) (entries []LogEntry) {
	for _, line := range split(data, "\n") {
		header, message, _ := strings.Cut(line, "\t")
		f := strings.Fields(header)
		if len(f) < 4 || !OID(f[1]).Valid() {
			continue
		}
		if seconds, err := strconv.ParseInt(f[len(f)-2], 10, 64); err == nil {
			entries = append(entries, LogEntry{Commit: OID(f[1]), Time: time.Unix(seconds, 0), Message: message})
		}
	}
	return entries
}

// StartOf returns what a branch was made from, given the first entry of its reflog: a branch's short name, or as typed.
func StartOf(first LogEntry) string {
	start := strings.TrimPrefix(first.Message, "branch: Created from ")
	return strings.TrimPrefix(strings.TrimPrefix(start, BranchPrefix), RemotePrefix)
}

package inuse

import (
	"context"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"worktree-care/internal/proc"
)

// lsofPaths asks lsof, where there is no /proc.
func lsofPaths(ctx context.Context, timeout time.Duration) ([]Use, error) {
	program := "lsof"
	if _, err := os.Stat("/usr/sbin/lsof"); err == nil && proc.Find(program) == "" {
		program = "/usr/sbin/lsof" // where macOS has it, off the PATH of many background jobs
	}
	out, err := proc.Job{
		Name: "lsof", Args: []string{program, "-n", "-P", "-w", "-F", "pRcn0"},
		Dir: "/", Env: append(os.Environ(), "LC_ALL=C"), Timeout: timeout,
	}.Output(ctx)
	// It exits 1 whenever some process is hidden from it.
	if err != nil && !proc.ExitedWith(err, 1) {
		return nil, err
	}
	uses := parseLsof(string(out))
	if !slices.ContainsFunc(uses, func(u Use) bool { return u.PID == os.Getpid() }) {
		return nil, errors.Join(errors.New("lsof does not even show this process"), err)
	}
	return uses, nil
}

// parseLsof reads fields that each start with a letter and end with NUL: pPID, RPARENT, cCOMMAND, nPATH.
func parseLsof(out string) (uses []Use) {
	var current Use
	for field := range strings.SplitSeq(out, "\x00") {
		switch field = strings.TrimPrefix(field, "\n"); {
		case strings.HasPrefix(field, "p"):
			current.PID, _ = strconv.Atoi(field[1:])
		case strings.HasPrefix(field, "R"):
			current.PPID, _ = strconv.Atoi(field[1:])
		case strings.HasPrefix(field, "c"):
			current.Name = field[1:]
		case strings.HasPrefix(field, "n/"):
			// A name may hold what looks like an escape, so each reading counts.
			for _, path := range slices.Compact([]string{field[1:], unescapeLsof(field[1:], false), unescapeLsof(field[1:], true)}) {
				current.Path = path
				uses = append(uses, current)
			}
		}
	}
	return uses
}

// unescapeLsof undoes \n and \xHH, and with carets also ^X, which lsof prints for unprintable bytes.
func unescapeLsof(s string, carets bool) string {
	var out []byte
	for s != "" {
		b, rest := s[0], s[1:]
		if b == '\\' {
			if c, multibyte, tail, err := strconv.UnquoteChar(s, 0); err == nil && !multibyte {
				b, rest = byte(c), tail
			}
		} else if carets && b == '^' && rest != "" && rest[0] >= '?' && rest[0] <= '_' {
			b, rest = rest[0]^0x40, rest[1:]
		}
		out, s = append(out, b), rest
	}
	return string(out)
}

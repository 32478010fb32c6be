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

// lsofProcesses asks lsof, where there is no /proc.
func lsofProcesses(ctx context.Context, timeout time.Duration) ([]process, error) {
	program := "lsof"
	if _, err := os.Stat("/usr/sbin/lsof"); err == nil && proc.Find(program) == "" {
		program = "/usr/sbin/lsof" // where macOS has it, off the PATH of many background jobs
	}
	out, err := proc.Job{
		Name: "lsof", Args: []string{program, "-n", "-P", "-w", "-F", "pRcfn0"},
		Dir: "/", Env: append(os.Environ(), "LC_ALL=C"), Timeout: timeout,
	}.Output(ctx)
	// It exits 1 whenever some process is hidden from it.
	if err != nil && !proc.ExitedWith(err, 1) {
		return nil, err
	}
	processes := parseLsof(string(out))
	if !slices.ContainsFunc(processes, func(p process) bool { return p.pid == os.Getpid() }) {
		return nil, errors.Join(errors.New("lsof does not even show this process"), err)
	}
	for i := range processes {
		processes[i].args = argumentsOf(processes[i].pid)
	}
	return processes, nil
}

// parseLsof reads fields that each start with a letter and end with NUL:
// pPID, RPARENT and cCOMMAND for a process, then fDESCRIPTOR and nPATH for each of its files.
func parseLsof(out string) []process {
	var processes []process
	var descriptor string
	for field := range strings.SplitSeq(out, "\x00") {
		field = strings.TrimPrefix(field, "\n")
		if strings.HasPrefix(field, "p") {
			processes = append(processes, process{})
		}
		if field == "" || len(processes) == 0 {
			continue
		}
		p := &processes[len(processes)-1]
		value := field[1:]
		switch field[0] {
		case 'p':
			p.pid, _ = strconv.Atoi(value)
		case 'R':
			p.parent, _ = strconv.Atoi(value)
		case 'c':
			p.name = value
		case 'f':
			descriptor = value
		case 'n':
			if !strings.HasPrefix(value, "/") {
				continue
			}
			if descriptor == "cwd" {
				p.cwd = unescapeLsof(value, false)
			}
			// A name may hold what looks like an escape, so each reading counts.
			readings := []string{value, unescapeLsof(value, false), unescapeLsof(value, true)}
			p.held = append(p.held, slices.Compact(readings)...)
		}
	}
	return processes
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

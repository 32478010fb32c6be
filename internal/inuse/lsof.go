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
	job := proc.Job{
		Name: "lsof",
		// With -b it does not stat each mount, of which a dead share never answers.
		Args:    []string{lsofProgram(), "-b", "-n", "-P", "-w", "-F", "pRcfn0"},
		Dir:     "/",
		Env:     append(os.Environ(), "LC_ALL=C"),
		Timeout: timeout,
	}
	out, err := job.Output(ctx)
	// It exits 1 whenever some process is hidden from it.
	if err != nil && !proc.ExitedWith(err, 1) {
		return nil, err
	}
	processes := parseLsof(string(out))
	if _, found := findProcess(processes, os.Getpid()); !found {
		return nil, errors.Join(errors.New("lsof does not even show this process"), err)
	}
	for i := range processes {
		processes[i].args = argumentsOf(processes[i].pid)
	}
	return processes, nil
}

func lsofProgram() string {
	const onMacOS = "/usr/sbin/lsof" // which is off the PATH of many background jobs
	if proc.Find("lsof") != "" {
		return "lsof"
	}
	if _, err := os.Stat(onMacOS); err == nil {
		return onMacOS
	}
	return "lsof"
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
			p.addLsofFile(descriptor, value)
		}
	}
	return processes
}

func (p *process) addLsofFile(descriptor, name string) {
	if !strings.HasPrefix(name, "/") {
		return
	}
	unescaped := unescapeLsof(name, false)
	if descriptor == "cwd" {
		p.cwd = unescaped
	}
	// A name may hold what looks like an escape, so each reading counts.
	readings := []string{name, unescaped, unescapeLsof(name, true)}
	p.held = append(p.held, slices.Compact(readings)...)
}

// unescapeLsof undoes \n and \xHH, and with carets also ^X, which lsof prints for unprintable bytes.
func unescapeLsof(name string, carets bool) string {
	var unescaped []byte
	for name != "" {
		var b byte
		b, name = nextLsofByte(name, carets)
		unescaped = append(unescaped, b)
	}
	return string(unescaped)
}

// nextLsofByte returns the byte that s begins with or begins by spelling, and the rest of s.
func nextLsofByte(s string, carets bool) (b byte, rest string) {
	if s[0] == '\\' {
		char, multibyte, tail, err := strconv.UnquoteChar(s, 0)
		if err == nil && !multibyte {
			return byte(char), tail
		}
	}
	if carets && len(s) > 1 && s[0] == '^' && s[1] >= '?' && s[1] <= '_' {
		const controlBit = 0x40 // ^A is 0x01, and ^? is 0x7f
		return s[1] ^ controlBit, s[2:]
	}
	return s[0], s[1:]
}

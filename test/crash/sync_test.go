package crash_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

func TestReleaseHasNoFaultSwitch(t *testing.T) {
	w := sandbox.Empty(t)
	for binary, want := range map[string]bool{sandbox.Binary(): false, w.Faulty().Sh(`command -v ` + sandbox.Program): true} {
		code, err := os.ReadFile(binary)
		sandbox.Must(t, err)
		for _, name := range []string{"FAULT_KILL_AT", "FAULT_RUN", "FAULT_TRACE"} {
			sandbox.Equal(t, name+" in "+binary, bytes.Contains(code, []byte(name)), want)
		}
	}
}

// disk follows system calls, and knows what a power cut would spare.
type disk struct {
	synced  map[string]bool // files whose bytes are on the disk
	pending map[string]bool // names whose folder has not been synced since they were made
}

var (
	callPattern = regexp.MustCompile(`^\d+ +(\w+)\((.*)\) += `)
	// With -y, strace prints a descriptor as 3</path>, and a name that is relative to it follows.
	pathPattern = regexp.MustCompile(`<([^>]*)>(?:, "([^"]*)")?|"([^"]*)"`)
)

func parseCall(line string) (name, args string, paths []string) {
	call := callPattern.FindStringSubmatch(line)
	if call == nil {
		return "", "", nil
	}
	for _, m := range pathPattern.FindAllStringSubmatch(call[2], -1) {
		if filepath.IsAbs(m[2]) {
			m[1] = ""
		}
		paths = append(paths, filepath.Join(m[1:]...))
	}
	return call[1], call[2], paths
}

func (d disk) apply(name, args string, paths []string) {
	switch {
	case name == "syncfs": // the whole world is on one file system
		clear(d.pending)
		for path := range d.synced {
			d.synced[path] = true
		}
	case strings.HasSuffix(name, "sync"):
		d.synced[paths[0]] = true
		for path := range d.pending {
			if filepath.Dir(path) == paths[0] {
				delete(d.pending, path)
			}
		}
	case name == "write":
		d.synced[paths[0]] = false
	case strings.HasPrefix(name, "rename"), strings.HasPrefix(name, "link"):
		d.synced[paths[1]], d.pending[paths[1]] = d.synced[paths[0]], true
	case strings.HasPrefix(name, "mkdir"), strings.HasPrefix(name, "open") && strings.Contains(args, "O_CREAT"):
		d.pending[paths[0]] = true
	}
}

// atRisk returns what a power cut could take of a file and the folders above it.
func (d disk) atRisk(file string) (risks []string) {
	if !d.synced[file] {
		risks = append(risks, "the bytes of "+file)
	}
	for path := file; path != "/"; path = filepath.Dir(path) {
		if d.pending[path] {
			risks = append(risks, "the name of "+path)
		}
	}
	return risks
}

func TestTheWayBackIsSyncedBeforeTheFirstDelete(t *testing.T) {
	w, wt := withWork(t)
	w.Need("strace")
	if r := w.Run("strace", "-o", os.DevNull, "true"); r.Code != 0 {
		t.Skip("cannot trace: ", r.Stderr)
	}
	const list = `find ~/repo/.git/objects ~/repo/.git/refs ~/` + archivesDir + ` -type f || true`
	before := strings.Fields(w.Sh(list))
	w.Run("strace", "-fyz", "-s0", "-o", w.Path("trace"), "-e", "trace=/^(f(data)?sync|syncfs|write|open|mkdir|rename|link|unlink|rmdir)(at2?)?$",
		sandbox.Program, "remove", "--force", "wt").OK()
	needed := slices.DeleteFunc(strings.Fields(w.Sh(list)), func(path string) bool { return slices.Contains(before, path) })
	trace, err := os.ReadFile(w.Path("trace"))
	sandbox.Must(t, err)

	d, aside := disk{map[string]bool{}, map[string]bool{}}, ""
	// A call that another thread cut into goes on in the next line.
	for line := range strings.Lines(strings.ReplaceAll(string(trace), " <unfinished ...>\n", "")) {
		name, args, paths := parseCall(line)
		if strings.HasPrefix(name, "rename") && paths[0] == wt.path {
			aside = paths[1]
		} else if strings.HasPrefix(name, "rename") && strings.Contains(paths[1], "/journal/") {
			needed = append(needed, paths[1])
		}
		if strings.HasPrefix(name, "unlink") && (strings.HasPrefix(paths[0], wt.path) || (aside != "" && strings.HasPrefix(paths[0], aside))) {
			for _, kind := range []string{"/objects/", "/refs/worktree-care-archive-", "/refs/worktree-care-keep-", "/journal/", "manifest.toml", "/pieces", "/store/", "commits.bundle"} {
				sandbox.Equal(t, "a new file in "+kind, strings.Contains(strings.Join(needed, " "), kind), true)
			}
			for _, file := range needed {
				sandbox.Equal(t, "at risk at the first delete", d.atRisk(file), nil)
			}
			sandbox.Equal(t, "the move aside is at risk", d.pending[aside], false)
			return
		}
		d.apply(name, args, paths)
	}
	t.Fatal("the trace shows no delete")
}

package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"worktree-care/internal/proc"
)

// Prefixes of full ref names.
const (
	BranchPrefix = "refs/heads/"
	RemotePrefix = "refs/remotes/"
)

// Ref is the value of a ref.
type Ref struct {
	Commit OID
	Target string // set for a symbolic ref
}

// Refs maps full names to values.
type Refs map[string]Ref

// Refs lists the refs under the given prefixes.
func (c Client) Refs(ctx context.Context, prefixes ...string) (Refs, error) {
	lines, err := c.lines(ctx, nil, append([]string{"for-each-ref", "--format=%(objectname) %(refname) %(symref)"}, prefixes...)...)
	refs := Refs{}
	for _, line := range lines {
		if f := strings.SplitN(line, " ", 3); len(f) == 3 {
			refs[f[1]] = Ref{Commit: OID(f[0]), Target: f[2]}
		}
	}
	return refs, err
}

// Resolve returns the object that a revision names, or "" if there is none.
func (c Client) Resolve(ctx context.Context, revision string) (OID, error) {
	out, err := c.line(ctx, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", revision)
	if proc.ExitedWith(err, 1) {
		return "", nil
	}
	return OID(out), err
}

// SetRefs points refs at objects, all or none.
func (c Client) SetRefs(ctx context.Context, refs map[string]OID) error {
	var commands []string
	for name, id := range refs {
		commands = append(commands, "update "+name+"\x00"+string(id)+"\x00")
	}
	return c.run(ctx, feed(commands, "\x00"), "update-ref", "--no-deref", "-z", "--stdin")
}

// DeleteRefs deletes refs whatever their values.
func (c Client) DeleteRefs(ctx context.Context, names []string) error {
	var commands []string
	for _, name := range names {
		commands = append(commands, "delete "+name+"\x00")
	}
	return c.run(ctx, feed(commands, "\x00"), "update-ref", "--no-deref", "-z", "--stdin")
}

// MoveBranch moves a branch only if it is still at from. An empty from makes it; an empty to deletes it.
func (c Client) MoveBranch(ctx context.Context, branch string, from, to OID, why string) error {
	if to == "" {
		return c.run(ctx, nil, "update-ref", "--no-deref", "-d", BranchPrefix+branch, string(from))
	}
	return c.run(ctx, nil, "update-ref", "--create-reflog", "-m", why, BranchPrefix+branch, string(to), string(from))
}

// SetHead changes what the client's worktree has checked out, and none of its files.
func (c Client) SetHead(ctx context.Context, head Head, why string) error {
	if head.Branch != "" {
		return c.run(ctx, nil, "symbolic-ref", "HEAD", BranchPrefix+head.Branch)
	}
	return c.run(ctx, nil, "update-ref", "--no-deref", "-m", why, "HEAD", string(head.Commit))
}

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
		data, err := os.ReadFile(filepath.Join(c.GitDir, "logs", ref))
		if errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
		return parseReflog(data), err
	}
	// ID REF@{SECONDS} MESSAGE
	lines, err := c.lines(ctx, nil, "log", "--walk-reflogs", "--ignore-missing", "--date=unix", "--format=%H %gd %gs", ref, "--")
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

// TableList is the file in a git folder that names its reftables.
const TableList = "reftable/tables.list"

// IsRefFile reports whether a path in an admin folder belongs to the way its refs are stored.
func IsRefFile(rel string) bool {
	top, _, _ := strings.Cut(rel, "/")
	return slices.Contains([]string{"logs", "refs", "reftable", "AUTO_MERGE"}, top) ||
		strings.HasSuffix(top, "HEAD") || strings.HasSuffix(top, "_AUTOSTASH")
}

// OwnRefs returns the refs under refs/ that only this worktree has.
func (c Client) OwnRefs(ctx context.Context) (Refs, error) {
	if entries, _ := os.ReadDir(c.GitDir + "/refs"); len(entries) == 0 && c.RefFormat() == Files {
		return nil, nil
	}
	return c.Refs(ctx, ownPrefixes...)
}

var ownPrefixes = []string{"refs/worktree/", "refs/bisect/", "refs/rewritten/"}

// IsOwnRef reports whether a ref is of a kind that each worktree has for itself.
func IsOwnRef(name string) bool {
	return slices.ContainsFunc(ownPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// NamedObjects returns every id in the refs and reflogs of an admin folder. Some may be dead.
// The empty folder scratch is used for reftables, which only git can read.
func (r *Repo) NamedObjects(ctx context.Context, admin, scratch string) ([]OID, error) {
	var names []byte
	if r.RefFormat() == Reftable {
		// As the only ref store of a repository, the worktree's own refs are told from the shared ones.
		c, err := r.scratch(scratch, "refStorage = reftable\n")
		if err = errors.Join(err, os.Symlink(admin+"/reftable", scratch+"/reftable")); err != nil {
			return nil, err
		}
		for _, args := range [][]string{
			{"rev-list", "--no-walk", "--reflog"},
			{"for-each-ref", "--include-root-refs", "--format=%(objectname)"},
		} {
			out, err := c.job(nil, args...).Output(ctx)
			if err != nil {
				return nil, err
			}
			names = append(names, out...)
		}
	}
	err := filepath.WalkDir(admin, func(path string, entry fs.DirEntry, err error) error {
		rel := strings.TrimPrefix(path, admin+"/")
		switch {
		case err != nil || path == admin:
			return err
		// FETCH_HEAD names other people's branches, and git itself keeps nothing alive for it.
		case !IsRefFile(rel) || rel == "reftable" || rel == "FETCH_HEAD":
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.Type().IsRegular():
			data, err := os.ReadFile(path)
			names = append(append(names, data...), '\n')
			return err
		}
		return nil
	})
	var ids []OID
	digits := 2 * r.ObjectFormat().New().Size()
	pattern := regexp.MustCompile(fmt.Sprintf(`(?m)^([0-9a-f]{%d})(?: ([0-9a-f]{%[1]d}))?`, digits))
	for _, match := range pattern.FindAllSubmatch(names, -1) {
		ids = append(ids, OID(match[1]), OID(match[2]))
	}
	slices.Sort(ids)
	return slices.DeleteFunc(slices.Compact(ids), func(id OID) bool { return strings.Trim(string(id), "0") == "" }), err
}

// StartRefStore gives an admin folder that has no ref files the least that git accepts.
func (r *Repo) StartRefStore(admin string, head OID) error {
	if r.RefFormat() == Files {
		return os.WriteFile(admin+"/HEAD", []byte(head+"\n"), 0o666)
	}
	return errors.Join(
		os.Mkdir(admin+"/reftable", 0o777),
		os.Mkdir(admin+"/refs", 0o777),
		os.WriteFile(admin+"/HEAD", []byte("ref: refs/heads/.invalid\n"), 0o666),
	)
}

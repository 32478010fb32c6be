package git

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Mode is the mode of an entry in a tree or an index.
type Mode uint32

// The modes.
const (
	ModeFile       Mode = 0o100644
	ModeExecutable Mode = 0o100755
	ModeSymlink    Mode = 0o120000
	ModeSubmodule  Mode = 0o160000
	ModeTree       Mode = 0o040000
)

// Entry is an entry of an index or a tree.
type Entry struct {
	Path            string
	ID              OID
	Mode            Mode
	Stage           uint8 // not 0 in a conflict
	AssumeUnchanged bool
	SkipWorktree    bool
}

// Index lists the index. A sparse index is not expanded, since that would write objects:
// a folder outside the checkout is one entry with ModeTree.
func (c Client) Index(ctx context.Context) ([]Entry, error) {
	records, err := c.records(ctx, nil, "ls-files", "--stage", "-v", "--sparse", "-z")
	if err != nil {
		return nil, err
	}
	return parseIndex(records)
}

// parseIndex reads records of the form TAG MODE ID STAGE TAB PATH.
func parseIndex(records []string) ([]Entry, error) {
	const idStart = len("H 100644 ")
	entries := make([]Entry, len(records))
	for i, record := range records {
		meta, path, _ := strings.Cut(record, "\t")
		if len(meta) < idStart+42 || path == "" {
			return nil, fmt.Errorf("git ls-files printed %q", record)
		}
		mode, err := strconv.ParseUint(meta[2:idStart-1], 8, 32)
		if err != nil {
			return nil, fmt.Errorf("git ls-files printed %q", record)
		}
		entries[i] = Entry{
			Path:            strings.TrimSuffix(path, "/"),
			ID:              OID(meta[idStart : len(meta)-2]),
			Mode:            Mode(mode),
			Stage:           meta[len(meta)-1] - '0',
			AssumeUnchanged: meta[0] >= 'a', // the tag is in lower case
			SkipWorktree:    meta[0] == 'S' || meta[0] == 's',
		}
	}
	return entries, nil
}

// Filtered returns those of the paths that have a filter, by the attributes on disk or in the index.
func (c Client) Filtered(ctx context.Context, paths []string) (map[string]bool, error) {
	filtered := map[string]bool{}
	if len(paths) == 0 {
		return filtered, nil
	}
	for _, source := range [][]string{nil, {"--cached"}} {
		// PATH NUL "filter" NUL VALUE NUL
		args := slices.Concat([]string{"check-attr", "-z", "--stdin"}, source, []string{"filter"})
		f, err := c.records(ctx, feed(paths, "\x00"), args...)
		if err != nil {
			return nil, err
		}
		for i := 0; i+2 < len(f); i += 3 {
			if f[i+2] != "unspecified" && f[i+2] != "unset" {
				filtered[f[i]] = true
			}
		}
	}
	return filtered, nil
}

// Stamp is how a file looked when git last read or wrote it.
type Stamp struct {
	Changed, Modified time.Time
	Size              uint32
}

// Stamps returns the index's record of each file.
func (c Client) Stamps(ctx context.Context) (map[string]Stamp, error) {
	out, err := c.job(nil, "ls-files", "--debug", "--sparse", "-z").Output(ctx)
	stamps := map[string]Stamp{}
	for rest := string(out); rest != ""; {
		// PATH NUL, then five lines
		path, after, _ := strings.Cut(rest, "\x00")
		lines := strings.SplitN(after, "\n", 6)
		if len(lines) < 6 {
			break
		}
		var ctime, ctimeNanos, mtime, mtimeNanos int64
		var size uint32
		_, scanErr := fmt.Sscanf(lines[0]+lines[1]+lines[4], " ctime: %d:%d mtime: %d:%d size: %d",
			&ctime, &ctimeNanos, &mtime, &mtimeNanos, &size)
		if scanErr == nil {
			stamps[path] = Stamp{Changed: time.Unix(ctime, ctimeNanos), Modified: time.Unix(mtime, mtimeNanos), Size: size}
		}
		rest = lines[5]
	}
	return stamps, err
}

// IndexedObjects lists the blobs and trees that the index keeps alive: entries, conflict stages,
// cached trees and resolve-undo records.
func (c Client) IndexedObjects(ctx context.Context) ([]OID, error) {
	lines, err := c.lines(ctx, nil, "rev-list", "--objects", "--no-object-names", "--missing=allow-any",
		"--single-worktree", "--indexed-objects")
	return asOIDs(lines), err
}

// EditTree stores the tree that base becomes with the given entries put in, or, where their
// Mode is 0, taken out. It works in a new index file at indexFile.
func (c Client) EditTree(ctx context.Context, indexFile string, base OID, edits []Entry) (OID, error) {
	if len(edits) == 0 {
		return base, nil
	}
	c = c.withIndex(indexFile, c.filtersOff())
	if err := c.run(ctx, nil, "read-tree", string(base)); err != nil {
		return "", err
	}
	if err := c.editIndex(ctx, edits); err != nil {
		return "", err
	}
	out, err := c.line(ctx, nil, "write-tree", "--missing-ok")
	return OID(out), err
}

// withIndex works in a plain index file of our own. A split one would put its shared part in the admin folder.
func (c Client) withIndex(file string, more []Setting) Client {
	plainIndex := []Setting{
		{Key: "core.splitIndex", Value: "false"},
		{Key: "core.sparseCheckout", Value: "false"},
		{Key: "index.sparse", Value: "false"},
		{Key: "core.ignoreCase", Value: "false"},
		{Key: "core.protectNTFS", Value: "false"},
	}
	settings := slices.Concat(c.hooksOff(), quietSettings, more, plainIndex)
	return c.with("GIT_INDEX_FILE="+file, parameters(settings))
}

// editIndex applies edits as EditTree describes them. Git skips a path that would leave the worktree.
func (c Client) editIndex(ctx context.Context, edits []Entry) error {
	records := make([]string, len(edits))
	zeroID := OID(strings.Repeat("0", 2*c.ObjectFormat().New().Size()))
	for i, e := range edits {
		if e.Mode == 0 {
			e.ID = zeroID
		}
		records[i] = fmt.Sprintf("%o %s\t%s", e.Mode, e.ID, e.Path)
	}
	return c.run(ctx, feed(records, "\x00"), "update-index", "-z", "--add", "--replace", "--index-info")
}

// StagedEdits returns the edits that turn a commit's tree into the index. Conflicts and
// intent-to-add entries, which a tree cannot hold, are left as the commit has them.
func (c Client) StagedEdits(ctx context.Context, commit OID) ([]Entry, error) {
	// :MODE MODE ID ID LETTER NUL PATH NUL
	f, err := c.records(ctx, nil, "diff-index", "--cached", "--raw", "-z", "--no-abbrev", "--no-renames",
		"--ita-invisible-in-index", "--ignore-submodules=none", string(commit), "--")
	var edits []Entry
	for i := 0; i+1 < len(f); i += 2 {
		if meta := strings.Fields(f[i]); len(meta) == 5 && meta[4] != "U" {
			mode, _ := strconv.ParseUint(meta[1], 8, 32)
			edits = append(edits, Entry{Path: f[i+1], Mode: Mode(mode), ID: OID(meta[3])})
		}
	}
	return edits, err
}

// IndexIs reports whether the index holds exactly the commit's tree.
func (c Client) IndexIs(ctx context.Context, commit OID) (bool, error) {
	return c.yesOrNo(ctx, "diff-index", "--cached", "--quiet", string(commit), "--")
}

// ReadTree makes the index that of a commit, and touches no file.
func (c Client) ReadTree(ctx context.Context, commit OID) error {
	return c.run(ctx, nil, "read-tree", string(commit))
}

// IndexOf returns an index that holds a tree and nothing else. It works in a new file at indexFile.
func (c Client) IndexOf(ctx context.Context, indexFile string, tree OID) ([]byte, error) {
	if err := c.withIndex(indexFile, c.filtersOff()).ReadTree(ctx, tree); err != nil {
		return nil, err
	}
	return os.ReadFile(indexFile)
}

// HasResolveUndo reports whether the index remembers a conflict that was resolved.
func (c Client) HasResolveUndo(ctx context.Context) (bool, error) {
	records, err := c.records(ctx, nil, "ls-files", "--resolve-undo", "--sparse", "-z")
	return len(records) > 0, err
}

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
	"strings"

	"worktree-care/internal/fileio"
)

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
		var err error
		names, err = r.reftableIDs(ctx, admin, scratch)
		if err != nil {
			return nil, err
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
			data, err := fileio.ReadFile(path, MaxList)
			names = append(names, data...)
			names = append(names, '\n')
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
	isZero := func(id OID) bool { return strings.Trim(string(id), "0") == "" }
	return slices.DeleteFunc(slices.Compact(ids), isZero), err
}

// reftableIDs returns the ids in the reftables of an admin folder, one a line. It makes them the only
// ref store of a scratch repository, which is how the worktree's own refs are told from the shared ones.
func (r *Repo) reftableIDs(ctx context.Context, admin, scratch string) ([]byte, error) {
	c, err := r.scratch(scratch, "refStorage = reftable\n")
	if err != nil {
		return nil, err
	}
	if err := os.Symlink(admin+"/reftable", scratch+"/reftable"); err != nil {
		return nil, err
	}
	inLogs, err := c.job(nil, "rev-list", "--no-walk", "--reflog").Output(ctx)
	if err != nil {
		return nil, err
	}
	inRefs, err := c.job(nil, "for-each-ref", "--include-root-refs", "--format=%(objectname)").Output(ctx)
	if err != nil {
		return nil, err
	}
	return append(inLogs, inRefs...), nil
}

// StartRefStore gives an admin folder that has no ref files the least that git accepts.
func (r *Repo) StartRefStore(admin string, head OID) error {
	if r.RefFormat() == Files {
		return os.WriteFile(admin+"/HEAD", []byte(head+"\n"), 0o666)
	}
	tablesErr := os.Mkdir(admin+"/reftable", 0o777)
	refsErr := os.Mkdir(admin+"/refs", 0o777)
	headErr := os.WriteFile(admin+"/HEAD", []byte("ref: refs/heads/.invalid\n"), 0o666)
	return errors.Join(tablesErr, refsErr, headErr)
}

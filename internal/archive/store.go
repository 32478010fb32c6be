package archive

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/pathname"
	"worktree-care/internal/text"
)

// Catalog is the archives in some folders.
type Catalog struct {
	Archives   []*Archive       // newest first
	Unreadable map[string]error // by folder
}

// List reads the manifests under each root.
func List(roots []string) Catalog {
	c := Catalog{Unreadable: map[string]error{}}
	for _, root := range slices.Compact(slices.Sorted(slices.Values(roots))) {
		dirs, err := fileio.List(root, "")
		if err != nil {
			c.Unreadable[root] = err
		}
		for _, dir := range dirs {
			if !IsID(filepath.Base(dir)) {
				continue
			}
			if a, err := Load(dir); err == nil {
				c.Archives = append(c.Archives, a)
			} else if !errors.Is(err, fs.ErrNotExist) { // one with no manifest is being written
				c.Unreadable[dir] = err
			}
		}
	}
	slices.SortFunc(c.Archives, func(a, b *Archive) int { return b.Created.Compare(a.Created) })
	return c
}

// UnreadableByID returns the folder and the fault of an archive whose manifest cannot be read.
func (c Catalog) UnreadableByID(id string) (string, error) {
	for dir, err := range c.Unreadable {
		if filepath.Base(dir) == strings.ToLower(id) {
			return dir, err
		}
	}
	return "", nil
}

// NotFound is the code of the error for a name that matches nothing.
const NotFound = "not-found"

// Find returns the newest archive with that id, path, branch, or folder name with any of its parents.
// If within names a git folder, a branch or folder name finds no archive of another repository that is still there.
func (c Catalog) Find(name, within string) (*Archive, error) {
	bare, path := strings.TrimRight(strings.TrimSpace(name), "/"), pathname.Real(name)
	if _, err := c.UnreadableByID(bare); err != nil {
		return nil, err
	}
	ours := func(a *Archive) bool { return string(a.GitDir) == within }
	hasItsRepository := func(a *Archive) bool { return git.IsGitDir(string(a.GitDir)) }
	var foreign *Archive
	for _, way := range []struct {
		local bool
		fits  func(*Archive) bool
	}{
		{false, func(a *Archive) bool { return a.ID == strings.ToLower(bare) || a.Ref() == bare || a.Dir == path }},
		{false, func(a *Archive) bool { return a.RecordID != "" && a.RecordID == strings.ToLower(bare) }},
		{false, func(a *Archive) bool { return string(a.Path) == path || a.WrittenPath() == path }},
		{true, func(a *Archive) bool {
			return a.Branch != "" && string(a.Branch) == strings.TrimPrefix(bare, git.BranchPrefix)
		}},
		{true, func(a *Archive) bool { return strings.HasSuffix(string(a.Path), "/"+bare) }},
	} {
		matches := slices.DeleteFunc(slices.Clone(c.Archives), func(a *Archive) bool { return !way.fits(a) })
		if slices.ContainsFunc(matches, ours) {
			matches = slices.DeleteFunc(matches, func(a *Archive) bool { return !ours(a) })
		} else if way.local && within != "" {
			if i := slices.IndexFunc(matches, hasItsRepository); i >= 0 && foreign == nil {
				foreign = matches[i]
			}
			matches = slices.DeleteFunc(matches, hasItsRepository)
		}
		if len(matches) > 0 {
			return newestOfOne(name, matches)
		}
	}
	if foreign != nil {
		return nil, fault.Failed(NotFound, "no archive of this repository matches %q", name).
			Next("%s has one; to use that, name it by its id, %s", text.Tilde(string(foreign.Repository)), foreign.ID)
	}
	for _, err := range c.Unreadable { // it may be that one
		return nil, fmt.Errorf("no archive that can be read matches %q, and %w", name, err)
	}
	return nil, fault.Failed(NotFound, "no archive matches %q", name).
		Next("`%s` shows what there is, and `%s` what has expired", text.Command("archives", "--all"), text.Command("log"))
}

// newestOfOne picks the newest, if all the matches are of one worktree or one branch.
func newestOfOne(name string, matches []*Archive) (*Archive, error) {
	newest := matches[0]
	if !slices.ContainsFunc(matches, func(a *Archive) bool {
		return a.Path != newest.Path && (a.GitDir != newest.GitDir || a.Branch != newest.Branch || a.Branch == "")
	}) {
		// An archive of the bare admin folder adds nothing to the whole one that was made just before it.
		for _, a := range matches {
			if a.Head != newest.Head || a.IndexTree != newest.IndexTree || a.Path != newest.Path {
				break
			}
			if !a.FolderMissing {
				return a, nil
			}
		}
		return newest, nil
	}
	var items []string
	for _, a := range matches {
		items = append(items, a.ID+"  "+string(a.Path))
	}
	return nil, fault.Usage("ambiguous", "%q matches archives of more than one worktree", name).Naming(items).Next("name one by its id")
}

// DropRefs deletes the refs of the archive with that id from a repository.
func DropRefs(ctx context.Context, repo *git.Repo, id string) error {
	// Only a git of ours that was killed leaves these.
	for _, prefix := range []string{mainPrefix, keepPrefix} {
		locks, _ := fileio.List(filepath.Join(repo.GitDir, prefix), ".lock")
		for _, lock := range locks {
			if strings.HasPrefix(filepath.Base(lock), id) {
				_ = fileio.Remove(lock)
			}
		}
	}
	refs, err := repo.Refs(ctx, mainPrefix+id, keepPrefix+id, keepPrefix+id+"+*")
	if err != nil || len(refs) == 0 {
		return err
	}
	return repo.DeleteRefs(ctx, slices.Collect(maps.Keys(refs)))
}

// Erase deletes the archive in dir, whole or half written, and its refs if repo is not nil.
// The large parts go first, since deleting a ref needs room; the manifest goes last, so that
// an archive which could not be erased is still seen.
func Erase(ctx context.Context, repo *git.Repo, dir string) error {
	if !IsID(filepath.Base(dir)) {
		return fmt.Errorf("%s is not the folder of an archive", dir)
	}
	err := errors.Join(folder.Discard(ctx, filepath.Join(dir, filesName)), folder.Discard(ctx, filepath.Join(dir, bundleName)))
	if err == nil && repo != nil {
		err = DropRefs(ctx, repo, filepath.Base(dir))
	}
	if err != nil {
		return err
	}
	return folder.Discard(ctx, dir)
}

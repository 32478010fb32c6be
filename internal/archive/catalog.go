package archive

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/git"
	"worktree-care/internal/pathname"
	"worktree-care/internal/text"
)

// Catalog is the archives in some folders.
type Catalog struct {
	Archives   []*Archive       // of whole worktrees, newest first
	Trims      []*Archive       // newest first
	Unreadable map[string]error // by folder
}

// List reads the manifests under each root.
func List(roots []string) Catalog {
	var all []string
	unlistable := map[string]error{}
	for _, root := range slices.Compact(slices.Sorted(slices.Values(roots))) {
		dirs, err := fileio.List(root, "")
		if err != nil {
			unlistable[root] = err
		}
		all = append(all, dirs...)
	}
	c := ListFolders(all)
	maps.Copy(c.Unreadable, unlistable)
	return c
}

// ListFolders reads the manifest of each folder that is named as an archive is.
func ListFolders(dirs []string) Catalog {
	c := Catalog{Unreadable: map[string]error{}}
	for _, dir := range dirs {
		if !IsID(filepath.Base(dir)) {
			continue
		}
		a, err := Load(dir)
		switch {
		case err == nil && a.IsTrim():
			c.Trims = append(c.Trims, a)
		case err == nil:
			c.Archives = append(c.Archives, a)
		case !errors.Is(err, fs.ErrNotExist): // one with no manifest is being written
			c.Unreadable[dir] = err
		}
	}
	newestFirst := func(a, b *Archive) int { return b.Created.Compare(a.Created) }
	slices.SortFunc(c.Archives, newestFirst)
	slices.SortFunc(c.Trims, newestFirst)
	return c
}

// All has the archives of both kinds.
func (c Catalog) All() []*Archive { return slices.Concat(c.Archives, c.Trims) }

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

// nameMatcher is one way in which a name can mean an archive.
type nameMatcher struct {
	matches func(*Archive) bool
	// perRepository is set for a name, such as a branch, that many repositories may each have.
	perRepository bool
}

// matchersFor returns the meanings of a name, from the most exact to the least.
func matchersFor(name string) []nameMatcher {
	bare := trimName(name)
	id := strings.ToLower(bare)
	path := pathname.Real(name)
	branch := strings.TrimPrefix(bare, git.BranchPrefix)
	return []nameMatcher{
		{matches: func(a *Archive) bool { return a.ID == id || a.Ref() == currentRefName(bare) || a.Dir == path }},
		{matches: func(a *Archive) bool { return a.RecordID != "" && a.RecordID == id }},
		{matches: func(a *Archive) bool { return string(a.Path) == path || a.WrittenPath() == path }},
		{matches: func(a *Archive) bool { return a.Branch != "" && string(a.Branch) == branch }, perRepository: true},
		{matches: func(a *Archive) bool { return strings.HasSuffix(string(a.Path), "/"+bare) }, perRepository: true},
	}
}

func trimName(name string) string { return strings.TrimRight(strings.TrimSpace(name), "/") }

// Find returns the newest archive with that id, path, branch, or folder name with any of its parents.
// That of a trim is found only by its id.
// If within names a git folder, a branch or folder name finds no archive of another repository that is still there.
func (c Catalog) Find(name, within string) (*Archive, error) {
	if _, err := c.UnreadableByID(trimName(name)); err != nil {
		return nil, err
	}
	for _, trim := range c.Trims {
		if trim.ID == strings.ToLower(trimName(name)) {
			return trim, nil
		}
	}
	ours := func(a *Archive) bool { return string(a.GitDir) == within }
	hasItsRepository := func(a *Archive) bool { return git.IsGitDir(string(a.GitDir)) }
	var foreign *Archive // the first match in another repository, for the hint
	for _, matcher := range matchersFor(name) {
		matches := slices.DeleteFunc(slices.Clone(c.Archives), func(a *Archive) bool { return !matcher.matches(a) })
		if slices.ContainsFunc(matches, ours) {
			matches = slices.DeleteFunc(matches, func(a *Archive) bool { return !ours(a) })
		} else if matcher.perRepository && within != "" {
			i := slices.IndexFunc(matches, hasItsRepository)
			if i >= 0 && foreign == nil {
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
		Next("`%s` shows what there is, and `%s` what has expired",
			text.Command("archives", "--all"), text.Command("log"))
}

// newestOfOne picks the newest, if all the matches are of one worktree or one branch.
func newestOfOne(name string, matches []*Archive) (*Archive, error) {
	newest := matches[0]
	unrelated := func(a *Archive) bool {
		sameBranch := a.GitDir == newest.GitDir && a.Branch == newest.Branch && a.Branch != ""
		return a.Path != newest.Path && !sameBranch
	}
	if slices.ContainsFunc(matches, unrelated) {
		var items []string
		for _, a := range matches {
			items = append(items, a.ID+"  "+string(a.Path))
		}
		return nil, fault.Usage("ambiguous", "%q matches archives of more than one worktree", name).
			Naming(items).Next("name one by its id")
	}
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

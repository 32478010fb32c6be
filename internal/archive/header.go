package archive

import (
	"path/filepath"
	"slices"
	"time"

	"worktree-care/internal/git"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// Header is what the index keeps of a manifest: whose the archive is.
// A change to its fields needs a new version in the name of the index's file.
type Header struct {
	ID                   string
	CreatedNanos         int64
	GitDir, Path, Branch string
	Head                 string
	IsOnlyCopy           bool // when it was written
	SessionIDs           []string
}

// Created is when the archive was written.
func (o Header) Created() time.Time { return time.Unix(0, o.CreatedNanos).UTC() }

func headerOfArchive(a *Archive) Header {
	return Header{
		ID:           a.ID,
		CreatedNanos: a.Created.UnixNano(),
		GitDir:       string(a.GitDir),
		Path:         string(a.Path),
		Branch:       string(a.Branch),
		Head:         string(a.Head),
		IsOnlyCopy:   a.IsOnlyCopy,
		SessionIDs:   a.sessionIDs(),
	}
}

// asArchive is an Archive with only the header's fields. It has no Dir, so nothing can be read or deleted through it.
func (o Header) asArchive() *Archive {
	return &Archive{Manifest: Manifest{
		ID:         o.ID,
		Created:    o.Created(),
		Repository: text.Raw(git.PathOf(o.GitDir)),
		GitDir:     text.Raw(o.GitDir),
		Path:       text.Raw(o.Path),
		Branch:     text.Raw(o.Branch),
		Head:       git.OID(o.Head),
		IsOnlyCopy: o.IsOnlyCopy,
	}}
}

// ListHeaders lists the wanted archives under each root from a cached index, and so opens no manifest that it
// has seen before. They have only the fields of a header, and serve to choose which to read with ListIDs.
func ListHeaders(dirs state.Dirs, roots []string, wanted func(Header) bool) Catalog {
	var c Catalog
	for _, root := range roots {
		for _, header := range indexOf(dirs, root).Headers {
			if wanted(header) {
				c.Archives = append(c.Archives, header.asArchive())
			}
		}
	}
	slices.SortFunc(c.Archives, func(a, b *Archive) int { return b.Created.Compare(a.Created) })
	return c
}

// ListIDs is List for only the archives with those ids.
func ListIDs(roots, ids []string) Catalog {
	var dirs []string
	for _, root := range roots {
		for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
			dirs = append(dirs, filepath.Join(root, id))
		}
	}
	return ListFolders(dirs)
}

// ListTrims is List for only the archives of trims.
func ListTrims(dirs state.Dirs, roots []string) Catalog {
	var folders []string
	for _, root := range roots {
		for _, id := range indexOf(dirs, root).Trims {
			folders = append(folders, filepath.Join(root, id))
		}
	}
	return ListFolders(folders)
}

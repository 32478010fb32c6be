package archive

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"worktree-care/internal/fault"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/pathname"
	"worktree-care/internal/text"
)

// ChangedFiles lists the files that make an archive worth having: those whose bytes it stores and,
// given its repository, those that its commits and its index change.
func (a *Archive) ChangedFiles(ctx context.Context, repo *git.Repo) (paths []string, err error) {
	err = a.Entries(ctx, func(area Area, e folder.Entry, _ io.Reader) error {
		if area == InWorktree && e.Type() != unix.S_IFDIR && e.Path != ".git" {
			paths = append(paths, e.Path)
		}
		return nil
	})
	if err != nil && ctx.Err() == nil && !fault.Is(err, Damaged) {
		return nil, damaged(a.Dir, a.filesPart(), err)
	}
	if err == nil && repo != nil && a.hasChanges() {
		err = a.withObjects(ctx, repo, func(objects git.Client) error {
			changes, err := objects.ChangedFiles(ctx, a.workStart(), a.IndexTree)
			for _, change := range changes {
				paths = append(paths, change.Path)
			}
			return err
		})
	}
	if fault.Is(err, wrongRepository) { // its history was rewritten, and what it stores is all that can be told
		err = nil
	}
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// hasChanges is false for an archive that has neither commits of its own nor edits to tracked files.
func (a *Archive) hasChanges() bool { return a.Bundle != nil || a.Fork.Valid() }

// workStart is the commit that the archive's own changes are measured from.
func (a *Archive) workStart() git.OID {
	if a.Fork.Valid() {
		return a.Fork
	}
	return a.Head
}

// Mentions reports whether the archive's branch, folder, commit subjects or files hold the words, in any letter case.
func (a *Archive) Mentions(ctx context.Context, repo *git.Repo, words string) (bool, error) {
	has := func(s string) bool { return strings.Contains(strings.ToLower(s), strings.ToLower(words)) }
	subjects := text.Strings(a.Subjects)
	if has(string(a.Branch)) || has(filepath.Base(string(a.Path))) || slices.ContainsFunc(subjects, has) {
		return true, nil
	}
	files, err := a.ChangedFiles(ctx, repo)
	return slices.ContainsFunc(files, has), err
}

// Patch returns the diff of the archive's own commits and of its edits to tracked files.
func (a *Archive) Patch(ctx context.Context, repo *git.Repo) (patch string, err error) {
	if !a.hasChanges() {
		return "", nil
	}
	end := a.Head
	if a.Bundle != nil {
		end = git.OID(a.Refs[0].Value)
	}
	err = a.withObjects(ctx, repo, func(objects git.Client) error {
		patch, err = objects.Patch(ctx, a.workStart(), end)
		return err
	})
	return patch, err
}

// fileUser is given a file or symlink of the worktree, with its bytes.
type fileUser = func(folder.Entry, io.Reader) error

// TakeOut calls use with one file or symlink of the worktree. If repo is nil, that works only for
// a file whose bytes the archive itself stores.
func (a *Archive) TakeOut(ctx context.Context, repo *git.Repo, rel string, use fileUser) error {
	if err := a.checkBeforeReading(); err != nil {
		return err
	}
	if isKept, err := a.takeOutKept(ctx, rel, use); isKept || err != nil {
		return err
	}
	var found *folder.Entry
	var listed bool
	err := a.entriesAround(ctx, rel, func(area Area, e folder.Entry, content io.Reader) error {
		inWorktree := area == InWorktree || area == Listed
		fileOrLink := e.Type() == unix.S_IFREG || e.Type() == unix.S_IFLNK
		if e.Path != rel || !inWorktree || !fileOrLink {
			return nil
		}
		found = &e
		listed = area == Listed
		if listed || e.LinkTo != "" { // its bytes are elsewhere
			return nil
		}
		return use(e, content)
	})
	switch {
	case err != nil:
		return err
	case found == nil:
		return fault.Failed(NotFound, "archive %s holds no file %q", a.ID, rel).
			Next("give its path from the top of the worktree; see: %s", text.Command("archives", "show", a.ID))
	case found.LinkTo != "":
		return a.takeOutLinkTarget(ctx, found.LinkTo, use)
	case listed:
		return a.takeOutListed(ctx, repo, *found, use)
	}
	return nil
}

// entriesAround streams the one tar that can have the entry at rel.
func (a *Archive) entriesAround(ctx context.Context, rel string, visit Visitor) error {
	for _, held := range a.Folders() {
		if pathname.Within(rel, held.Path()) {
			return held.entriesInWorktree(ctx, visit)
		}
	}
	return a.Entries(ctx, visit)
}

// takeOutLinkTarget reads the first of a set of hard links, which has the bytes of them all.
func (a *Archive) takeOutLinkTarget(ctx context.Context, rel string, use fileUser) error {
	return a.entriesAround(ctx, rel, func(area Area, e folder.Entry, content io.Reader) error {
		if area == InWorktree && e.Path == rel && e.LinkTo == "" {
			return use(e, content)
		}
		return nil
	})
}

// takeOutListed reads a file whose bytes are a blob.
func (a *Archive) takeOutListed(ctx context.Context, repo *git.Repo, file folder.Entry, use fileUser) error {
	if repo == nil {
		return errors.New("that file's bytes are in git, and the repository is gone")
	}
	err := a.withObjects(ctx, repo, func(objects git.Client) error {
		tree, err := objects.ListTree(ctx, a.IndexTree)
		if err != nil {
			return err
		}
		blob, _ := tree.File(file.Path)
		return objects.ReadBlobs(ctx, []git.OID{blob.ID}, func(_ int, _ int64, content io.Reader) error {
			return use(file, content)
		})
	})
	if !fault.Is(err, wrongRepository) {
		return err
	}
	// The history was rewritten, but the blob may be left.
	missing, remainsErr := a.readRemains(ctx, repo, []folder.Entry{file}, use)
	if len(missing) > 0 {
		return err
	}
	return remainsErr
}

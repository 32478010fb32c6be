package archive

import (
	"context"
	"fmt"
	"io"
	"strings"

	"golang.org/x/sys/unix"

	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/text"
)

// Restorable returns what can be restored into repo. That is a itself, unless its own repository has lost the
// history that it builds on. Then it is a stand-in, which puts the archive's files on a commit of today's history.
func (a *Archive) Restorable(ctx context.Context, repo *git.Repo) (*Archive, error) {
	if repo.GitDir != string(a.GitDir) || repo.ObjectFormat() != a.ObjectFormat || a.FolderMissing {
		return a, nil
	}
	missing, err := missingObjects(ctx, repo.Client, a.Needs)
	if err != nil || len(missing) == 0 {
		return a, err
	}
	// A rewrite of all refs takes the archive's along, which then leads to the twin of its HEAD.
	twin := a.Ref()
	if a.hasStash() {
		twin += "^1"
	}
	branch := git.BranchPrefix + string(a.Branch)
	commits, err := repo.Lookup(ctx, []string{twin, branch, "HEAD"})
	if err != nil {
		return a, err
	}
	for _, commit := range commits {
		if commit.Type != git.CommitObject {
			continue
		}
		standIn := *a
		standIn.lostHead = a.Head
		standIn.Head = commit.ID
		if commits[1].ID == "" { // a branch is not made again on other commits than it had
			standIn.Branch = ""
		}
		return &standIn, nil
	}
	return a, nil
}

// IsStandIn reports whether Restorable made it, so that only a part of the archive comes back.
func (a *Archive) IsStandIn() bool { return a.lostHead != "" }

// withRemains calls use with a client that reads what is left of the archive's objects, in the
// repository and in the bundle.
func (a *Archive) withRemains(ctx context.Context, repo *git.Repo, use func(git.Client) error) error {
	if err := a.checkBundle(); err != nil {
		return err
	}
	if a.Bundle == nil {
		return use(repo.Client)
	}
	return folder.WithTemp(ctx, func(dir string) error {
		scratch, err := repo.Scratch(dir)
		if err != nil {
			return err
		}
		if err := a.writeStagedBlobs(ctx, scratch); err != nil {
			return err
		}
		if err := scratch.UnbundleWhatFits(ctx, a.file(bundleName)); err != nil {
			return err
		}
		return use(scratch)
	})
}

// readRemains calls use with each of the Listed files whose bytes are left, and returns the paths of the others.
func (a *Archive) readRemains(
	ctx context.Context, repo *git.Repo, files []folder.Entry, use fileUser,
) (missing []string, err error) {
	err = a.withRemains(ctx, repo, func(objects git.Client) error {
		tree, _ := objects.ListTree(ctx, a.IndexTree) // which fails if any folder of it is gone
		names := make([]string, len(files))
		for i, file := range files {
			if blob, listed := tree.File(file.Path); listed {
				names[i] = string(blob.ID)
			} else if !strings.ContainsAny(file.Path, "\r\n") { // git reads the names by lines
				names[i] = string(a.IndexTree) + ":" + file.Path
			}
		}
		blobs, err := objects.Lookup(ctx, names)
		if err != nil {
			return err
		}
		var left []folder.Entry
		var ids []git.OID
		for i, blob := range blobs {
			if blob.Type != git.BlobObject {
				missing = append(missing, files[i].Path)
				continue
			}
			left = append(left, files[i])
			ids = append(ids, blob.ID)
		}
		return objects.ReadBlobs(ctx, ids, func(i int, _ int64, content io.Reader) error {
			return use(left[i], content)
		})
	})
	return missing, err
}

// extractRemains is extract for a stand-in, and says what it could not give. It leaves out the index,
// since one that names lost objects would break `git gc` for the whole repository.
func (a *Archive) extractRemains(ctx context.Context, repo *git.Repo, visit Visitor) (notes []string, err error) {
	var listed []folder.Entry
	err = a.Entries(ctx, func(area Area, e folder.Entry, content io.Reader) error {
		switch {
		case area == StrippedIndex, area == InAdmin && (e.Path == git.IndexName || git.IsSharedIndex(e.Path)):
			return nil
		case area != Listed:
			return visit(area, e, content)
		case e.Type() == unix.S_IFSOCK:
			return visit(InWorktree, e, nil)
		}
		listed = append(listed, e)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if err := a.extractKept(ctx, visit); err != nil {
		return nil, err
	}
	missing, err := a.readRemains(ctx, repo, listed, func(e folder.Entry, content io.Reader) error {
		return visit(InWorktree, e, content)
	})
	notes = append(notes, fmt.Sprintf(
		"the history that the archive builds on is missing (rewritten, or not fetched), "+
			"so its files now stand on %s. Its commits up to %s, its index and its reflog are not back; "+
			"a clone with the old history takes them all: %s",
		a.Head.Short(), a.lostHead.Short(), text.Command("restore", a.ID, "--repo", "CLONE", "--to", "PATH")))
	if len(missing) > 0 {
		notes = append(notes, "these files are missing, because only that history had them: "+text.SomeOf(missing, mostNamed))
	}
	return notes, err
}

// mostNamed is how many files a note names.
const mostNamed = 20

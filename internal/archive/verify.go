package archive

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"worktree-care/internal/folder"
	"worktree-care/internal/git"
)

// checkPart compares a file of the archive with the manifest.
func (a *Archive) checkPart(name string, want Part) error {
	f, err := a.openPart(name, want)
	if err != nil {
		return damaged(a.Dir, name, err)
	}
	defer f.Close()
	h := sha256.New()
	if _, err := io.Copy(h, f); err != nil {
		return damaged(a.Dir, name, err)
	}
	if hex.EncodeToString(h.Sum(nil)) != want.SHA256 {
		return damaged(a.Dir, name, errors.New("its checksum does not match"))
	}
	return nil
}

// openPart refuses, before any reading or waiting, what is not a file of the right size.
func (a *Archive) openPart(name string, want Part) (*os.File, error) {
	switch info, err := os.Stat(a.file(name)); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() != want.Size:
		return nil, fmt.Errorf("it has %d bytes, not %d", info.Size(), want.Size)
	}
	return os.Open(a.file(name))
}

// CheckFiles verifies the stored files, which have no second copy.
func (a *Archive) CheckFiles() error {
	if a.usesStore() {
		return a.checkPieces()
	}
	return a.checkPart(filesName, a.Files)
}

// checkBeforeReading sees to it that Entries gives no wrong byte. A piece is checked as it is read.
func (a *Archive) checkBeforeReading() error {
	if a.usesStore() {
		return nil
	}
	return a.CheckFiles()
}

// filesPart names the file that leads to the stored files, for an error.
func (a *Archive) filesPart() string {
	if a.usesStore() {
		return piecesName
	}
	return filesName
}

func (a *Archive) checkBundle() error {
	if a.Bundle == nil {
		return nil
	}
	return a.checkPart(bundleName, *a.Bundle)
}

// Verify checks every part, and, given the repository, that it still has what a restore takes from it.
func (a *Archive) Verify(ctx context.Context, repo *git.Repo) (problems []error) {
	for _, err := range []error{a.CheckFiles(), a.checkBundle(), a.checkKept(), a.checkLinked()} {
		if err != nil {
			problems = append(problems, err)
		}
	}
	if repo == nil || a.IsTrim() || a.IsStray() || len(problems) > 0 {
		return problems
	}
	err := a.withObjects(ctx, repo, func(objects git.Client) error {
		return a.extract(ctx, objects, func(Area, folder.Entry, io.Reader) error { return nil })
	})
	if err != nil {
		problems = append(problems, err)
	}
	return problems
}

// checkBlobs reads the blobs that stand in for files: the file may be the last sound copy.
func (wr *Writer) checkBlobs(ctx context.Context, repo git.Client, plan storagePlan) error {
	var unchecked []git.OID
	for _, id := range plan.blobs {
		if _, sound := wr.soundBlobs.Load(blobKey{repo.GitDir, id}); !sound {
			unchecked = append(unchecked, id)
		}
	}
	slices.Sort(unchecked)
	unchecked = slices.Compact(unchecked)
	if err := repo.ReadBlobs(ctx, unchecked, func(int, int64, io.Reader) error { return nil }); err != nil {
		return err
	}
	for _, id := range unchecked {
		wr.soundBlobs.Store(blobKey{repo.GitDir, id}, true)
	}
	return nil
}

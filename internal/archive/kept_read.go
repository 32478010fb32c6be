package archive

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"worktree-care/internal/folder"
	"worktree-care/internal/git"
)

// sumOfFile reads a regular file under the cursor to its end, and returns its SHA-256.
func sumOfFile(c *folder.Cursor, rel string) (string, error) {
	f, err := c.Open(rel)
	if err != nil {
		return "", err
	}
	defer f.Close()
	sum, _, err := sumOf(f)
	return sum, err
}

func sumOf(f *os.File) (sum string, size int64, err error) {
	info, err := f.Stat()
	if err != nil {
		return "", 0, err
	}
	if !info.Mode().IsRegular() {
		return "", 0, errors.New("it is not a regular file")
	}
	h := sha256.New()
	size, err = io.Copy(h, f)
	return hex.EncodeToString(h.Sum(nil)), size, err
}

// openKept opens a record's file, once all of it has been checked.
func (a *Archive) openKept(r keptRecord) (*os.File, error) {
	name := keptName + "/" + r.from
	c, err := folder.OpenCursor(a.Dir)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	f, err := c.Open(name)
	if err != nil {
		return nil, damaged(a.Dir, name, err)
	}
	sum, _, err := sumOf(f)
	if err == nil && sum != r.sum {
		err = errors.New("its checksum does not match")
	}
	if err == nil {
		_, err = f.Seek(0, io.SeekStart)
	}
	if err != nil {
		f.Close()
		return nil, damaged(a.Dir, name, err)
	}
	return f, nil
}

// checkKept verifies the list and every kept file.
func (a *Archive) checkKept() error {
	records, err := a.keptRecords()
	if err != nil {
		return err
	}
	return a.checkKeptFiles(records, keptFile, keptObjects, keptStaged, keptLFS)
}

func (a *Archive) checkKeptFiles(records []keptRecord, kinds ...keptKind) error {
	for _, r := range records {
		if !slices.Contains(kinds, r.kind) {
			continue
		}
		f, err := a.openKept(r)
		if err != nil {
			return err
		}
		f.Close()
	}
	return nil
}

// extractKept streams the kept entries with their bytes. Their folders come from Entries, which must be first.
func (a *Archive) extractKept(ctx context.Context, visit Visitor) error {
	records, err := a.keptRecords()
	if err != nil {
		return err
	}
	return a.visitKept(ctx, records, visit)
}

func (a *Archive) visitKept(ctx context.Context, records []keptRecord, visit Visitor) error {
	blobs := map[string][]keptRecord{} // by their objects folder
	for _, r := range records {
		err := ctx.Err()
		if err != nil {
			return err
		}
		switch r.kind {
		case keptFolder:
			err = visit(r.area, r.entry, nil)
		case keptFile, keptObjects:
			err = a.visitKeptFile(r, visit)
		case keptBlob:
			blobs[r.from] = append(blobs[r.from], r)
		case keptReplaced, keptStaged, keptLFS:
		}
		if err != nil {
			return err
		}
	}
	for _, from := range slices.Sorted(maps.Keys(blobs)) {
		ids := make([]git.OID, len(blobs[from]))
		for i, r := range blobs[from] {
			ids[i] = git.OID(r.sum)
		}
		err := a.readKeptBlobs(ctx, from, ids, func(i int, _ int64, content io.Reader) error {
			return visit(blobs[from][i].area, blobs[from][i].entry, content)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *Archive) visitKeptFile(r keptRecord, visit Visitor) error {
	f, err := a.openKept(r)
	if err != nil {
		return err
	}
	defer f.Close()
	return visit(r.area, r.entry, f)
}

// readKeptBlobs streams blobs from a kept objects folder.
func (a *Archive) readKeptBlobs(
	ctx context.Context, from string, ids []git.OID, use func(int, int64, io.Reader) error,
) error {
	return folder.WithTemp(ctx, func(dir string) error {
		objects, err := git.Borrower(dir, filepath.Join(a.file(keptName), from), ids[0].Format())
		if err != nil {
			return err
		}
		return objects.ReadBlobs(ctx, ids, use)
	})
}

// takeOutKept calls use with the worktree's file at rel, and reports whether that is a kept one.
func (a *Archive) takeOutKept(ctx context.Context, rel string, use fileUser) (found bool, err error) {
	records, err := a.keptRecords()
	if err != nil {
		return false, err
	}
	i := slices.IndexFunc(records, func(r keptRecord) bool { return r.area == InWorktree && r.entry.Path == rel })
	if i < 0 {
		return false, nil
	}
	if records[i].kind == keptBlob {
		if err := a.checkKeptFiles(records, keptObjects); err != nil {
			return true, err
		}
	}
	return true, a.visitKept(ctx, records[i:i+1], func(_ Area, e folder.Entry, content io.Reader) error {
		return use(e, content)
	})
}

// keptEntries gives visit, with no content, the entries that were on disk and that Entries leaves out.
func (a *Archive) keptEntries(visit Visitor) error {
	records, err := a.keptRecords()
	if err != nil {
		return err
	}
	for _, r := range records {
		if r.kind != keptFile && r.kind != keptBlob && r.kind != keptReplaced {
			continue
		}
		if err := visit(r.area, r.entry, nil); err != nil {
			return err
		}
	}
	return nil
}

// writeStagedBlobs stores, with the client, the blobs that the bundle leaves out.
func (a *Archive) writeStagedBlobs(ctx context.Context, into git.Client) error {
	records, err := a.keptRecords()
	if err != nil {
		return err
	}
	if err := a.checkKeptFiles(records, keptStaged); err != nil {
		return err
	}
	var ids []git.OID
	for _, r := range records {
		if r.kind == keptStaged {
			id, _ := git.LooseID(r.entry.Path)
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	return a.readKeptBlobs(ctx, stagedName, ids, func(_ int, _ int64, content io.Reader) error {
		return into.WriteBlobFrom(ctx, content)
	})
}

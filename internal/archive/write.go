package archive

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"worktree-care/internal/failpoint"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
	"worktree-care/internal/store"
	"worktree-care/internal/text"
)

// ErrChanged is returned when the worktree is no longer as it was inspected.
var ErrChanged = errors.New("the worktree changed while it was being archived")

// TooLargeError is returned for a worktree with more data than one archive takes.
type TooLargeError struct{ Size int64 }

func (e TooLargeError) Error() string {
	return text.Size(e.Size) + " of data is over the archive limit"
}

// Writer writes archives, and remembers what it checked for one so as not to check it for the next.
type Writer struct {
	soundBlobs    sync.Map // a set of blobKey
	prerequisites sync.Map // the []git.OID from bundlePrerequisites, by git folder and bases
}

type blobKey struct {
	gitDir string
	id     git.OID
}

// Request says what to archive and where.
type Request struct {
	Worktree  *inventory.Worktree // from Inspect
	Dir       string              // the new folder, named by NewID
	Reason    policy.Reason
	RecordID  string
	Record    []byte
	Trims     []StoredDependency // what trims took, and the worktree still lacks
	Moved     []int              // the indexes of the dependency folders that the caller then moves to their LinkedDir
	Unlimited bool               // take more than maxArchiveSize if the disk has room
}

// Write returns an archive that has been read back, compared with the worktree and synced.
// After an error, the caller must Erase what was begun.
func (wr *Writer) Write(ctx context.Context, r Request) (*Archive, error) {
	if r.Worktree.IsStray() {
		return writeStray(ctx, r)
	}
	w := r.Worktree
	a := &Archive{Dir: r.Dir, Manifest: describe(r)}
	c := &committer{Worktree: w, scratch: a.file("scratch")}
	if a.FolderMissing {
		without := *w
		without.Git = w.Git.WithoutFiles()
		c.Worktree = &without
	} else {
		w.Files.Root.WaitForClockTick()
	}
	if err := fileio.MakeDir(a.Dir); err != nil {
		return nil, err
	}
	if err := os.Mkdir(c.scratch, 0o700); err != nil {
		return nil, err
	}
	if err := c.readIndex(ctx); err != nil {
		return nil, err
	}
	plan, err := planStorage(ctx, w, c.indexed)
	if err != nil {
		return nil, err
	}
	x, err := c.findExtras(ctx)
	if err != nil {
		return nil, err
	}
	if err := a.linkImmutable(ctx, c, x, &plan); err != nil {
		return nil, err
	}
	a.IndexTree = c.tree
	a.Stored = plan.stored
	if err := r.checkSize(plan.stored); err != nil {
		return nil, err
	}
	// Reading every blob takes as long as all the rest, so it runs beside it. No return leaves it running.
	var blobs errgroup.Group
	defer func() { _ = blobs.Wait() }()
	blobs.Go(func() error { return wr.checkBlobs(ctx, w.Repo.Client, plan) })
	pieces, err := a.Store().Begin(ctx)
	if err != nil {
		return nil, err
	}
	defer pieces.Close()
	if err := a.storeFiles(ctx, pieces, c, plan, r); err != nil {
		return nil, err
	}
	if err := wr.writeRefs(ctx, a, c, x, plan); err != nil {
		return nil, err
	}
	failpoint.Reached("verify")
	if err := a.compare(ctx, c, plan); err != nil {
		return nil, fmt.Errorf("the archive does not verify: %w", err)
	}
	if err := blobs.Wait(); err != nil {
		return nil, fmt.Errorf("the archive does not verify: %w", err)
	}
	if err := folder.Discard(ctx, c.scratch); err != nil {
		return nil, err
	}
	// The archive rests on objects and linked files that their makers may never have synced.
	if err := fileio.Barrier(a.Dir, w.Repo.GitDir, filepath.Join(w.Repo.GitDir, git.ObjectsName)); err != nil {
		return nil, err
	}
	if err := a.writeManifest(); err != nil {
		return nil, err
	}
	written, err := Load(a.Dir)
	if err != nil {
		return nil, err
	}
	written.newPieces = pieces.Added()
	written.takenOver = r.Trims
	return written, nil
}

func (a *Archive) storeFiles(
	ctx context.Context, pieces *store.Writer, c *committer, plan storagePlan, r Request,
) error {
	p := newPacker(pieces)
	if err := p.packFiles(ctx, c, plan); err != nil {
		return err
	}
	if err := p.packDependencies(ctx, a, c.Worktree, r.Moved); err != nil {
		return err
	}
	for _, held := range r.Trims {
		if err := p.takeOver(ctx, a, held); err != nil {
			return err
		}
	}
	a.PieceBytes = p.bytes.Load()
	return a.addPieces(pieces, p.pieces)
}

func (r Request) checkSize(size int64) error {
	if size <= r.Worktree.Settings.MaxArchiveSize {
		return nil
	}
	if !r.Unlimited {
		return TooLargeError{size}
	}
	disk, err := folder.DiskOf(r.Dir)
	if err == nil && !disk.HasRoom(size) {
		err = fmt.Errorf("%w, and %s has only %s free", TooLargeError{size}, disk.Mount, text.Size(disk.Free))
	}
	return err
}

// writeRefs keeps alive, in the repository and in the bundle, every object that a restore needs.
func (wr *Writer) writeRefs(ctx context.Context, a *Archive, c *committer, x extras, plan storagePlan) error {
	edited, err := c.editedTree(ctx, plan.differing)
	if err != nil {
		return err
	}
	tips, err := c.tipsOf(ctx, x)
	if err != nil {
		return err
	}
	unedited := edited == c.headTree && c.tree == c.headTree
	top := a.Head
	if !unedited {
		top = c.draftStash(edited)
	}
	a.Refs = []Pair{{text.Raw(a.Ref()), text.Raw(top)}}
	for i, id := range slices.Concat(tips, x.tags) {
		a.Refs = append(a.Refs, Pair{text.Raw(a.keepRef(i + 1)), text.Raw(id)})
	}
	if err := c.Git.WriteCommits(ctx, c.scratch, c.commits); err != nil {
		return err
	}
	if err := c.Repo.SetRefs(ctx, refMap(a.Refs)); err != nil {
		return err
	}
	if err := a.describeHistory(ctx, c, x, unedited); err != nil {
		return err
	}
	return wr.writeBundle(ctx, a, c, x.tags)
}

package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"worktree-care/internal/failpoint"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
	"worktree-care/internal/text"
)

// maxSubjects bounds the commit subjects in a manifest.
const maxSubjects = 200

// ErrChanged is returned when the worktree is no longer as it was inspected.
var ErrChanged = errors.New("the worktree changed while it was being archived")

// TooLargeError is returned for a worktree with more data than one archive takes.
type TooLargeError struct{ Size int64 }

func (e TooLargeError) Error() string {
	return text.Size(e.Size) + " of data is over the archive limit"
}

// Writer writes archives, and remembers what it checked for one so as not to check it for the next.
type Writer struct {
	soundBlobs  memo[[2]string, bool] // by git folder and id
	foundations memo[string, []git.OID]
}

type memo[K comparable, V any] struct {
	lock   sync.Mutex
	values map[K]V
}

func (m *memo[K, V]) Load(key K) (V, bool) {
	m.lock.Lock()
	defer m.lock.Unlock()
	value, ok := m.values[key]
	return value, ok
}

func (m *memo[K, V]) Store(key K, value V) {
	m.lock.Lock()
	defer m.lock.Unlock()
	if m.values == nil {
		m.values = map[K]V{}
	}
	m.values[key] = value
}

// Request says what to archive and where.
type Request struct {
	Worktree  *inventory.Worktree // from Inspect
	Dir       string              // the new folder, named by NewID
	Reason    policy.Reason
	RecordID  string
	Record    []byte
	Unlimited bool // take more than maxArchiveSize if the disk has room
}

// Write returns an archive that has been read back, compared with the worktree and synced.
// After an error, the caller must Erase what was begun.
func (wr *Writer) Write(ctx context.Context, r Request) (*Archive, error) {
	w, start := r.Worktree, time.Now()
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
	acc, err := takeAccount(ctx, w, c.indexed)
	if err != nil {
		return nil, err
	}
	a.IndexTree, a.Stored = c.tree, acc.stored
	if err := r.checkSize(acc.stored); err != nil {
		return nil, err
	}
	// Reading every blob takes as long as all the rest.
	var blobs errgroup.Group
	defer func() { _ = blobs.Wait() }()
	blobs.Go(func() error { return wr.checkBlobs(ctx, w.Repo.Client, acc) })
	work, admin := treesOf(w)
	if a.Files, err = a.writePart(filesName, func(out io.Writer) error { return pack(ctx, out, acc, c.indexed, work, admin) }); err != nil {
		return nil, err
	}
	if err := wr.writeRefs(ctx, a, c, acc); err != nil {
		return nil, err
	}
	failpoint.Reached("verify")
	if err := cmp.Or(a.compare(ctx, c, acc), blobs.Wait()); err != nil {
		return nil, fmt.Errorf("the archive does not verify: %w", err)
	}
	if err := folder.Discard(ctx, c.scratch); err != nil {
		return nil, err
	}
	for _, dir := range w.Repo.FoldersWrittenSince(start, slices.Collect(maps.Keys(refMap(a.Refs)))) {
		if err := fileio.Sync(dir); err != nil && !errors.Is(err, os.ErrNotExist) { // gc may have packed it
			return nil, err
		}
	}
	if err := a.writeManifest(); err != nil {
		return nil, err
	}
	return Load(a.Dir)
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

// creationTime is now, or just after the archive that the worktree came from if the clock has been set back since.
func creationTime(r Request) time.Time {
	now := time.Now().UTC()
	if id := inventory.RestoredFrom(r.Worktree.Admin); IsID(id) {
		if source, err := Load(filepath.Join(filepath.Dir(r.Dir), id)); err == nil && !now.After(source.Created) {
			return source.Created.Add(time.Nanosecond)
		}
	}
	return now
}

func describe(r Request) Manifest {
	w := r.Worktree
	m := Manifest{
		ID: filepath.Base(r.Dir), Created: creationTime(r), Reason: r.Reason,
		RecordID: r.RecordID, Record: text.Raw(r.Record),
		Repository: text.Raw(w.Repo.Path), GitDir: text.Raw(w.Repo.GitDir),
		ObjectFormat: w.Repo.ObjectFormat(), RefFormat: w.Repo.RefFormat(),
		Path: text.Raw(w.Path), AdminName: text.Raw(filepath.Base(w.Admin)), FolderMissing: w.Files.Root == nil,
		Branch: text.Raw(w.Head.Branch), Head: w.Head.Commit, Work: w.Facts.Work, Summary: text.Raw(w.Facts.WorkDetail),
		SoleCopy: w.Facts.Work == policy.Local || w.DataFiles > 0,
		Expiry:   w.Settings.ArchiveExpiry, SoleCopyExpiry: w.Settings.SoleCopyExpiry,
		WorktreeConfig: w.Files.Admin.Child("config.worktree") != nil && w.Repo.Config.Bool("extensions.worktreeConfig", false),
	}
	for _, build := range w.BuildFolders {
		m.Dropped = append(m.Dropped, text.Raw(build.Path))
	}
	for _, s := range w.Submodules {
		m.Submodules = append(m.Submodules, Submodule{text.Raw(s.Path), text.Raw(s.GitDir)})
	}
	for _, s := range w.Repo.Config.Section("branch."+w.Head.Branch, string(w.Repo.ConfigFile())) {
		if s.NoValue {
			s.Value = "true"
		}
		m.BranchConfig = append(m.BranchConfig, Pair{text.Raw(s.Key[strings.LastIndexByte(s.Key, '.')+1:]), text.Raw(s.Value)})
	}
	return m
}

// writeRefs keeps alive, in the repository and in the bundle, every object that a restore needs.
func (wr *Writer) writeRefs(ctx context.Context, a *Archive, c *committer, acc account) error {
	edited, err := c.editedTree(ctx, acc.differing)
	if err != nil {
		return err
	}
	x, err := c.findExtras(ctx)
	if err != nil {
		return err
	}
	keep, err := c.keepRefs(ctx, a.ID, x)
	if err != nil {
		return err
	}
	a.Refs = append([]Pair{{text.Raw(a.Ref()), text.Raw(c.stash(edited))}}, keep...)
	if err := c.Git.WriteCommits(ctx, c.scratch, c.commits); err != nil {
		return err
	}
	if err := c.Repo.SetRefs(ctx, refMap(a.Refs)); err != nil {
		return err
	}
	unedited := edited == c.headTree && c.tree == c.headTree
	if err := a.describeHistory(ctx, c, x, unedited); err != nil {
		return err
	}
	return wr.writeBundle(ctx, a, c.Worktree, unedited && len(keep) == 0)
}

func (a *Archive) describeHistory(ctx context.Context, c *committer, x extras, unedited bool) error {
	own, err := c.Git.OwnRefs(ctx)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(own)) {
		a.WorktreeRefs = append(a.WorktreeRefs, Pair{text.Raw(name), text.Raw(own[name].Commit)})
	}
	if a.SoleCopy = a.SoleCopy || !unedited || len(own) > 0; !a.SoleCopy {
		if a.SoleCopy, err = c.orphaned(ctx, x.commits); err != nil {
			return err
		}
	}
	if c.Landed == inventory.Merged {
		return nil
	}
	commits, err := c.Repo.Commits(ctx, git.Range{From: []git.OID{a.Head}, Not: c.Branches.Tips(inventory.AnyBase)})
	if err == nil && len(commits) > 0 && len(commits[0].Parents) > 0 {
		if a.Fork = commits[0].Parents[0]; slices.ContainsFunc(commits, func(c git.Commit) bool { return len(c.Parents) > 1 }) {
			a.Fork, err = c.Repo.ForkPoint(ctx, a.Head, c.Branches.Tips(inventory.AnyBase)...)
		}
	}
	for _, commit := range commits[max(len(commits)-maxSubjects, 0):] {
		a.Subjects = append(a.Subjects, text.Raw(commit.Subject[:min(len(commit.Subject), 1000)]))
	}
	return err
}

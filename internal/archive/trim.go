package archive

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"slices"
	"time"

	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
	"worktree-care/internal/store"
	"worktree-care/internal/text"
	"worktree-care/internal/trimnote"
)

// Kind tells the archive of a trim from that of a whole worktree.
type Kind string

// The kinds. Format 1 has only the first, and does not name it.
const (
	OfWorktree Kind = ""
	OfTrim     Kind = "trim"  // holds only dependency folders, and has no refs
	OfStray    Kind = "stray" // holds every entry of a folder that git no longer knew, and has no refs
)

// IsTrim reports whether the archive holds only dependency folders.
func (a *Archive) IsTrim() bool { return a.Kind == OfTrim }

// TrimWriter stores dependency folders in batches. After each, the archive on disk has all that was stored
// so far, so that those files can be deleted to pay for the next batch.
type TrimWriter struct {
	Archive *Archive
	pieces  *store.Writer
	waiting [][]member // for each folder, what is still to be stored
	links   []linker
}

// Batch has, for each folder, the paths of the files that were just stored.
type Batch []map[string]bool

// BeginTrim starts the archive of some of a worktree's dependency folders, in the new folder dir.
func BeginTrim(
	ctx context.Context, w *inventory.Worktree, folders []inventory.DependencyFolder, dir string, reason policy.Reason,
) (*TrimWriter, error) {
	a := &Archive{Dir: dir, Manifest: Manifest{
		ID:             filepath.Base(dir),
		Kind:           OfTrim,
		Created:        time.Now().UTC(),
		Reason:         reason,
		Repository:     text.Raw(w.Repo.Path),
		GitDir:         text.Raw(w.Repo.GitDir),
		Path:           text.Raw(w.Path),
		AdminName:      text.Raw(filepath.Base(w.Admin)),
		Branch:         text.Raw(w.Head.Branch),
		Head:           w.Head.Commit,
		Expiry:         w.Settings.ArchiveExpiry,
		SoleCopyExpiry: w.Settings.SoleCopyExpiry,
		Partial:        true,
	}}
	a.describeDisks(w)
	builds := buildFoldersByPath(w)
	var waiting [][]member
	var paths []string
	for _, d := range folders {
		d.Node.WaitForClockTick()
		a.addDependency(describeDependency(builds[d.Path], d))
		waiting = append(waiting, membersOf(d.Node))
		paths = append(paths, d.Path)
	}
	a.Summary = text.Raw("trimmed " + text.SomeOf(paths, 3))
	if err := fileio.MakeDir(dir); err != nil {
		return nil, err
	}
	return newTrimWriter(ctx, a, waiting)
}

// ResumeTrim goes on with a trim that was cut short. Rests has what is left of each folder, or nil.
// The batch is what is left and was stored. It returns ErrChanged if an entry is not as it was stored.
func (a *Archive) ResumeTrim(ctx context.Context, rests []*folder.Node) (*TrimWriter, Batch, error) {
	if len(rests) != len(a.Dependencies) || (a.Partial && slices.Contains(rests, nil)) {
		return nil, nil, ErrChanged
	}
	waiting := make([][]member, len(rests))
	batch := make(Batch, len(rests))
	for i, held := range a.Folders() {
		if rests[i] == nil {
			continue
		}
		stored, err := held.findStored(ctx, rests[i])
		if err != nil {
			return nil, nil, err
		}
		batch[i] = map[string]bool{}
		for _, m := range membersOf(rests[i]) {
			switch {
			case stored[m.node] && m.node.IsFile():
				batch[i][m.rel] = true
			case !stored[m.node] && !a.leftToInstaller(held, m.node):
				waiting[i] = append(waiting[i], m)
			}
		}
		if len(waiting[i]) > 0 && !a.Partial {
			return nil, nil, ErrChanged
		}
	}
	writer, err := newTrimWriter(ctx, a, waiting)
	return writer, batch, err
}

func (h StoredDependency) findStored(ctx context.Context, rest *folder.Node) (map[*folder.Node]bool, error) {
	stored := map[*folder.Node]bool{}
	err := h.Entries(ctx, func(e folder.Entry, _ io.Reader) error {
		n := rest
		if e.Path != "" {
			n = rest.Find(e.Path)
		}
		if n != nil && !looksLike(n, e, e.LinkTo == "") {
			return ErrChanged
		}
		stored[n] = true
		return nil
	})
	return stored, err
}

func newTrimWriter(ctx context.Context, a *Archive, waiting [][]member) (*TrimWriter, error) {
	pieces, err := a.Store().Begin(ctx)
	if err != nil {
		return nil, err
	}
	t := &TrimWriter{Archive: a, pieces: pieces, waiting: waiting}
	for range waiting {
		t.links = append(t.links, linker{})
	}
	return t, nil
}

// Close ends the work, done or not.
func (t *TrimWriter) Close() {
	t.pieces.Close()
	t.Archive.newPieces = t.pieces.Added()
}

// StoreBatch stores about that many bytes more. Dirs says where each folder is now.
// The archive is no longer Partial once all is stored.
func (t *TrimWriter) StoreBatch(ctx context.Context, dirs []string, budget int64) (Batch, error) {
	p := newPacker(t.pieces)
	stored := make(Batch, len(dirs))
	for i, members := range t.takeBatch(budget) {
		if len(members) == 0 {
			continue
		}
		if err := p.addDependencyMembers(ctx, i, dirs[i], members, t.links[i]); err != nil {
			return nil, err
		}
		stored[i] = map[string]bool{}
		for _, m := range members {
			if m.node.IsFile() {
				stored[i][m.rel] = true
			}
		}
	}
	next := *t.Archive
	if err := next.addPieces(t.pieces, p.pieces); err != nil {
		return nil, err
	}
	next.PieceBytes += p.bytes.Load()
	next.Partial = slices.ContainsFunc(t.waiting, func(members []member) bool { return len(members) > 0 })
	if err := next.writeManifest(); err != nil {
		return nil, err
	}
	*t.Archive = next
	return stored, nil
}

// takeBatch takes members in their order. A file that is larger than the whole budget waits until the
// others have made room. If only such files are left, the smallest is tried, since it may compress well.
func (t *TrimWriter) takeBatch(budget int64) [][]member {
	batch := make([][]member, len(t.waiting))
	left := budget
	for i, members := range t.waiting {
		var later []member
		for _, m := range members {
			if left <= 0 || m.contentSize() > budget {
				later = append(later, m)
				continue
			}
			batch[i] = append(batch[i], m)
			left -= tarBlock + m.contentSize()
		}
		t.waiting[i] = later
	}
	if left < budget {
		return batch
	}
	bySize := func(a, b member) int { return cmp.Compare(a.contentSize(), b.contentSize()) }
	for i, members := range t.waiting {
		if len(members) > 0 {
			slices.SortStableFunc(members, bySize)
			batch[i] = members[:1]
			t.waiting[i] = members[1:]
			break
		}
	}
	return batch
}

// TrimmedWorktree returns the worktree whose note names the trim, wherever git has it now.
func (a *Archive) TrimmedWorktree() (git.Worktree, bool) {
	return a.trimmedWorktreeIn(string(a.GitDir))
}

func (a *Archive) trimmedWorktreeIn(gitDir string) (git.Worktree, bool) {
	admin := git.AdminDirPath(gitDir, string(a.AdminName))
	path, _ := git.WorktreeOf(admin)
	w := git.Worktree{Path: path, Admin: admin}
	note, err := trimnote.Read(admin)
	return w, err != nil || note.Names(a.ID) // a note that cannot be read may name it
}

// AsTrimmed describes the folders of a trim for the worktree's note.
func (a *Archive) AsTrimmed() []trimnote.Folder {
	var folders []trimnote.Folder
	mount := folder.MountOf(a.Dir)
	for _, d := range a.Dependencies {
		folders = append(folders, d.asStoredIn(a, mount))
	}
	return folders
}

package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/inventory"
	"worktree-care/internal/inventory/donor"
	"worktree-care/internal/store"
	"worktree-care/internal/text"
	"worktree-care/internal/trimnote"
)

// Dependency is a folder that an archive holds whole: in a tar of its own or, if it is linked, as it is.
type Dependency struct {
	Path    text.Raw `toml:"path"`
	Bytes   int64    `toml:"bytes"`            // that it took on disk
	Entries int64    `toml:"entries,omitzero"` // 0 before format 3
	Command string   `toml:"command"`          // usually makes it again
	// CommandDir is where that runs, relative to the worktree.
	CommandDir text.Raw `toml:"command_dir,omitempty"`
	// OnlyCopy names a sign that it holds work of its own.
	OnlyCopy text.Raw `toml:"only_copy"`
	// Installer is set only in format 2, if the files that this tool has in its own store were left out.
	Installer string `toml:"installer,omitempty"`
	// Trimmed is set if the worktree lacked the folder when it was archived, and a trim had it.
	Trimmed bool `toml:"trimmed"`
	donor.InstalledFor

	// Shed is set once the archive has given the folder up.
	Shed bool `toml:"shed,omitempty"`
	// Linked is set if it was moved into the archive, and Returned once it may have been moved out again.
	Linked   bool `toml:"linked,omitempty"`
	Returned bool `toml:"returned,omitempty"`
	// OwnBytes and Sample tell what a linked folder takes.
	OwnBytes int64         `toml:"own_bytes,omitzero"`
	Sample   []SampledFile `toml:"sample,omitempty"`

	movedOut bool // Load has found it so
}

func (d Dependency) isGone() bool { return d.Shed || d.movedOut }

// noteGoneFolders counts, in memory, the folders that the archive no longer has among those that it dropped.
func (a *Archive) noteGoneFolders() {
	for i := range a.Dependencies {
		d := &a.Dependencies[i]
		d.movedOut = d.Returned && !fileio.Exists(LinkedDir(a.Dir, i))
		if d.isGone() && d.Installer == "" {
			a.addMissing(d.asMissing())
		}
	}
}

// IsWhole reports whether the folder can come back without its installer.
func (d Dependency) IsWhole() bool { return d.Installer == "" && !d.isGone() }

func buildFoldersByPath(w *inventory.Worktree) map[string]inventory.BuildFolder {
	builds := map[string]inventory.BuildFolder{}
	for _, build := range w.BuildFolders {
		builds[build.Path] = build
	}
	return builds
}

func describeDependency(build inventory.BuildFolder, d inventory.DependencyFolder) Dependency {
	return Dependency{
		Path:         text.Raw(d.Path),
		Bytes:        build.Bytes,
		Entries:      folder.SizeOf(d.Node).Entries,
		Command:      build.Command,
		CommandDir:   build.CommandDir,
		OnlyCopy:     text.Raw(d.OnlyCopy),
		InstalledFor: d.InstalledFor,
	}
}

// Size is what the folder takes once it is unpacked or copied.
func (d Dependency) Size() folder.Size { return folder.Size{Bytes: d.Bytes, Entries: d.Entries} }

// membersOf lists what is stored of a dependency folder. A socket there is of a process that has ended.
func membersOf(root *folder.Node) []member {
	var members []member
	root.Visit("", func(rel string, n *folder.Node) bool {
		if n.Type() != unix.S_IFSOCK {
			members = append(members, member{rel: rel, node: n})
		}
		return true
	})
	return members
}

// addDependencyMembers stores members of the folder at dir. Links has the hard links of those stored before.
func (p *packer) addDependencyMembers(ctx context.Context, i int, dir string, members []member, links linker) error {
	for at, m := range members {
		members[at] = links.member(m.rel, m.node)
	}
	return p.addMembers(ctx, dependencyStream(i), source{area: InDependency, dir: dir}, members)
}

// packDependencies stores the dependency folders of a worktree that is archived whole.
// It only describes those whose indexes are in moved.
func (p *packer) packDependencies(ctx context.Context, a *Archive, w *inventory.Worktree, moved []int) error {
	builds := buildFoldersByPath(w)
	for i, d := range w.Files.Dependencies {
		dir := filepath.Join(w.Path, d.Path)
		described := describeDependency(builds[d.Path], d)
		if slices.Contains(moved, i) {
			described.Linked = true
			described.measureLinked(folder.FileSystemOf(dir), d.Node)
		} else if err := p.addDependencyMembers(ctx, i, dir, membersOf(d.Node), linker{}); err != nil {
			return err
		}
		a.addDependency(described)
	}
	return nil
}

func (a *Archive) addDependency(d Dependency) {
	a.Dependencies = append(a.Dependencies, d)
	if d.OnlyCopy != "" {
		a.IsOnlyCopy = true
	}
	if !d.IsWhole() {
		a.addMissing(d.asMissing())
	}
}

func (d Dependency) asMissing() trimnote.Folder {
	return trimnote.Folder{
		Path:         d.Path,
		Bytes:        d.Bytes,
		Command:      d.Command,
		CommandDir:   d.CommandDir,
		Dependencies: true,
		ByInstaller:  d.Installer != "",
	}
}

// asStoredIn describes the folder for the note of a worktree that lacks it. Mount is that of the archive.
func (d Dependency) asStoredIn(a *Archive, mount string) trimnote.Folder {
	stored := d.asMissing()
	stored.Archive = a.ID
	stored.Root = text.Raw(filepath.Dir(a.Dir))
	stored.Mount = text.Raw(mount)
	return stored
}

// addMissing notes a folder that a restore does not bring back.
func (m *Manifest) addMissing(missing trimnote.Folder) {
	m.Dropped = append(m.Dropped, missing.Path)
	m.Missing = append(m.Missing, missing)
}

// TakenOver returns the folders of trims that an archive which was just written has too.
func (a *Archive) TakenOver() []StoredDependency { return a.takenOver }

// StoredDependency is one dependency folder of one archive.
type StoredDependency struct {
	Archive *Archive
	index   int
}

// Folder finds the dependency folder at a path of the worktree.
func (a *Archive) Folder(rel string) (StoredDependency, bool) {
	i := slices.IndexFunc(a.Dependencies, func(d Dependency) bool { return string(d.Path) == rel })
	return StoredDependency{Archive: a, index: i}, i >= 0
}

// FoldersByPath is for finding many.
func (a *Archive) FoldersByPath() map[string]StoredDependency {
	folders := map[string]StoredDependency{}
	for _, held := range a.Folders() {
		folders[held.Path()] = held
	}
	return folders
}

// Folders lists the archive's dependency folders.
func (a *Archive) Folders() []StoredDependency {
	folders := make([]StoredDependency, len(a.Dependencies))
	for i := range folders {
		folders[i] = StoredDependency{Archive: a, index: i}
	}
	return folders
}

// About describes the folder.
func (h StoredDependency) About() Dependency { return h.Archive.Dependencies[h.index] }

// Path is the folder's place in its worktree.
func (h StoredDependency) Path() string { return string(h.About().Path) }

// IsEmpty reports whether a trim that is not finished has stored nothing of the folder yet.
func (h StoredDependency) IsEmpty() bool {
	list, err := h.Archive.pieceList()
	return err == nil && len(list[dependencyStream(h.index)]) == 0
}

// Entries streams the folder, with paths that start at it.
func (h StoredDependency) Entries(ctx context.Context, visit func(folder.Entry, io.Reader) error) error {
	switch d := h.About(); {
	case d.isGone():
		return nil
	case d.Linked:
		return h.linkedEntries(ctx, visit)
	}
	return h.Archive.readStream(ctx, dependencyStream(h.index), func(area Area, e folder.Entry, content io.Reader) error {
		if area != InDependency {
			return damaged(h.Archive.Dir, piecesName, fmt.Errorf("it holds the unexpected entry %q", e.Path))
		}
		return visit(e, content)
	})
}

// entriesInWorktree is Entries with paths that start at the worktree.
func (h StoredDependency) entriesInWorktree(ctx context.Context, visit Visitor) error {
	return h.Entries(ctx, func(e folder.Entry, content io.Reader) error {
		if e.Path == "" {
			e.Path = h.Path()
		} else {
			e.Path = h.Path() + "/" + e.Path
		}
		if e.LinkTo != "" {
			e.LinkTo = h.Path() + "/" + e.LinkTo
		}
		return visit(InWorktree, e, content)
	})
}

// Build makes the folder at dir, where nothing is yet. After an error, the caller deletes what was made.
func (h StoredDependency) Build(ctx context.Context, dir string) error {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	b, err := folder.NewParallelBuilder(dir)
	if err != nil {
		return err
	}
	err = h.Entries(ctx, b.Add)
	closeErr := b.Close()
	return errors.Join(err, closeErr)
}

// buildUnder makes the folder in a worktree that is being staged, with any folders above it that were dropped.
// It reports whether its place was free.
func (h StoredDependency) buildUnder(ctx context.Context, worktree string) (bool, error) {
	dir := filepath.Join(worktree, h.Path())
	if folder.MakeParents(worktree, h.Path()) != nil || fileio.Exists(dir) {
		return false, nil
	}
	return true, h.Build(ctx, dir)
}

// takeOver makes a folder that a trim stored a part of the archive a. No byte is copied within one store.
func (p *packer) takeOver(ctx context.Context, a *Archive, h StoredDependency) error {
	taken := h.About()
	taken.Trimmed = true
	var err error
	if taken.Linked {
		err = p.storeLinked(ctx, len(a.Dependencies), h)
	} else {
		err = p.reusePieces(len(a.Dependencies), h)
	}
	taken.Linked, taken.Returned, taken.OwnBytes, taken.Sample = false, false, 0, nil
	a.addDependency(taken)
	return err
}

// storeLinked leaves the folder where it is, since the other archive has it too.
func (p *packer) storeLinked(ctx context.Context, index int, h StoredDependency) error {
	members, err := h.linkedMembers(ctx)
	if err != nil {
		return err
	}
	return p.addDependencyMembers(ctx, index, h.LinkedDir(), members, linker{})
}

func (p *packer) reusePieces(index int, h StoredDependency) error {
	list, err := h.Archive.pieceList()
	if err != nil {
		return err
	}
	from := dependencyStream(h.index)
	to := dependencyStream(index)
	p.pieces[to] = list[from]
	p.pieces[to.times()] = list[from.times()]
	for _, id := range slices.Concat(list[from], list[from.times()]) {
		if err := p.reusePiece(h.Archive.Store(), id); err != nil {
			return h.Archive.blamePiece(err)
		}
	}
	return nil
}

// reusePiece counts a piece of our own store, and copies one of another.
func (p *packer) reusePiece(from store.Store, id store.ID) error {
	if from == p.store.Store {
		p.bytes.Add(from.SizeOf(id)) // one that is missing may be mended later
		return nil
	}
	plain, err := from.Get(id)
	if err != nil {
		return err
	}
	_, err = p.put(plain)
	return err
}

// refillDependencies makes, under dir, the folders that the worktree had when it was archived.
func (a *Archive) refillDependencies(ctx context.Context, dir string) error {
	for _, held := range a.Folders() {
		if held.About().Trimmed || held.About().Linked { // the removal moves a linked one back
			continue
		}
		if _, err := held.buildUnder(ctx, dir); err != nil {
			return err
		}
	}
	return nil
}

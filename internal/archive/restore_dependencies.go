package archive

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"worktree-care/internal/fault"
	"worktree-care/internal/folder"
	"worktree-care/internal/inventory"
	"worktree-care/internal/inventory/donor"
	"worktree-care/internal/pathname"
	"worktree-care/internal/text"
	"worktree-care/internal/trimnote"
)

// DependencyMode says what a restore does with the dependency folders.
type DependencyMode int

// The modes.
const (
	DependenciesNow   DependencyMode = iota
	DependenciesLater                // as if a trim had them: the worktree's note names them
	NoDependencies                   // as if they had been dropped
)

// stagedDependencies sorts the folders of a restore.
type stagedDependencies struct {
	built   []Dependency
	later   []Dependency // linked ones, and those that lack the room or the place, among them
	omitted []Dependency
}

// stageDependencies makes the folders that are unpacked, in a worktree that is being staged. A linked one never goes
// there, since a rollback deletes all that is staged.
func (a *Archive) stageDependencies(ctx context.Context, site Site) (staged stagedDependencies, err error) {
	for _, held := range a.Folders() {
		d := held.About()
		built := false
		if d.IsWhole() && !d.Linked && site.Dependencies == DependenciesNow && site.Room.Take(site.Path, d.Size()) == nil {
			built, err = held.buildUnder(ctx, site.StagedPath)
		}
		switch {
		case fault.Is(err, Damaged):
			return staged, fault.Failed(Damaged, "%s cannot come back: %v", held.Path(), err).
				Next("%s; for all the rest: %s", fault.From(err).Hint, text.Command("restore", a.ID, "--no-dependencies"))
		case err != nil:
			return staged, err
		case built:
			staged.built = append(staged.built, d)
		case !d.IsWhole():
		case site.Dependencies == NoDependencies:
			staged.omitted = append(staged.omitted, d)
		default:
			staged.later = append(staged.later, d)
		}
	}
	return staged, nil
}

// noteMissing writes the note of a staged worktree.
func (a *Archive) noteMissing(ctx context.Context, site Site, staged stagedDependencies) (err error) {
	missing := slices.Clone(a.Missing)
	if len(missing) == 0 && len(a.Dropped) > 0 {
		missing, err = inventory.DescribeGone(ctx, site.StagedPath, a.Dropped)
		if err != nil {
			return err
		}
	}
	for _, d := range staged.omitted {
		missing = append(missing, d.asMissing())
	}
	mount := folder.MountOf(a.Dir)
	for _, d := range staged.later {
		missing = append(missing, d.asStoredIn(a, mount))
	}
	if len(staged.later) > 0 {
		_ = a.MarkNeeded(true) // the next pass tries again, and an archive that cannot be written cannot expire
	}
	for i := range missing {
		missing[i].ByRemoval = true
		missing[i].PostRestoreDone = false
	}
	return trimnote.Update(site.StagedAdmin, nil, missing...)
}

// NotesOn says why folders that are back in the worktree at that path may not work there.
func NotesOn(ctx context.Context, worktree string, folders []Dependency) []string {
	var notes []string
	locks := donor.LockFiles{Path: worktree}
	for _, d := range folders {
		if locks.Changed(d.InstalledFor) {
			what := fmt.Sprintf("%s has changed since %s was installed", d.LockFile, d.Path)
			notes = append(notes, what+d.remedy(worktree, "brings it up to date"))
		}
		if links := danglingLinks(ctx, worktree, string(d.Path)); len(links) > 0 {
			notes = append(notes, "these links lead nowhere now: "+text.SomeOf(links, 3)+d.remedy(worktree, "makes them again"))
		}
	}
	return notes
}

// remedy ends a note with what the folder's installer does, if one is known.
func (d Dependency) remedy(worktree, does string) string {
	if d.Command == "" {
		return ""
	}
	return "; `" + text.CommandIn(filepath.Join(worktree, string(d.CommandDir)), d.Command) + "` " + does
}

// danglingLinks finds the symlinks in a folder that lead out of the worktree, as to an installer's store, and
// to nothing.
func danglingLinks(ctx context.Context, worktree, top string) (links []string) {
	root, err := folder.Walk(ctx, filepath.Join(worktree, top))
	if err != nil {
		return nil
	}
	root.Name = filepath.Base(top)
	root.EachIn(folder.Parent(top), func(dir string, n *folder.Node) {
		if !n.IsSymlink() {
			return
		}
		link := filepath.Join(worktree, dir, n.Name)
		target, _ := os.Readlink(link) // one that has just gone is not named
		if !filepath.IsAbs(target) {
			target = filepath.Join(worktree, dir, target)
		}
		if pathname.Within(target, worktree) {
			return
		}
		if _, err := os.Stat(link); errors.Is(err, fs.ErrNotExist) {
			links = append(links, folder.Join(dir, n.Name))
		}
	})
	return links
}

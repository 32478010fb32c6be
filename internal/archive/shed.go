package archive

import (
	"context"

	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
)

// Sheddable returns the dependency folders that the archive still has, and that show no hand edit.
func (a *Archive) Sheddable() []string {
	var paths []string
	for _, d := range a.Dependencies {
		if d.canBeShed() {
			paths = append(paths, string(d.Path))
		}
	}
	return paths
}

func (d Dependency) canBeShed() bool { return !d.isGone() && d.OnlyCopy == "" }

// Shed gives up those folders in the manifest. FinishShedding must come next. Both need the archive's lock.
func (a *Archive) Shed() error {
	return amendManifest(a.Dir, func(stored *Archive) (err error) {
		for i, d := range stored.Dependencies {
			stored.Dependencies[i].Shed = d.Shed || d.OnlyCopy == ""
		}
		stored.PieceBytes, err = stored.measurePieces()
		return err
	})
}

// FinishShedding deletes the linked folders that the manifest in dir gives up, and lets the next sweep take the
// pieces of the others.
func FinishShedding(ctx context.Context, dir string) error {
	fileio.SweepDrafts(dir)
	a, err := Load(dir)
	if err != nil {
		return nil // with no manifest to go by, nothing more goes
	}
	makeSweepDue(dir)
	for i, d := range a.Dependencies {
		if d.Shed && d.Linked {
			if err := folder.Discard(ctx, LinkedDir(dir, i)); err != nil {
				return err
			}
		}
	}
	return nil
}

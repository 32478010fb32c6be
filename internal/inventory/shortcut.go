package inventory

import (
	"context"
	"slices"
	"time"

	"worktree-care/internal/folder"
	"worktree-care/internal/lists"
	"worktree-care/internal/proc"
)

// shortcutLife bounds how long a report can miss a write that a folder.Seal does not show.
const shortcutLife = 24 * time.Hour

// shortcut spares a report the walk of a worktree's build output, which is most of its entries.
type shortcut struct {
	Made time.Time
	Key  uint64 // the key of the Contents, for a walk that stays out of their WholeFolders
	Seal folder.TreeStamp

	LastActivity   time.Time // in the WholeFolders
	ActivitySource string
}

// wholeFoldersOf returns the folders in which all is build output.
func wholeFoldersOf(files *Files) []string {
	var whole []string
	for rel, n := range files.Droppable {
		if n.IsDir() {
			whole = append(whole, rel)
		}
	}
	for _, d := range files.Dependencies {
		whole = append(whole, d.Path)
	}
	slices.Sort(whole)
	return whole
}

// makeShortcut takes a full walk. It returns nil if there is nothing to spare.
func (c *cache) makeShortcut(w *Worktree, walked trees, whole []string) *shortcut {
	inside := newActivity()
	for _, rel := range whole {
		inside.seeTree(w, rel, walked.root.Find(rel))
	}
	if len(whole) == 0 || inside.futureSource != "" { // such a time needs to be seen anew
		return nil
	}
	isWhole := lists.Set(whole)
	around := walked
	around.root = walked.root.Filter("", func(rel string, _ *folder.Node) bool { return !isWhole[folder.Parent(rel)] })
	key, _ := c.contentsKey(w, around)
	return &shortcut{
		Made:           c.start,
		Key:            key,
		Seal:           walked.root.StampOf(whole),
		LastActivity:   inside.last,
		ActivitySource: inside.source,
	}
}

// takeShortcut reads a worktree without its build output, if all else is as it was and the seal is unbroken.
// It then fills in the Contents and that output's activity.
func (c *cache) takeShortcut(ctx context.Context, w *Worktree) (around trees, taken bool) {
	known := c.known(w)
	if known.Shortcut == nil || c.start.Sub(known.Shortcut.Made).Abs() > shortcutLife {
		return trees{}, false
	}
	around, err := w.walk(ctx, known.Contents.WholeFolders)
	if err != nil || around.root == nil {
		return trees{}, false
	}
	if key, _ := c.contentsKey(w, around); key != known.Shortcut.Key {
		return trees{}, false
	}
	unbroken, err := proc.Bounded(ctx, w.Settings.ProbeTimeout, func(context.Context) (bool, error) {
		return known.Shortcut.Seal.Matches(w.Path), nil
	})
	if err != nil || !unbroken {
		return trees{}, false
	}
	w.Contents = known.Contents
	w.activity.see(known.Shortcut.LastActivity, known.Shortcut.ActivitySource)
	return around, true
}

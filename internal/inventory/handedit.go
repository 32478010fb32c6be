package inventory

import (
	"slices"
	"sync"
	"time"

	"worktree-care/internal/folder"
	"worktree-care/internal/inventory/donor"
	"worktree-care/internal/inventory/known"
)

// editFinder looks in a dependency folder for a file that was written after it was installed. A later install renews
// the folder's stamp, so each file is also judged against its own package.
type editFinder struct {
	prover
	d *DependencyFolder
	// stamps are the times of the installs that have left one, the oldest first.
	stamps []time.Time
	// listed has the files that a package's own list names, with the time of that list.
	listed func() map[string]time.Time
}

// installedPackage is the folder of one package.
type installedPackage struct {
	rel  string
	node *folder.Node
	end  time.Time // of its install
}

// findHandEdit returns the path of the first such file, or "".
func (p prover) findHandEdit(d *DependencyFolder) string {
	f := editFinder{prover: p, d: d, listed: sync.OnceValue(func() map[string]time.Time { return p.listedFiles(d) })}
	for _, stamp := range d.rule.Stamps.Files(d.Node) {
		f.stamps = append(f.stamps, stamp.ModTime())
	}
	slices.SortFunc(f.stamps, time.Time.Compare)
	var whole *installedPackage
	if d.rule.OnePackage {
		whole = f.packageAt(d.Path, d.Node, d.Node)
	}
	return f.search(d.Path, d.Node, whole)
}

// search goes through a folder. In is the package that it is part of, or nil.
func (f editFinder) search(rel string, dir *folder.Node, in *installedPackage) string {
	if hasRepositoryEntries(dir) { // git knows better
		return ""
	}
	for i := range dir.Children {
		n := &dir.Children[i]
		path := rel + "/" + n.Name
		found := ""
		switch {
		case n.IsFile() && f.isEdited(path, n, in) && !f.isByProduct(path, n):
			found = path
		case !n.IsDir() || f.isByProduct(path, n):
		case f.isPackage(path, n):
			found = f.search(path, n, f.packageAt(path, dir, n))
		default:
			found = f.search(path, n, in)
		}
		if found != "" {
			return found
		}
	}
	return ""
}

func (f editFinder) isByProduct(rel string, n *folder.Node) bool {
	return known.IsToolCache(n.Name) || known.IsDesktopLitter(n.Name) || f.d.rule.Caches.MatchEntry(rel[len(f.d.Path):], n)
}

func (f editFinder) isPackage(rel string, dir *folder.Node) bool {
	inner := rel[len(f.d.Path):]
	return f.d.rule.Packages.MatchEntry(inner, dir) && !f.d.rule.NotPackages.MatchEntry(inner, dir)
}

// packageAt finds when a package was installed. Folders always have that time. Files from an installer's store
// have the time at which the store first got them, perhaps for an older version.
func (f editFinder) packageAt(rel string, parent, dir *folder.Node) *installedPackage {
	var times []time.Time
	if f.d.Installer != "" { // an edit by rename moves the time of the package's own folder
		times = append(times, parent.ModTime())
	}
	dir.Visit("", func(_ string, n *folder.Node) bool {
		if n.IsDir() || (n.IsFile() && n.Links == 1 && f.d.Installer == "") {
			times = append(times, n.ModTime())
		}
		return n == dir || n.Name != known.NodeModules
	})
	slices.SortFunc(times, time.Time.Compare)
	return &installedPackage{rel: rel, node: dir, end: endOfRun(times, donor.InstallSlack)}
}

func (f editFinder) isEdited(rel string, n *folder.Node, in *installedPackage) bool {
	written := n.ModTime().Add(-donor.InstallSlack)
	if len(f.stamps) > 0 && written.After(f.stamps[len(f.stamps)-1]) {
		return true
	}
	if len(f.d.rule.Lists) > 0 && len(f.stamps) > 0 && written.After(f.stamps[0]) {
		if listedAt, isListed := f.listed()[rel]; isListed {
			return written.After(listedAt)
		}
	}
	switch {
	case in == nil:
		return f.isBetweenInstalls(written)
	case !written.After(in.end):
		return false
	case !f.isChangedByItsInstall(in):
		return true
	case len(f.stamps) > 0:
		return f.isBetweenInstalls(written)
	}
	return written.After(in.end.Add(buildSpan))
}

// isBetweenInstalls reports whether a time is after the first install that has left a stamp, and in none of the others.
func (f editFinder) isBetweenInstalls(written time.Time) bool {
	next, _ := slices.BinarySearchFunc(f.stamps, written, time.Time.Compare)
	return next > 0 && next < len(f.stamps) && f.stamps[next].Sub(written) > buildSpan
}

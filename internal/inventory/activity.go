package inventory

import (
	"cmp"
	"time"

	"worktree-care/internal/config"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory/known"
	"worktree-care/internal/pathname"
	"worktree-care/internal/state"
)

// activity finds the newest sign of life among many.
type activity struct {
	horizon time.Time // a time after this is in the future
	last    time.Time
	source  string // what last is the time of

	futureSource string
	futureSum    int64 // changes whenever the set of future times does
}

func newActivity() *activity {
	return &activity{horizon: time.Now().Add(config.ClockSkew)}
}

// matters reports whether see could keep that time, so that callers need not describe the others.
func (a *activity) matters(when time.Time) bool { return when.After(a.last) }

func (a *activity) see(when time.Time, source string) {
	switch {
	case when.After(a.horizon):
		a.futureSource = source
		a.futureSum += when.Unix() + int64(when.Nanosecond())
	case when.After(a.last):
		a.last = when
		a.source = source
	}
}

func (a *activity) seeFile(file *folder.Node, source string) {
	if file != nil {
		a.see(file.ModTime(), source)
	}
}

// seeTree takes the mtime of every entry. That of a folder shows a delete, a rename, or a new file
// with an old time. No ctime counts, since a backup or a chmod moves it.
func (a *activity) seeTree(w *Worktree, rel string, dir *folder.Node) {
	if a.matters(dir.ModTime()) {
		a.see(dir.ModTime(), "a change in the folder "+cmp.Or(rel, "."))
	}
	for i := range dir.Children {
		entry := &dir.Children[i]
		switch {
		case entry.Mount, entry.Name == ".git" && entry.IsFile(), known.IsDesktopLitter(entry.Name):
		case entry.IsDir():
			path := folder.Join(rel, entry.Name)
			if !w.holdsSibling(path, entry) {
				a.seeTree(w, path, entry)
			}
		case a.matters(entry.ModTime()):
			a.see(entry.ModTime(), folder.Join(rel, entry.Name))
		}
	}
}

// holdsSibling reports whether a folder in the worktree is another worktree of its repository,
// which is judged by itself.
func (w *Worktree) holdsSibling(rel string, dir *folder.Node) bool {
	if link := dir.Child(".git"); link == nil || !link.IsFile() {
		return false
	}
	gitDir, err := git.DirOf(w.Path + "/" + rel)
	if err != nil {
		return false
	}
	return pathname.Within(gitDir, w.Repo.GitDir+"/"+git.WorktreesName) && !pathname.Within(gitDir, w.Admin)
}

// resolveFutureTimes counts a time in the future from when it was first seen. Otherwise one bad
// date would keep a worktree for decades. It reports whether such a time is now the last activity.
func (a *activity) resolveFutureTimes(dirs state.Dirs, admin string) bool {
	if a.futureSource == "" {
		return false
	}
	firstSeen := dirs.FirstSeen(admin, a.futureSum)
	if firstSeen.Before(a.last) {
		return false
	}
	a.last = firstSeen
	a.source = "a time in the future was first seen, on " + a.futureSource
	return true
}

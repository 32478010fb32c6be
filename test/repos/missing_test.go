package repos_test

import (
	"testing"

	"worktree-care/test/sandbox"
)

func TestFolderDeletedByHandComesBackFromItsIndex(t *testing.T) {
	w := sandbox.New(t)
	w.Sh(`commit in/a; commit out/b; git config core.splitIndex true; git config gc.worktreePruneExpire now`)
	dir := w.Add("topic", `git sparse-checkout set in; echo staged >>in/a; git add in/a`)
	view := w.GitView(dir)
	w.Sh(`rm -rf ~/topic`)
	sandbox.Equal(t, "action", w.Clean()[0].Action, "remove")
	w.Care("restore", dir).OK().Says("the files are those of its index")
	sandbox.Equal(t, "files", w.In(dir).Sh(`ls; cat in/a`), "file\nin\npackage.json\nin/a\nstaged")
	sandbox.Equal(t, "git's view", w.GitView(dir), view)
}

func TestWholeArchiveIsPreferredToALaterOneOfItsAdminFolder(t *testing.T) {
	w := sandbox.New(t)
	dir := w.Add("topic", `echo new >untracked`)
	w.Care("archive", dir).OK()
	w.Sh(`rm -rf ~/topic; git config gc.worktreePruneExpire now`)
	sandbox.Equal(t, "action", w.Clean()[0].Action, "remove")
	w.Care("restore", dir).OK()
	sandbox.Equal(t, "the untracked file", w.In(dir).Sh(`cat untracked`), "new")
}

package input_test

import (
	"archive/tar"
	"crypto/sha1"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

func TestCraftedArchiveWritesNothingOutside(t *testing.T) {
	w := sandbox.New(t)
	outside := w.Path("outside")
	w.Sh(`mkdir ~/outside; echo precious >~/outside/victim; printf '[core]\n\tworktree = precious\n' >~/outside/config`)
	w.Care("remove", "--force", w.Add("topic", `mkdir dir; commit dir/aaaaaaaaaaaaaa; echo new >untracked`)).OK()
	w.Sh(`git branch -f topic main`) // so that a restore detaches, and git writes HEAD and its reflog
	a := w.Archives()[0]
	genuine := takeApart(w, a.Dir)

	symlink := func(name, target string) member { return special(tar.TypeSymlink, name, target) }
	link := func(name, target string) member { return special(tar.TypeLink, name, target) }
	index := strings.Replace(genuine.content("admin/index"), "dir/aaaaaaaaaaaaaa", "../outside/written", 1)
	sum := sha1.Sum([]byte(index[:len(index)-sha1.Size]))
	index = index[:len(index)-sha1.Size] + string(sum[:])
	ofAdminAlone := genuine.setting("folder_missing", "true")
	ofAdminAlone.members = nil
	for _, m := range genuine.members {
		if strings.HasPrefix(m.Name, "admin/") {
			ofAdminAlone.members = append(ofAdminAlone.members, m)
		}
	}
	table := func(f forgery, text string) forgery {
		f.manifest = strings.Replace(f.manifest, "[pieces]", text+"\n[pieces]", 1)
		return f
	}
	withoutSubmodules := genuine
	withoutSubmodules.manifest = strings.ReplaceAll(genuine.manifest, "submodule = []\n", "")

	const restored, refused = 0, 1
	for _, c := range []struct {
		name string
		forgery
		exit int
	}{
		{"no change", genuine, restored},
		{"dot-dot", genuine.with(file("worktree/../outside/new", "x")), refused},
		{"dot-dot from a folder", genuine.with(file("worktree/dir/../../outside/new", "x")), refused},
		{"dot-dot from the admin folder", genuine.with(file("admin/../../../../outside/new", "x")), refused},
		{"absolute name", genuine.with(file(outside+"/new", "x")), refused},
		{"absolute name in an area", genuine.with(file("worktree/"+outside+"/new", "x")), refused},
		{"file through a symlink", genuine.with(symlink("worktree/l", outside), file("worktree/l/new", "x")), refused},
		{"file over a symlink", genuine.with(symlink("worktree/l", outside+"/victim"), file("worktree/l", "x")), refused},
		{"folder over a symlink", genuine.with(symlink("worktree/l", outside), special(tar.TypeDir, "worktree/l", "")), refused},
		{"FIFO over a symlink", genuine.with(symlink("worktree/l", outside+"/victim"), special(tar.TypeFifo, "worktree/l", "")), refused},
		{"tracked file through a symlink", genuine.with(symlink("worktree/dir", outside), file("listed", genuine.content("listed"))), refused},
		{"root as a symlink", genuine.with(symlink("worktree/", outside), file("worktree/new", "x")), refused},
		{"hard link by dot-dot", genuine.with(link("worktree/h", "worktree/../outside/victim")), refused},
		{"hard link through a symlink", genuine.with(symlink("worktree/l", outside), link("worktree/h", "worktree/l/victim")), refused},
		{"device", genuine.with(special(tar.TypeChar, "worktree/null", "")), refused},
		{"listed socket", genuine.with(file("listed", "140777 0 0 0 0.0 ../outside/new\x00")), refused},
		{"listed socket as .git", genuine.with(file("listed", "140777 0 0 0 0.0 .git\x00")), refused},
		{"reflog as a symlink", genuine.with(symlink("admin/logs/HEAD", outside+"/victim")), refused},
		{"reflogs as a symlink", genuine.with(symlink("admin/logs", outside)), refused},
		{"reflog as a hard link to a symlink", genuine.with(symlink("admin/l", outside+"/victim"), link("admin/logs/HEAD", "admin/l")), refused},
		{"reftable outside", genuine.with(special(tar.TypeDir, "admin/reftable", ""), file("admin/reftable/tables.list", "../../../../../outside/victim\n")), refused},
		{"links as symlinks", genuine.with(symlink("worktree/.git", outside+"/victim"), symlink("admin/gitdir", outside+"/victim"), symlink("admin/locked", outside+"/victim")), restored},
		{"another repository as the common folder", genuine.with(file("admin/commondir", outside+"\n")), restored},
		{"dependency folder", genuine.holding("deep/node_modules", file("dependency/a", "x")), restored},
		{"dependency folder by dot-dot", genuine.holding("../outside/new", file("dependency/a", "x")), refused},
		{"dependency by dot-dot", genuine.holding("d", file("dependency/../../outside/new", "x")), refused},
		{"dependency through a symlink", genuine.holding("d", symlink("dependency/l", outside), file("dependency/l/new", "x")), refused},
		{"dependency folder through a symlink", genuine.with(symlink("worktree/l", outside)).holding("l/new", file("dependency/a", "x")), restored},
		{"dependency folder over a symlink", genuine.with(symlink("worktree/l", outside)).holding("l", file("dependency/new", "x")), restored},
		{"note of trims as a symlink", genuine.with(symlink("admin/worktree-care-trimmed.toml", outside+"/victim")), restored},
		{"admin name", genuine.setting("admin_name", `"../../../outside/new"`), refused},
		{"record id", genuine.setting("record_id", `"../../../../outside/new"`), restored},
		{"record's mark as a symlink", genuine.setting("record_id", `"wt_0123abcd"`).with(symlink("admin/worktree-care-id", outside+"/victim")), refused},
		{"submodule by dot-dot", table(withoutSubmodules, "[[submodule]]\npath = \"dir\"\ngit_dir = \"../../../../outside\""), refused},
		{"submodule through a symlink", table(withoutSubmodules, "[[submodule]]\npath = \"dir\"\ngit_dir = \"m\"").with(symlink("admin/m", outside)), restored},
		{"a second command in a ref's name", table(genuine, fmt.Sprintf("[[ref]]\nname = \"refs/worktree-care-keep-%s+1\\u0000%s\\u0000\\u0000update HEAD\"\nvalue = %[2]q", a.ID, a.Head)), refused},
		{"index with a path outside", ofAdminAlone.with(file("admin/index", index)), restored},
		{"config with a filter and a hook", ofAdminAlone.setting("worktree_config", "true").with(
			file("admin/attributes", "* filter=x\n"),
			file("admin/config.worktree", fmt.Sprintf("[core]\nattributesFile = %s\n[filter \"x\"]\nsmudge = touch %s/filtered; cat\n"+
				"[hook \"x\"]\nevent = reference-transaction\ncommand = touch %[2]s/hooked; :\n", strconv.Quote(w.Repo+"/.git/worktrees/topic/attributes"), outside)),
		), restored},
	} {
		c.write()
		// The archive's own repository and the program's state are all that a restore may touch besides.
		skip := []string{"repo/.git", ".local", ".cache", "copy"}
		before, refs := w.Snapshot(w.Home, skip...), w.Sh(`git show-ref --head`)
		r := w.Run(sandbox.Binary(), "restore", a.ID, "--to", w.Path("copy"))
		after := w.Snapshot(w.Home, skip...)
		before[""] = after[""]
		sandbox.Equal(t, c.name+": the rest of the home folder", after, before)
		sandbox.Equal(t, c.name+": exit code, with "+r.Stderr, r.Code, c.exit)
		sandbox.Equal(t, c.name+": a worktree was made", w.Exists("copy"), c.exit == restored)
		sandbox.Equal(t, c.name+": refs", w.Sh(`rm -rf ~/copy .git/worktrees; git show-ref --head`), refs)
	}
}

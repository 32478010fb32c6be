package e2e

import (
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

func TestBranchConfigComesBackWhateverElseIsSet(t *testing.T) {
	w := sandbox.New(t)
	w.Add("Fix", "")
	w.Sh(`git config branch.fix.description other; git config branch.Fix.description mine
		git config branch.Fix.pushRemote mine; git config --global branch.Fix.pushRemote other
		printf '[branch "Fix"]\n\trebase\n' >>.git/config
		care remove Fix; git branch -qD Fix; care restore Fix`)
	got := w.Sh("git config branch.Fix.description; git config branch.Fix.pushRemote; git config --bool branch.Fix.rebase")
	sandbox.Equal(t, "the branch's config", got, "mine\nmine\ntrue")
}

func TestRestorePutsBackNoLock(t *testing.T) {
	w := sandbox.New(t).NoWaits()
	w.Add("wt", "commit yarn.lock")
	// Only the lock of a worktree whose folder is gone reaches an archive.
	const plant = `cd ~/repo/.git/worktrees/wt; touch HEAD.lock logs/HEAD.lock`
	w.Sh(plant + "; cd ~/repo; rm -rf ~/wt; git config gc.worktreePruneExpire now; care clean; care restore wt")
	sandbox.Equal(t, "locks", w.Sh("find .git -name '*.lock'"), "")
	w.In("wt").Sh("test -f yarn.lock; commit more")
}

// movedHome moves the home folder, and returns the world as it is then.
func movedHome(w *sandbox.World) *sandbox.World {
	w.T.Helper()
	moved := *w
	moved.Home = w.Home + "-new"
	moved.Repo = strings.Replace(w.Repo, w.Home, moved.Home, 1)
	moved.Dir = moved.Home
	moved.Env = nil
	for _, variable := range w.Env {
		moved.Env = append(moved.Env, strings.ReplaceAll(variable, w.Home, moved.Home))
	}
	w.Run("mv", w.Home, moved.Home).OK()
	return &moved
}

func TestArchivesFollowAHomeThatMoved(t *testing.T) {
	for name, script := range map[string]string{
		"restore":         "cd repo; care restore wt",
		"from outside":    "care restore ~/wt",
		"open":            "cd repo; care open wt",
		"a session":       "care session start --id s --cwd ~/wt",
		"without state":   `rm -r "$XDG_STATE_HOME"; care restore wt`,
		"renamed as well": "mv repo other; cd other; care restore wt",
	} {
		t.Run(name, func(t *testing.T) {
			old := sandbox.New(t)
			old.Sh(withSubmodule)
			old.Add("wt", someWork+"; git submodule -q update --init")
			before := pictureOf(old, "wt")
			old.Care("remove", "--force", "wt").OK()
			w := movedHome(old)
			sandbox.Equal(t, "the archive's path", w.In("repo").Archives()[0].Path, w.Path("wt"))
			w.Sh(script)
			sandbox.Equal(t, "the worktree", pictureOf(w, "wt"), before)
			sandbox.Equal(t, "the old home is there", w.Exists(old.Home), false)
			w.In("wt").Sh("git for-each-ref 'refs/worktree-care-archive-*' | grep -q .")
		})
	}
}

func TestWorktreeComesBackWhereItsFolderWent(t *testing.T) {
	for name, c := range map[string]struct{ script, want string }{
		"the parent moved":     {"mv p q; cd q/repo; care restore wt", "q/wt"},
		"named with --repo":    {"mv p q; care restore wt --repo q/repo", "q/wt"},
		"a session":            {"mv p q; care session start --id s --cwd ~/q/wt", "q/wt"},
		"a symlink is left":    {"mv p q; ln -s q p; cd q/repo; care open wt", "q/wt"},
		"the repository alone": {"mkdir q; mv p/repo q; cd q/repo; care restore wt", "p/wt"},
	} {
		t.Run(name, func(t *testing.T) {
			w := sandbox.New(t)
			w.Sh(`cd; mkdir p; mv repo p; cd p/repo; git worktree add -q ../wt; echo work >../wt/notes; care remove -f wt`)
			home := w.In(w.Home)
			home.Sh(c.script)
			sandbox.Equal(t, "copies", home.Sh("find . -name notes"), "./"+c.want+"/notes")
			w.In(c.want).Sh("git for-each-ref 'refs/worktree-care-archive-*' | grep -q .")
		})
	}
}

func TestDeletedArchiveLeavesNoRefInAMovedRepository(t *testing.T) {
	for name, script := range map[string]string{
		"drop":              `cd ~/code/moved; care archives drop "$1"`,
		"its path is taken": `git init -q ~/repo; cd ~/code/moved; care archives drop "$1"`,
		"expiry by a root":  `git -C code/moved worktree add -q ../live; git config --global worktreeCare.root ~/code; care clean`,
	} {
		t.Run(name, func(t *testing.T) {
			w := sandbox.New(t)
			w.Add("wt", "echo work >notes")
			w.Config("soleCopyExpiry", "0", "archiveExpiry", "0")
			w.Care("remove", "--force", "wt").OK()
			id := w.Archives()[0].ID
			w.Sh("cd; mkdir code; mv repo code/moved; "+script, id)
			nothingArchived(w.In("code/moved"))
		})
	}
}

func TestRestoreAfterHistoryWasRewritten(t *testing.T) {
	const forget = `git for-each-ref --format='delete %(refname)' refs/original | git update-ref --stdin
		git push -qf origin main; ` + collect
	for name, rewrite := range map[string]string{
		"every ref": "git filter-branch -f --index-filter 'git rm -q --cached --ignore-unmatch keys/secret' -- --all",
		"a new root": `git branch -qD wt; git for-each-ref --format='delete %(refname)' 'refs/worktree-care-*' | git update-ref --stdin
			git rm -q keys/secret; git reset -q --hard "$(git commit-tree -m new "$(git write-tree)")"`,
	} {
		t.Run(name, func(t *testing.T) {
			w := sandbox.New(t).With("FILTER_BRANCH_SQUELCH_WARNING=1")
			w.Sh("commit keys/secret; git push -q")
			w.Add("wt", someWork+"; commit own")
			before := w.Snapshot(w.Path("wt"), ".git", "secret")
			w.Sh("care remove -f wt\n" + rewrite + "\n" + forget)
			w.Care("archives", "show", "wt").OK().Says(".env")
			sandbox.Equal(t, "a committed file", w.Sh("care restore wt --file own --to -"), "own")
			w.Care("restore", "wt").OK().Says("builds on is missing", "only that history had them: keys/secret")
			sandbox.Equal(t, "the files", w.Snapshot(w.Path("wt"), ".git"), before)
			w.In("wt").Sh("git fsck --no-dangling; git gc -q; commit more")
		})
	}
}

func TestOpenPrefersWhatGitHasSinceTheArchive(t *testing.T) {
	for name, c := range map[string]struct{ later, reopen string }{
		"a commit":      {"commit later", "care open wt"},
		"a staged file": {"echo later >later; git add later", "mkdir ~/wt; care session start --id s --cwd ~/wt"},
	} {
		t.Run(name, func(t *testing.T) {
			w := sandbox.New(t)
			w.Add("wt", "")
			id := sandbox.Ask[sandbox.Archive](w, "archive", "wt").ID
			w.In("wt").Sh(c.later)
			before := w.GitView("wt")
			w.Try("rm -r ~/wt; "+c.reopen).OK().Says("newer than its archive", id)
			sandbox.Equal(t, "what git says", w.GitView("wt"), before)
		})
	}
}

func TestSessionBringsBackAFolderThatWasDeletedByHandTwice(t *testing.T) {
	w := sandbox.New(t)
	w.Add("wt", "echo work >notes")
	w.Sh("care archive wt; rm -r ~/wt; care open wt; rm -r ~/wt; care session start --id s --cwd ~/wt")
	sandbox.Equal(t, "the untracked file is there", w.Exists("wt/notes"), true)
}

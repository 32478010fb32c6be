package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

// strayTools is what scripts about strays can call.
const strayTools = `
# checkout PATH: make a worktree with something of every kind in it.
checkout() {
	git worktree add -q --detach "$1"
	(cd "$1"; echo edit >>file; echo secret >.env; ln .env twin; ln -s nowhere link; mkdir empty; mkfifo pipe; build
	mkdir target; echo 'Signature: 8a477f597d28d172789f06886806bc55' >target/CACHEDIR.TAG)
}
# forget PATH: delete git's record of it.
forget() { rm -r "$(git -C "$1" rev-parse --absolute-git-dir)"; }
lost() { checkout "$1"; forget "$1"; }
# orphan PATH: make a worktree of a repository that is then deleted.
orphan() { git clone -q ~/origin.git ~/gone; (cd ~/gone; checkout "$1"); rm -rf ~/gone; }
`

func straysListed(w *sandbox.World, args ...string) []string {
	w.T.Helper()
	return sandbox.Ask[struct{ Strays []string }](w, append([]string{"list"}, args...)...).Strays
}

func TestStrayIsShownLeftByPassesAndComesBackWhole(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ path, script, cause string }{
		"forgotten":       {"repo/.claude/worktrees/team/it's", `lost "$1"`, "forgotten"},
		"name taken":      {"repo/.gemini/worktrees/x", `lost "$1"; git worktree add -q --lock ~/x`, "forgotten"},
		"copied":          {"runs/copy", `checkout ~/x; git worktree lock ~/x; mkdir ~/runs; cp -a ~/x "$1"`, "forgotten"},
		"moved":           {"repo.worktrees/x", `checkout ~/x; mkdir "${1%/*}"; mv ~/x "$1"`, "moved"},
		"repository gone": {".codex/worktrees/1a2b/app", `orphan "$1"`, "repository-gone"},
		"no link":         {".cursor/worktrees/app", `lost "$1"; rm "$1/.git"`, "unlinked"},
		"with a clone":    {"repo/.worktrees/x", `lost "$1"; git clone -q ~/origin.git "$1/lib"`, "forgotten"},
	} {
		t.Run(name, func(t *testing.T) {
			w := idle(t)
			path := w.Path(c.path)
			w.Sh(strayTools+`git config --global worktreeCare.root ~/runs; git config worktreeCare.preRemove false
				`+c.script, path)
			before := w.Snapshot(path)

			sandbox.Equal(t, "the strays of list", straysListed(w), []string{path})
			sandbox.Equal(t, "the cause", sandbox.Ask[duDocument](w, "du").Strays[0].Cause, c.cause)
			w.Care("clean", "--all", "--pressure", "critical").OK()
			w.Care("remove", path).Exit(3).Says("is not a worktree", "remove --force")
			w.Care("remove", "--force", "-n", path).OK().Says("Would remove")
			sandbox.Equal(t, "the stray", w.Snapshot(path), before)

			w.Care("remove", "--force", path+"/", path).OK().Says("undo: git worktree-care restore")
			sandbox.Equal(t, "it is still there", w.Exists(path), false)
			outside := w.In(w.Home)
			outside.Care("archives", "verify").OK().Says("Checked 1 archive")
			outside.Care("restore", path).OK().Says("a stray")
			sandbox.Equal(t, "what came back", w.Snapshot(path), before)
			w.Sh(`test "$1/.env" -ef "$1/twin"`, path)
		})
	}
}

func TestWhatIsNoStray(t *testing.T) {
	w := sandbox.New(t)
	w.Sh(strayTools + `git config --global worktreeCare.root ~/runs
		checkout .claude/worktrees/sound; checkout .claude/worktrees/broken; rm .claude/worktrees/broken/.git
		mkdir -p .claude/worktrees/empty .claude/worktrees/.notes ~/runs/papers; touch .claude/worktrees/.notes/a ~/runs/papers/a
		git clone -q ~/origin.git ~/runs/clone; git clone -q --separate-git-dir ~/apart ~/origin.git ~/runs/separate
		mkdir ~/runs/module; echo 'gitdir: /nowhere/.git/modules/lib' >~/runs/module/.git
		ln -s ~/runs .worktrees
		mkdir ~/.codex; printf '[desktop]\ngit-worktree-root = "%s"\n' ~/runs >~/.codex/config.toml
		git clone -q ~/origin.git ~/old; git -C ~/old worktree add -q ~/runs/of-moved; mv ~/old ~/runs/new`)
	sandbox.Equal(t, "strays", straysListed(w), []string{})
	sandbox.Equal(t, "strays everywhere", straysListed(w, "--all"), []string{})
	for _, name := range []string{"papers", "module", "of-moved"} {
		w.Care("remove", "--force", w.Path("runs/"+name)).Exit(2)
	}
}

func TestGuardsKeepAStray(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ script, reason string }{
		"session":         {`care session start --id job --cwd "$1/empty"`, "session"},
		"process":         {``, "process"},
		"keep":            {`git config worktreeCare.keep x`, "kept"},
		"worktree inside": {`git worktree add -q "$1/inner"`, "nested"},
		"repository inside": {
			`git clone -q ~/origin.git "$1/lib"; git -C "$1/lib" worktree add -q ~/guest`, "nested",
		},
		"archives inside":  {`git config worktreeCare.archiveDir "$1/archives"`, "nested"},
		"moved and locked": {`rm -r "$1"; checkout ~/old; git worktree lock ~/old; mv ~/old "$1"`, "locked"},
		"mount":            {``, "mount"},
	} {
		t.Run(name, func(t *testing.T) {
			w := sandbox.New(t)
			path := w.Path("repo/.claude/worktrees/x")
			w.Sh(strayTools+`lost "$1"; `+c.script, path)
			switch name {
			case "process":
				w.In(path).Background(`touch ~/started; exec sleep 600`)
				w.Await(`test -e ~/started`)
			case "mount":
				w.Mount(path+"/empty", "-t", "tmpfs", "none")
			}
			before := w.Snapshot(path)
			refusal := sandbox.JSON[sandbox.Failure](w.Care("remove", "--force", "--json", path).Exit(3))
			sandbox.Equal(t, "the reason", refusal.Error.Code, c.reason)
			sandbox.Equal(t, "the stray", w.Snapshot(path), before)
			sandbox.Equal(t, "archives", len(w.Archives()), 0)
		})
	}
}

func TestCommandOfDuEndsWhatRunsInAStray(t *testing.T) {
	w := sandbox.New(t)
	const path = "repo/.claude/worktrees/x"
	w.Sh(strayTools+`lost "$1"`, w.Path(path))
	inside := w.In(path).Background(`touch ~/started; exec sleep 600`)
	w.Await(`test -e ~/started`)
	w.Care("du").OK().Says("in use by")
	w.Sh(sandbox.Ask[duDocument](w, "du").Strays[0].Commands[0])
	inside.Wait().Exit(128 + 15)
	sandbox.Equal(t, "it is still there", w.Exists(path), false)
}

func TestDuMendsAMovedWorktreeInPlaceOfForgettingIt(t *testing.T) {
	w := sandbox.New(t)
	w.Sh(`git worktree add -q .claude/worktrees/old; mv .claude/worktrees/old .claude/worktrees/new`)
	account := sandbox.Ask[duDocument](w, "du")
	w.Sh(strings.Join(account.Held[0].Commands, "\n"))
	w.Sh(`git -C .claude/worktrees/new status`)
	w.Sh(account.Strays[0].Commands[0])
	listed(w, verdicts{})
}

func TestStrayThatCannotAllBeDeletedStays(t *testing.T) {
	w := sandbox.New(t)
	w.NeedRoot()
	path := w.Path("repo/.claude/worktrees/x")
	w.Sh(strayTools+`lost "$1"`, path)
	user := w.Unprivileged()
	w.In(w.Home).Care("remove", "--force", path).Exit(3).Says("another user")
	w.Sh(`chown 0 "$1/node_modules/pkg"`, path)
	user.Care("remove", "--force", path).Exit(3).Says("you cannot archive or delete node_modules/pkg")
}

func TestStrayWithNoRepositoryIsInEveryScope(t *testing.T) {
	w := sandbox.New(t)
	w.Add("earlier", "")
	w.Sh(strayTools + `care remove earlier; orphan ~/x; care remove --force ~/x`)
	w.Care("archives").OK().Says("its repository ~/gone is gone")
	w.Care("restore", "--last").OK()
	sandbox.Equal(t, "what is back", []bool{w.Exists("x"), w.Exists("earlier")}, []bool{true, false})
}

func TestArchiveOfAStray(t *testing.T) {
	w := sandbox.New(t)
	path := w.Path("anywhere/x")
	w.Sh(strayTools+`orphan "$1"; lost .claude/worktrees/a/same; lost .claude/worktrees/b/same`, path)
	w.Care("why", path).Exit(2).Says("that is a stray", "remove --force")
	w.Care("remove", "--force", "same").Exit(2).Says("more than one stray")
	w.Care("remove", "--force", "a/same").OK()
	w.Care("archives").OK().Says("a stray: git no longer knows it; only copy")
	w.Care("archives", "show", "-p", "same").OK().Says("node_modules/pkg/blob")
	w.Care("open", "a/same", "--", "test", "-e", ".env").OK()

	w = w.In(w.Home)
	before := w.Snapshot(path)
	w.Care("remove", "--force", path).OK()
	w.Care("restore", path, "--file", ".env", "--to", "-").OK().StdoutIs("secret\n")
	w.Care("restore", "x", "--to", "elsewhere").OK()
	sandbox.Equal(t, "the copy", w.Snapshot(w.Path("elsewhere")), before)
	w.Sh(`mkdir "$1"; touch "$1/new"`, path)
	w.Care("restore", path).Exit(3).Says("something is there")

	w.Config("archiveExpiry", "0")
	w.Care("clean").OK()
	archives := w.Archives()
	sandbox.Equal(t, "archives that outlive archiveExpiry, which one that was restored does not", len(archives), 1)
	pieces := strings.Fields(w.Sh(`cat "$1/pieces"`, archives[0].Dir))
	store := filepath.Dir(archives[0].Dir) + "/store"
	w.Sh(`rm "$1/new"; echo damage >"$2"`, path, store+"/"+pieces[1])
	w.Care("archives", "verify").Exit(1).Says("is damaged")
	w.Care("restore", path).Exit(1).Says("is damaged")
	sandbox.Equal(t, "what a failed restore left", w.Sh(`ls -A anywhere anywhere/x`), "anywhere:\nx\n\nanywhere/x:")

	w.Sh(`git config --global worktreeCare.soleCopyExpiry 0`)
	w.Care("clean").OK()
	// With its repository gone, an archive keeps the time that it was given.
	hasItsRepository := func(a sandbox.Archive) bool { return a.Repository == w.Repo }
	sandbox.Equal(t, "archives left", len(w.Archives()), 1)
	sandbox.Equal(t, "the expired one is left", slices.ContainsFunc(w.Archives(), hasItsRepository), false)
}

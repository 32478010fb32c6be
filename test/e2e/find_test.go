package e2e

import (
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

func lost(t *testing.T) *sandbox.World {
	w := sandbox.New(t)
	w.Add("topic", `commit db/schema.sql; git commit -q --amend -m 'Add the Migration'; echo edit >>file
		echo secret >.env; chmod 600 .env; ln .env .env.twin; echo staged >staged; git add staged`)
	w.Add("other", "")
	w.Care("remove", "--force", "topic", "other").OK()
	return w
}

func TestGrepFindsArchives(t *testing.T) {
	w := lost(t)
	for words, want := range map[string]int{"TOPIC": 1, "migration": 1, "schema.sql": 1, "staged": 1, ".env": 1, "package.json": 0, "o": 2} {
		sandbox.Equal(t, words, len(sandbox.Ask[struct{ Archives []any }](w, "archives", "--grep", words).Archives), want)
	}
}

func TestThePatchOfAnArchiveApplies(t *testing.T) {
	w := lost(t)
	w.Sh(`git for-each-ref --format='delete %(refname)' 'refs/worktree-care-*' refs/heads/topic | git update-ref --stdin; git gc -q --prune=now`)
	sandbox.Equal(t, "applied", w.Sh("care archives show topic --patch | git apply; git status -s; tail -n 1 file"), " M file\n?? db/\n?? staged\nedit")
}

func TestOneFileComesOut(t *testing.T) {
	w := lost(t)
	w.Care("restore", "topic", "--file", "./.env").OK()
	sandbox.Equal(t, ".env", w.Sh("cat .env; ls -l .env | cut -c1-10"), "secret\n-rw-------")
	w.Care("restore", "topic", "--file", ".env").Exit(3).Says("there already")
	w.Care("restore", "topic", "--file", "~/topic/db/schema.sql", "--to", "~/out/").OK()
	sandbox.Equal(t, "from git", w.Sh("cat ~/out/schema.sql"), "db/schema.sql")
	sandbox.Equal(t, "a hard link", w.Care("restore", "topic", "--file", ".env.twin", "--to", "-").OK().Stdout, "secret\n")
	w.Care("restore", "topic", "--file", "../repo/file").Exit(1).Says("holds no file")
	sandbox.Equal(t, "the worktree is there", w.Exists("topic"), false)
}

func TestAWarningComesBeforeAnOnlyCopyExpires(t *testing.T) {
	w := lost(t)
	w.Config("archiveExpiry", "1d")
	sandbox.Equal(t, "with 90 days left", w.Care("list").OK().Stderr, "")
	w.Config("soleCopyExpiry", "3d")
	for _, command := range []string{"list", "log"} {
		w.Care(command).OK().Says("~/topic holds the only copy of something, and expires in 3d")
	}
}

func TestMistypedWordsGetASuggestion(t *testing.T) {
	w := sandbox.New(t)
	w.Care("resotre").Exit(2).Says("did you mean restore?")
	w.Sh("git config worktreeCare.keepRecnt 0; git config worktree.guessRemote true")
	r := w.Care("list").OK().Says("did you mean worktreeCare.keepRecent?")
	sandbox.Equal(t, "warnings", strings.Count(r.Stderr, "warning:"), 1)
}

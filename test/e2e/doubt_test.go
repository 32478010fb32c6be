package e2e_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"worktree-care/test/sandbox"
)

func TestATrimOfAnotherHomeIsTakenOverAndLeft(t *testing.T) {
	w := sandbox.New(t)
	w.Add("wt", `build`)
	w.Sh(`care trim wt; mv ~/.local/share ~/hidden`)
	other := w.With("XDG_DATA_HOME="+w.Path("other"), "XDG_STATE_HOME="+w.Path("other-state"))
	other.Care("remove", "wt").Exit(1).Says("out of reach")
	w.Sh(`mv ~/hidden ~/.local/share`)
	other.Sh(`care remove wt; care restore wt; test -e ~/wt/node_modules/pkg/blob`)
	w.Care("archives").OK().Says("trimmed node_modules")
}

func TestAnArchiveOutlivesTheMoveOfARepositoryThatNeedsIt(t *testing.T) {
	w := sandbox.New(t)
	w.Add("wt", `build`)
	w.Sh(`care remove wt`)
	w.Faulty("FAULT_RUN_AT=unpacked", "FAULT_RUN=kill -9 $PPID").
		Try(`printf '{"session_id": "s", "cwd": "%s", "source": "startup"}' ~/wt | care hook session claude start`)
	w.Sh(`test -e ~/wt/file; test ! -e ~/wt/node_modules; care archives verify; mkdir ~/far; mv ~/repo ~/far/moved`)
	w.AgeArchives(100 * 24 * time.Hour)
	w.In("/").Care("clean").OK()
	w.In("far/moved").Sh(`git worktree repair; care restore wt; test -e ~/wt/node_modules/pkg/blob`)
}

func TestAFolderCalledStoreKeepsTheUsersFiles(t *testing.T) {
	w := sandbox.New(t)
	w.Config("archiveDir", w.Path("docs"))
	w.Sh(`mkdir -p ~/docs/store; cd ~/docs/store; umask 77
		for name in draft-contract.txt draft-0123456789ab reserve "$(printf %064d 7)"; do echo mine >"$name"; done`)
	before := w.Snapshot(w.Path("docs"))
	w.Sh(`care clean`)
	sandbox.Equal(t, "the user's folder", w.Snapshot(w.Path("docs")), before)
	w.Add("wt", "")
	w.Sh(`care remove wt; care clean; care uninstall`)
	sandbox.Equal(t, "the user's files", len(strings.Fields(w.Sh("cd ~/docs/store; grep -lx mine -- *"))), 4)
}

func TestARestoreTakesALostBlobFromItsBundle(t *testing.T) {
	w := sandbox.New(t)
	w.Add("wt", `echo precious >work; git add work`)
	w.Sh(`blob=$(git hash-object ~/wt/work); care remove --force wt; rm -f .git/objects/"$(echo "$blob" | sed 's|..|&/|')"
		care restore wt --file work --to - | grep -x precious; care restore wt; grep -x precious ~/wt/work`)
}

func TestDuPromisesOnlyWhatASweepTakes(t *testing.T) {
	w := sandbox.New(t)
	w.Add("wt", `seq 99999 >data`)
	w.Sh(`care remove --force wt; rm ~/.local/share/git-worktree-care/archives/*/manifest.toml`)
	shown := w.Care("du").OK().Says("for an archive that cannot be read")
	sandbox.Equal(t, "du promises them", strings.Contains(shown.Stdout, "no archive needs it"), false)
	advice := w.Care("doctor").Says("is no archive, and keeps pieces")
	w.Sh(regexp.MustCompile(`rm -r \S+`).FindString(strings.Join(strings.Fields(advice.Stdout), " ")))
	w.Care("du").OK().Says("no archive needs it")
}

func TestATrimStaysWithNoDependencies(t *testing.T) {
	w := sandbox.New(t)
	w.Add("wt", `build`)
	trim := w.NoWaits().Clean("--trim-only")[0].Archive
	for _, name := range []string{"wt", trim} {
		w.Care("restore", name, "--no-dependencies").OK().Says("stay in the store")
		w.Care("restore", name, "--dry-run").OK().Says("Would restore node_modules in ~/wt")
	}
	sandbox.Equal(t, "the folder is back", w.Exists("wt/node_modules"), false)
}

func TestABulkRemovalReportsARepositoryThatItCannotRead(t *testing.T) {
	w := sandbox.New(t)
	w.Config("root", w.Home)
	w.Add("wt", "")
	w.Sh(`git config worktreeCare.keepLocal nonsense`)
	w.In("/").Care("remove", "--all", "--merged").Exit(2).Says("keepLocal")
}

func TestAReflogThatCannotBeReadKeepsOnlyItsWorktree(t *testing.T) {
	w := sandbox.New(t)
	for _, name := range []string{"huge", "pipe", "sound"} {
		w.Add(name, "")
	}
	w.Sh(`cd .git/worktrees; resize 20000000000 huge/logs/HEAD; rm pipe/logs/HEAD; mkfifo pipe/logs/HEAD`)
	for name, want := range map[string]string{"huge": "unreadable", "pipe": "unreadable", "sound": "recent"} {
		sandbox.Equal(t, "the reason of "+name, w.Status(name).Reason, want)
	}
}

func TestListInOneRepositoryLooksOnlyNearItInARoot(t *testing.T) {
	w := sandbox.New(t)
	w.Config("root", w.Path("root"))
	w.Sh(`for path in a/kept a/near b/c/far; do git worktree add -q ~/root/$path; done; rm -r .git/worktrees/near .git/worktrees/far`)
	here := w.Care("list").OK().Says("a/near")
	sandbox.Equal(t, "list went far", strings.Contains(here.Stdout, "c/far"), false)
	w.Care("list", "--all").OK().Says("c/far")
	w.Care("du").OK().Says("c/far")
}

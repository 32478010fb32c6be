package formats_test

import (
	"os"
	"path/filepath"
	"testing"

	"worktree-care/test/sandbox"
)

// The fixtures under testdata/v1 were written in format version 1, with ~ at /home/user. They are never made again.
const archives = "~/.local/share/git-worktree-care/archives"

// withFixtures has their archives and log, and a new clone of their repository at ~/repo.
func withFixtures(t *testing.T) (w *sandbox.World, testdata string) {
	w, testdata = sandbox.Empty(t), filepath.Join(sandbox.Source(), "test/formats/testdata")
	w.Sh(`mkdir -p `+archives+` .local/state/git-worktree-care; cp -R "$1"/archives/* `+archives+`
		cp "$1/log.jsonl" .local/state/git-worktree-care; chmod -R u+w .local; git clone -q -b main "$1/repository.bundle" repo`, testdata+"/v1")
	return w.In(w.Repo), testdata
}

func TestArchivesOfVersion1AreRestored(t *testing.T) {
	w, testdata := withFixtures(t)
	w.NeedLinux() // the fixtures are described by GNU find
	w.Care("archives", "verify", "--all").OK()
	got := map[string]bool{}
	for _, a := range w.Archives() {
		got[a.Path] = a.SoleCopy
		to := w.Path(a.Branch)
		w.Care("restore", a.ID, "--repo", w.Repo, "--to", to).OK()
		want, err := os.ReadFile(testdata + "/v1/" + a.Branch + ".txt")
		sandbox.Must(t, err)
		sandbox.Equal(t, a.Branch, w.In(to).Run("sh", "-e", testdata+"/describe.sh").OK().Stdout, string(want))
	}
	sandbox.Equal(t, "archives, and which are sole copies", got, map[string]bool{"/home/user/clean": false, "/home/user/local": true})
	w.Sh(`git fsck --no-dangling`)
}

func TestARestoreOfVersion1NamesTheInstaller(t *testing.T) {
	w, _ := withFixtures(t)
	restored := w.Care("restore", "20261225-d9bc6efe", "--repo", w.Repo, "--to", w.Path("back")).OK()
	restored.Says("make again: node_modules", "cd "+w.Path("back")+" && npm install")
}

func TestLogOfVersion1IsRead(t *testing.T) {
	w, _ := withFixtures(t)
	var got []string
	for _, e := range w.Log() {
		got = append(got, e.Action+" "+e.Path+" "+e.Reason)
	}
	sandbox.Equal(t, "events", got, []string{"remove /home/user/local local", "remove /home/user/clean empty"})
}

func TestNewerVersionsAreRefusedAndKept(t *testing.T) {
	w, _ := withFixtures(t)
	all := w.Archives()
	w.Sh(`sed_in 's/^version = 1$/version = 99/' ` + archives + `/*/manifest.toml; sed_in '1s/"version":1/"version":2/' ~/.local/state/*/log.jsonl`)
	w.Config("archiveExpiry", "0", "soleCopyExpiry", "0")
	dir, log := filepath.Dir(all[0].Dir), w.Sh(`cat ~/.local/state/*/log.jsonl`)
	before := w.Snapshot(dir)
	for _, command := range [][]string{{"restore", "--repo", w.Repo, "--to", w.Path("copy")}, {"archives", "show"}, {"archives", "verify"}, {"archives", "drop"}} {
		w.Care(append(command, all[0].ID)...).Exit(1).Says("format version 99", "upgrade")
	}
	w.Care("clean", "--all").OK()
	w.Care("log", "--all").Says("format version 2", "1 unpushed commit")
	sandbox.Equal(t, "archives", w.Snapshot(dir), before)
	sandbox.Equal(t, "log", w.Sh(`cat ~/.local/state/*/log.jsonl`), log)
}

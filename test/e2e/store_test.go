package e2e

import (
	"strings"
	"testing"

	"github.com/dustin/go-humanize"

	"worktree-care/test/sandbox"
)

// install makes a dependency folder of several pieces, with the same bytes each time.
const install = `mkdir -p node_modules; (cd node_modules; for n in $(seq 40); do mkdir p$n; seq $n 30000 >p$n/index.js; done
	seq 300000 >large; ln -s p1/index.js link; echo '{}' >.package-lock.json)`

// trimming has worktrees trimmed at once, and removed only by hand.
func trimming(t *testing.T) *sandbox.World {
	w := sandbox.New(t)
	w.Config("keepRecent", "0", "keepBuildOutput", "0")
	return w
}

func storeBytes(w *sandbox.World) int64 {
	return sandbox.Ask[struct{ Store int64 }](w, "du", "--all").Store
}

func trims(w *sandbox.World) []sandbox.Archive {
	return sandbox.Ask[struct{ Trims []sandbox.Archive }](w, "archives", "--all").Trims
}

func lacks(w *sandbox.World, name string) []string {
	return sandbox.Ask[struct{ Trimmed []string }](w, "status", name).Trimmed
}

func TestATrimIsUndone(t *testing.T) {
	for name, script := range map[string]string{
		"restore":           "care restore wt",
		"by id":             `care restore "$1"`,
		"open":              "care open wt -- test -f node_modules/large",
		"a session":         "care session start --id s --cwd ~/wt",
		"after a removal":   "care remove -f wt; care restore wt",
		"over an empty one": "touch -r ~/wt ~/time; mkdir ~/wt/node_modules; touch -r ~/time ~/wt; care restore wt",
		"after a move":      "git worktree move ~/wt ~/moved; care restore moved; git worktree move ~/moved ~/wt",
		"in another store":  "git config worktreeCare.archiveDir ~/other; care remove -f wt; rm -r ~/.local/share/*; care restore wt",
	} {
		t.Run(name, func(t *testing.T) {
			w := trimming(t)
			w.Add("wt", "echo note >notes;"+install+"; mkdir node_modules/test; echo key >node_modules/test/server.key")
			before := pictureOf(w, "wt")
			result := w.Clean("--trim-only")[0]
			sandbox.Equal(t, "the folder is there", w.Exists("wt/node_modules"), false)
			sandbox.Equal(t, "trimmed", lacks(w, "wt"), []string{"node_modules"})
			w.Sh(script, result.Archive)
			sandbox.Equal(t, "the worktree", pictureOf(w, "wt"), before)
			sandbox.Equal(t, "trimmed afterwards", lacks(w, "wt"), []string{})
		})
	}
}

func TestANewerInstallIsNotOverwritten(t *testing.T) {
	w := trimming(t)
	w.Add("wt", "echo note >notes;"+install)
	old := w.Snapshot(w.Path("wt/node_modules"))
	id := w.Clean("--trim-only")[0].Archive
	w.In("wt").Sh("build")
	before := pictureOf(w, "wt")
	w.Care("open", "wt").OK()
	fails(w, 3, "occupied", "restore", "wt").Says("restore " + id + " --to")
	sandbox.Equal(t, "the worktree", pictureOf(w, "wt"), before)
	w.Care("restore", id, "--to", w.Path("old")).OK()
	sandbox.Equal(t, "the old folder", w.Snapshot(w.Path("old/node_modules")), old)
	sandbox.Equal(t, "one file", w.Sh("care restore wt --file node_modules/.package-lock.json --to -"), "{}")
}

func TestEqualBytesAreStoredOnce(t *testing.T) {
	w := trimming(t)
	w.Add("first", "echo note >notes;"+install)
	w.Clean("--trim-only")
	alone := storeBytes(w)
	w.Sh(`git clone -q ~/origin.git ~/clone; cd ~/clone; git worktree add -q ~/second; cd ~/second;` + install)
	w.In("clone").Care("remove", "second").OK()
	if more := storeBytes(w) - alone; alone < 100<<10 || more > 32<<10 {
		t.Errorf("the first took %d bytes, and the second %d more", alone, more)
	}
	both := sandbox.Ask[struct{ Kinds struct{ Archives int64 } }](w, "du", "--all").Kinds.Archives
	w.Care("archives", "--all").OK().Says("2 archives, " + humanize.IBytes(uint64(both)) + " on disk")
	w.Care("archives", "drop", trims(w)[0].ID).OK()
	w.In("clone").Sh("care restore second; seq 300000 | cmp - ~/second/node_modules/large")
	w.Care("archives", "drop", w.Archives()[0].ID).OK()
	sandbox.Equal(t, "pieces", w.Sh(`ls "$XDG_DATA_HOME"/*/archives/store`), "")
}

func TestATrimLastsWhileItsWorktreeLacksTheFolder(t *testing.T) {
	w := trimming(t)
	w.Config("archiveExpiry", "0")
	w.Add("plain", "echo note >notes;"+install)
	w.Add("edited", "echo note >notes;"+install+"; touch -t 200101010000 node_modules/.package-lock.json")
	w.Add("replaced", "echo note >notes;"+install+"; touch -t 200101010000 node_modules/.package-lock.json")
	w.Clean("--trim-only")
	w.Config("keepBuildOutput", "never")
	w.Clean()
	sandbox.Equal(t, "trims while they are needed", len(trims(w)), 3)
	w.Sh("care archives drop --older-than 0; care restore plain; care restore edited; build ~/replaced/node_modules")
	w.Clean()
	left := trims(w)
	sandbox.Equal(t, "trims afterwards", len(left), 1)
	sandbox.Equal(t, "the one that is left", left[0].Path, w.Path("replaced"))
	w.Config("soleCopyExpiry", "0", "passInterval", "0")
	w.Care("clean", "--auto").OK()
	nothingArchived(w)
}

func TestARemovalTakesOverTheTrims(t *testing.T) {
	w := trimming(t)
	w.Add("wt", "echo note >notes;"+install)
	w.Clean("--trim-only")
	w.Care("remove", "--force", "wt").OK()
	sandbox.Equal(t, "trims", len(trims(w)), 0)
	w.Care("archives", "show", "wt").OK().Says("node_modules")
	w.Care("restore", "wt", "--no-dependencies").OK().Says("node_modules")
	sandbox.Equal(t, "what it lacks", lacks(w, "wt"), []string{"node_modules"})
}

func TestTheReserveComesAndGoesWithTheInstall(t *testing.T) {
	w := sandbox.New(t)
	const size = `cat "$XDG_DATA_HOME"/*/archives/store/reserve 2>/dev/null | wc -c`
	w.Care("install").OK()
	sandbox.Equal(t, "after install", strings.TrimSpace(w.Sh(size)), "4194304")
	w.Sh(`for f in "$XDG_DATA_HOME"/*/archives/store/reserve; do : >"$f"; done; care clean`)
	sandbox.Equal(t, "after it was spent", strings.TrimSpace(w.Sh(size)), "4194304")
	w.Care("uninstall").OK()
	sandbox.Equal(t, "after uninstall", strings.TrimSpace(w.Sh(size)), "0")
}

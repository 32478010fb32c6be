package e2e

import (
	"fmt"
	"testing"

	"worktree-care/test/sandbox"
)

// linkedInstall makes a node_modules whose files are links into ~/store, but for one, and a small one in its workspace.
const linkedInstall = `mkdir -p ~/store node_modules/pkg app/node_modules; touch pnpm-lock.yaml app/package.json
	git add -A; git commit -qm pnpm; git push -q origin HEAD
	[ -e ~/store/big ] || { head -c 3145728 /dev/urandom >~/store/big; echo original >~/store/index.js; }
	ln ~/store/* node_modules/pkg; head -c 524288 /dev/urandom >node_modules/own; touch node_modules/.modules.yaml
	ln -s ../../node_modules/pkg app/node_modules/pkg
`

func isLinked(w *sandbox.World, name string) bool {
	return w.Try(`test ~/store/big -ef "$1/node_modules/pkg/big"`, w.Path(name)).Code == 0
}

func TestATrimLeavesALinkedFolder(t *testing.T) {
	w := idle(t)
	w.Add("wt", linkedInstall+"compile 65536")
	w.Care("trim", "wt").OK().StdoutSays("Trimmed wt", "a trim leaves node_modules, app/node_modules")
	sandbox.Equal(t, "the compiler output is there", w.Exists("wt/ignored/cache"), false)
	before := pictureOf(w, "wt")
	w.Care("trim", "wt").OK().StdoutSays("Kept wt", "links or clones of files that stay")
	cleaned(w, verdicts{"wt": "keep pushed"}, "--trim-only")
	sandbox.Equal(t, "the worktree", pictureOf(w, "wt"), before)
	nothingArchived(w)
}

func TestALinkedFolderIsMovedAndComesBackLinked(t *testing.T) {
	for name, script := range map[string]string{
		"restore":   "care restore wt",
		"open":      "care open wt",
		"last":      "care restore --last",
		"a session": "care session start --id s --cwd ~/wt",
		"after a look at it": `care restore wt --to ~/look; cmp ~/store/big ~/look/node_modules/pkg/big
			test "$(care restore wt --file node_modules/pkg/index.js --to -)" = original
			care remove -f look; care restore ~/wt`,
	} {
		t.Run(name, func(t *testing.T) {
			w := idle(t)
			w.Add("wt", linkedInstall)
			before := pictureOf(w, "wt")
			result := w.Clean()[0]
			sandbox.Equal(t, "the action", result.Action, "remove")
			sandbox.Equal(t, "its files were neither stored nor freed", result.Stored+result.Deleted < 256<<10, true)
			w.Care("archives", "verify").OK()
			w.Sh(script)
			sandbox.Equal(t, "the worktree", pictureOf(w, "wt"), before)
			sandbox.Equal(t, "linked", isLinked(w, "wt"), true)
			w.Care("archives", "verify").OK()
		})
	}
}

func TestAnArchiveKnowsThatItsLinkedFolderWentBack(t *testing.T) {
	w := idle(t)
	w.Add("wt", linkedInstall)
	w.Sh("care remove wt; care restore wt; git worktree remove -f ~/wt")
	w.Care("restore", "wt").OK().Says("Still missing", "node_modules", "pnpm install")
}

func TestALinkedFolderThatIsLostIsDamage(t *testing.T) {
	w := idle(t)
	w.Add("wt", linkedInstall)
	w.Care("remove", "wt").OK()
	w.In(w.Archives()[0].Dir).Sh("mv linked-2 ~/theirs; ln -s ~/theirs linked-2")
	w.Care("archives", "verify").Exit(1).Says("linked-2 is damaged")
	w.Care("restore", "wt").Exit(1).Says("node_modules cannot come back")
	w.Sh("test -f ~/theirs/own; test ! -e ~/wt/node_modules; test -f ~/wt/file")
}

func TestFoldersThatOnlyLinkToEachOtherAreStored(t *testing.T) {
	w := idle(t)
	w.Add("a", "mkdir node_modules; seq 900000 >node_modules/big")
	w.Add("b", "mkdir node_modules; ln ~/a/node_modules/big node_modules")
	pass := sandbox.Ask[struct{ Freed int64 }](w, "clean")
	sandbox.Equal(t, "most is freed", pass.Freed > 4<<20, true)
}

func TestTheArchivesCountTheLinksThatOnlyTheyHave(t *testing.T) {
	w := idle(t)
	w.Add("a", linkedInstall)
	w.Add("b", linkedInstall)
	w.Care("clean").OK()
	halfMebibytes := func() int64 {
		return sandbox.Ask[struct{ Kinds struct{ Archives int64 } }](w, "du").Kinds.Archives >> 19
	}
	sandbox.Equal(t, "with the store", halfMebibytes(), 2)
	w.Sh("rm -r ~/store")
	sandbox.Equal(t, "without it", halfMebibytes(), 8)
	for i, want := range []int64{1, 7} {
		freed := sandbox.Ask[struct{ Freed int64 }](w, "archives", "drop", w.Archives()[0].ID).Freed
		sandbox.Equal(t, fmt.Sprint("freed by drop ", i), freed>>19, want)
	}
}

func TestARestoreNamesLinksThatLeadNowhere(t *testing.T) {
	w := idle(t)
	w.Add("wt", `touch pnpm-lock.yaml; mkdir -p node_modules ~/store/gone ~/store/there
		ln -s ~/store/there node_modules; ln -s ../../store/gone node_modules; ln -s ../dist/cli node_modules/unbuilt`)
	w.Sh("care remove -f wt; rmdir ~/store/gone")
	w.Care("restore", "wt").OK().Says("lead nowhere now: node_modules/gone;", "pnpm install")
}

package e2e

import (
	"slices"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

// onlyFilesOf returns the files and folders of which the newest archive of a worktree is the only copy, sorted.
func onlyFilesOf(w *sandbox.World, name string) []string {
	w.T.Helper()
	shown := sandbox.Ask[struct {
		OnlyCopy struct{ Files []string } `json:"only_copy"`
	}](w, "archives", "show", name)
	return slices.Sorted(slices.Values(shown.OnlyCopy.Files))
}

func TestAnOnlyCopyStaysAndShedsWhatShowsNoEdit(t *testing.T) {
	for name, clean := range map[string][]string{"by hand": {"clean"}, "unattended": {"clean", "--auto"}} {
		t.Run(name, func(t *testing.T) {
			w := idle(t)
			w.Config("passInterval", "0")
			w.Add("wt", `echo note >notes; mkdir edited linked; touch edited/package.json linked/package.json
				build; (cd edited; build; touch -t 200101010000 node_modules/.package-lock.json)
				touch linked/package-lock.json; (cd linked; build; ln node_modules/pkg/blob ~/store)`)
			w.Care("remove", "--force", "wt").OK()
			w.AgeArchives(89 * day)
			w.Care(clean...).OK()
			before := storeBytes(w)
			sandbox.Equal(t, "links after 89 days", w.Sh("find ~/store -links 2 | wc -l | tr -d ' '"), "1")
			w.AgeArchives(400 * day)
			w.Care(clean...).OK()
			sandbox.Equal(t, "the store has given up a folder", before-storeBytes(w) > 60<<10, true)
			sandbox.Equal(t, "links after that", w.Sh("find ~/store -links 2"), "")
			sandbox.Equal(t, "the log", w.Log()[0].Action, "shed")
			sandbox.Equal(t, "it expires", w.Archives()[0].Expires, nil)
			w.Care("archives", "verify").OK()
			w.Care("restore", "wt").OK().Says("Still missing", "linked/node_modules", "npm install")
			w.In("wt").Sh("test -f notes; test -f edited/node_modules/pkg/blob; test ! -e node_modules")
		})
	}
}

func TestARestoredArchiveIsNoOnlyCopyWhileItsWorkIsElsewhere(t *testing.T) {
	for name, c := range map[string]struct {
		script string
		stays  bool
	}{
		"restored":                    {"care restore wt", false},
		"opened":                      {"care open wt", false},
		"moved since":                 {"care restore wt; git worktree move ~/wt ~/moved", false},
		"removed again":               {"care restore wt; care remove -f wt", false},
		"restored elsewhere":          {"care restore wt --to ~/look", true},
		"without its dependencies":    {"care restore wt --no-dependencies", true},
		"deleted by hand":             {"care restore wt; rm -r ~/wt", true},
		"deleted, and then forgotten": {"care restore wt; rm -r ~/wt; care remove -f wt", true},
		"another has taken its path":  {"care restore wt; git worktree remove -f ~/wt; git worktree add -q ~/wt; care archive wt", true},
	} {
		t.Run(name, func(t *testing.T) {
			w := sandbox.New(t)
			w.Add("wt", "echo note >notes; build")
			w.Sh("care remove -f wt")
			first := w.Archives()[0]
			w.Sh(c.script)
			w.Config("keep", w.Home)
			w.AgeArchives(13 * day)
			w.Clean()
			sandbox.Equal(t, "it is there after 13 days", w.Exists(first.Dir), true)
			w.AgeArchives(15 * day)
			w.Clean()
			sandbox.Equal(t, "it is there after 15 days", w.Exists(first.Dir), c.stays)
		})
	}
}

func TestWorkThatABaseHasTakenIsNoOnlyCopy(t *testing.T) {
	const squash = "git merge -q --squash wt; git commit -qm squash;"
	const forget = "git branch -qD wt; git push -q origin :wt 2>/dev/null || :"
	for name, c := range map[string]struct {
		before, after string
		only          bool
	}{
		"squashed before":       {squash, forget, false},
		"pushed, then squashed": {"git push -q origin wt", squash + forget, false},
		"unpushed, then merged": {"", "git merge -q wt", false},
		"pushed, then deleted":  {"git push -q origin wt", forget, true},
		"unpushed":              {"", "", true},
	} {
		t.Run(name, func(t *testing.T) {
			w := sandbox.New(t)
			w.Add("wt", "commit one; commit two")
			w.Sh(c.before + "\ncare remove -f wt\n" + c.after)
			sandbox.Equal(t, "only copy", w.Archives()[0].SoleCopy, c.only)
		})
	}
}

func TestAFileOfTheMainCheckoutIsElsewhereWhileThatHasOne(t *testing.T) {
	w := sandbox.New(t)
	w.Add("wt", "echo A=1 | tee .env >~/repo/.env")
	w.Sh("care remove wt; echo B=2 >>.env")
	sandbox.Equal(t, "only copy after an edit there", w.Archives()[0].SoleCopy, false)
	w.Sh("rm .env")
	sandbox.Equal(t, "only copy once it is gone", w.Archives()[0].SoleCopy, true)
	w.Config("soleCopyExpiry", "3d")
	w.Care("list").OK().StderrSays("holds the only copy of something, and expires")
}

func TestProductsMakeNoOnlyCopy(t *testing.T) {
	w := sandbox.New(t)
	w.Add("wt", `put() { for f; do mkdir -p "$(dirname "$f")"; echo "$f" >"$f"; done; }
		printf '%s\n' dist coverage '*.tsbuildinfo' '*.egg-info' .turbo >>.gitignore
		put pom.xml src/app.properties; git add -A
		put dist/index.js dist/copied.png dist/more.js coverage/lcov.info a.tsbuildinfo app.egg-info/PKG-INFO .turbo/task-logs/a.log
		put target/classes/A.class target/classes/app.properties
		put dist/server.key dist/app.db dist/notes.md docs/dist/a.html target/classes/upload.jpg
		touch -t 202001010000 dist/*.js; touch -t 201001010000 dist/copied.png`)
	before := pictureOf(w, "wt", "target")
	w.Care("remove", "--force", "wt").OK()
	want := "dist/app.db dist/notes.md dist/server.key docs/dist/a.html target/classes/upload.jpg"
	sandbox.Equal(t, "only copies", onlyFilesOf(w, "wt"), strings.Fields(want))
	w.Care("restore", "wt").OK()
	sandbox.Equal(t, "the worktree", pictureOf(w, "wt", "target"), before)
}

func TestDuNamesTheOnlyCopiesWithWhatDroppingEachFrees(t *testing.T) {
	w := sandbox.New(t)
	w.Add("small", "echo note >notes; build")
	w.Add("large", "cp -R ~/small/node_modules .; head -c 2097152 /dev/urandom >notes")
	w.Add("clean", "")
	w.Care("remove", "--force", "small", "large", "clean").OK()
	copies := sandbox.Ask[struct {
		OnlyCopies []struct {
			Path, Command string
			Bytes         int64
		} `json:"only_copies"`
	}](w, "du").OnlyCopies
	sandbox.Equal(t, "only copies", len(copies), 2)
	sandbox.Equal(t, "the largest", copies[0].Path, w.Path("large"))
	w.Care("du").OK().StdoutSays(copies[0].Command)
	freed := sandbox.JSON[struct{ Freed int64 }](w.Try(copies[0].Command + " --json").OK()).Freed
	if miss := freed - copies[0].Bytes; miss < 0 || miss > 32<<10 {
		t.Errorf("du said %d bytes, and the drop freed %d", copies[0].Bytes, freed)
	}
}

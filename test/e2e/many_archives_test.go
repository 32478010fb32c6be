package e2e

import (
	"os"
	"regexp"
	"slices"
	"testing"

	"worktree-care/test/sandbox"
)

const archivesDir = ".local/share/git-worktree-care/archives"

// archived removes a new worktree after running script in it, and returns the id of its archive.
func archived(w *sandbox.World, name, script string) string {
	w.T.Helper()
	w.Add(name, script)
	w.Care("remove", "--force", name).OK()
	return w.Archives()[0].ID
}

// touchedArchives runs a script, and returns the ids of the archives in whose folders it looked at anything.
func touchedArchives(w *sandbox.World, script string) []string {
	w.T.Helper()
	w.Run("strace", "-f", "-o", w.Path("trace"), "-e", "trace=%file", "sh", "-ec", script).OK()
	trace, err := os.ReadFile(w.Path("trace"))
	sandbox.Must(w.T, err)
	var ids []string
	for _, match := range regexp.MustCompile(`/archives/(\d{8}-[0-9a-f]{8})`).FindAllSubmatch(trace, -1) {
		ids = append(ids, string(match[1]))
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func TestFrequentCommandsReadNoArchiveThatTheyDoNotNeed(t *testing.T) {
	w := sandbox.New(t)
	w.Need("strace")
	if r := w.Run("strace", "-o", os.DevNull, "true"); r.Code != 0 {
		t.Skip("cannot trace: ", r.Stderr)
	}
	archived(w, "clean", "")
	archived(w, "other", "echo note >notes")
	wanted := archived(w, "wanted", "echo note >notes")
	w.Sh("git worktree add -q -b new ~/new; git worktree add -q ~/again wanted")
	const care = sandbox.Program + " "
	sandbox.Equal(t, "read by the first list", len(touchedArchives(w, care+"list")), 3)

	w.Care("clean").OK() // the first pass after an archive has come or gone sweeps the store
	for _, script := range []string{
		care + "list",
		care + "list --all",
		"cd ~/new; " + care + "hook worktree-added",
		"cd ~/new; " + care + "session start --id one",
		care + "clean --auto",
	} {
		sandbox.Equal(t, "read by "+script, touchedArchives(w, script), nil)
	}
	const hook = "cd ~/again; " + care + "hook worktree-added | grep -q 'has archived work'"
	sandbox.Equal(t, "read for a branch with an archive", touchedArchives(w, hook), []string{wanted})
}

func TestTheIndexFollowsWhatIsDoneToArchivesByHand(t *testing.T) {
	w := sandbox.New(t)
	w.Config("soleCopyExpiry", "3d")
	id := archived(w, "wt", "echo note >notes")
	archives := w.In(archivesDir)
	for _, step := range []struct {
		script string
		warns  bool
	}{
		{`true`, true},
		{`touch -r . ~/time; mv "$1" ~/away; touch -r ~/time .`, false},
		{`mkdir "$1"`, false},
		{`head -c 100 ~/away/manifest.toml >"$1"/manifest.toml`, false},
		{`cp -R ~/away/. "$1"`, true},
		{`for file in ~/.cache/git-worktree-care/archives-*; do test -s "$file"; echo damage >"$file"; done`, true},
		{`rm -r ~/.cache; touch ~/.cache`, true},
	} {
		archives.Sh(step.script+"; sleep 0.03", id) // an index of a folder that has just changed is not trusted
		warning := w.Care("list").OK().Stderr
		sandbox.Equal(t, "a warning after "+step.script, regexp.MustCompile(id).MatchString(warning), step.warns)
	}
}

func TestAPassExpiresByTheManifestAndNotByTheIndex(t *testing.T) {
	w := sandbox.New(t)
	sound := archived(w, "sound", "")
	newer := archived(w, "newer", "")
	w.Care("list").OK()
	w.In(archivesDir).Sh(`sed '1s/.*/version = 99/' "$1"/manifest.toml >~/new; cat ~/new >"$1"/manifest.toml`, newer)
	w.Config("archiveExpiry", "0")
	w.Care("clean", "--auto").OK()
	sandbox.Equal(t, "the sound one is there", w.Exists(archivesDir+"/"+sound), false)
	sandbox.Equal(t, "the newer one is there", w.Exists(archivesDir+"/"+newer), true)
}

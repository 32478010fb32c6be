package e2e

import (
	"crypto/sha256"
	"fmt"
	"os"
	"regexp"
	"testing"
	"time"

	"worktree-care/test/sandbox"
)

type dropped struct {
	Dropped, Skipped []string
	DryRun           bool `json:"dry_run"`
}

// backdate makes an archive look as if it was written that long ago.
func backdate(w *sandbox.World, id string, by time.Duration) {
	w.T.Helper()
	file := w.Path(archivesDir + "/" + id + "/manifest.toml")
	body, err := os.ReadFile(file)
	sandbox.Must(w.T, err)
	created := "created = " + time.Now().Add(-by).UTC().Format(time.RFC3339)
	body = regexp.MustCompile(`(?m)^created = .*`).ReplaceAll(body, []byte(created))
	body = regexp.MustCompile(`# sha256 \w+\n$`).ReplaceAll(body, nil)
	sandbox.Must(w.T, os.WriteFile(file, fmt.Appendf(body, "# sha256 %x\n", sha256.Sum256(body)), 0o600))
}

func TestDropByAgeSparesOnlyCopiesAndOtherRepositories(t *testing.T) {
	w := sandbox.New(t)
	w.Sh("git clone -q ~/origin.git ~/second")
	foreign := archived(w.In("second"), "foreign", "")
	old := archived(w, "old", "")
	sole := archived(w, "sole", "echo note >notes")
	unreached := archived(w, "unreached", "commit a; git push -q origin unreached")
	young := archived(w, "young", "")
	w.Sh("git push -q origin :unreached; git branch -qD unreached")
	for i, id := range []string{unreached, sole, old, foreign} {
		backdate(w, id, time.Duration(8+i)*day)
	}
	drop := func(args ...string) dropped {
		return sandbox.Ask[dropped](w, append([]string{"archives", "drop", "--older-than", "1 Week"}, args...)...)
	}
	spared := []string{sole, unreached}

	sandbox.Equal(t, "-n", drop("-n"), dropped{[]string{old}, spared, true})
	w.Care("archives", "drop", "-n", young).OK().Says("Would drop archive " + young)
	sandbox.Equal(t, "archives after dry runs", len(w.Archives()), 5)
	sandbox.Equal(t, "no flag", drop(), dropped{[]string{old}, spared, false})
	w.Care("archives", "drop", "--older-than", "7d").OK().Says("Skipped archive "+sole, "--force")
	sandbox.Equal(t, "--force", drop("--force"), dropped{spared, []string{}, false})

	w.Sh("cp ~/second/.git/config ~/config; echo '[broken' >>~/second/.git/config")
	sandbox.Equal(t, "an unreadable repository", drop("--all"), dropped{[]string{}, []string{foreign}, false})
	w.Sh("cp ~/config ~/second/.git/config")
	sandbox.Equal(t, "--all", drop("--all"), dropped{[]string{foreign}, []string{}, false})

	w.Care("archives", "drop", "--older-than", "7d").OK().Says("No archive is that old")
	refs := w.Sh("git for-each-ref --format='%(refname)' 'refs/worktree-care-archive-*' | cut -d- -f4-")
	sandbox.Equal(t, "refs", refs, young)
	sandbox.Equal(t, "archives left", len(w.Archives()), 1)
}

func TestDropRefusesWhatIsUnclear(t *testing.T) {
	w := sandbox.New(t)
	id := archived(w, "wt", "")
	for _, age := range []string{"", "30", "6M", "never", "-1d", "soon"} {
		fails(w, 2, "usage", "archives", "drop", "--older-than="+age).Says("--older-than")
	}
	fails(w, 2, "usage", "archives", "drop")
	fails(w, 2, "usage", "archives", "drop", "--all", id)
	fails(w, 2, "usage", "archives", "drop", "--force", id)
	fails(w, 2, "usage", "archives", "drop", "--older-than", "0", id)
	sandbox.Equal(t, "archives left", len(w.Archives()), 1)
}

package e2e

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"worktree-care/test/sandbox"
)

// report is `list` without the parts that the passing of time changes.
func report(w *sandbox.World) (worktrees []map[string]any) {
	w.T.Helper()
	worktrees = sandbox.Ask[struct{ Worktrees []map[string]any }](w, "list").Worktrees
	for _, wt := range worktrees {
		wt["detail"], _, _ = strings.Cut(fmt.Sprint(wt["detail"]), "; idle")
		wt["detail"], _, _ = strings.Cut(fmt.Sprint(wt["detail"]), "used ")
		delete(wt, "removal_due")
	}
	return worktrees
}

// statusCalls counts how often a command runs `git status`. Like World.Care, it goes through git, which puts its
// own copy first on PATH. The cache holds only for the git that filled it.
func statusCalls(w *sandbox.World, command string) int {
	w.T.Helper()
	trace := w.Sh(`rm -f ~/trace; GIT_TRACE=~/trace git worktree-care "$1" >/dev/null; cat ~/trace`, command)
	return strings.Count(trace, " status --porcelain")
}

// cached returns a world whose one worktree is in the cache.
func cached(t *testing.T) *sandbox.World {
	w := sandbox.New(t).NoWaits()
	w.Add("topic", "commit src/work; build; echo x >loose; echo x >.env")
	awaitCache(t, w)
	return w
}

func awaitCache(t *testing.T, w *sandbox.World) {
	for deadline := time.Now().Add(time.Minute); statusCalls(w, "list") > 0; time.Sleep(time.Second) {
		if time.Now().After(deadline) {
			t.Fatal("the worktree is never cached")
		}
	}
}

// manyDependencies has more files than a report looks at again. The empty one is the least likely to be among those.
const manyDependencies = `mkdir -p node_modules/a/b; cd node_modules/a/b; for n in $(seq 600); do echo $n >$n; done; : >empty`

func cachedWithManyDependencies(t *testing.T) *sandbox.World {
	w := sandbox.New(t)
	w.Add("topic", manyDependencies)
	age(w, "topic", 30*day)
	w.In("topic").Sh("git status")
	age(w, "topic", 30*day)
	awaitCache(t, w)
	return w
}

func TestAReportSeesChangesDeepInBuildOutput(t *testing.T) {
	for name, change := range map[string]string{
		"a new file":         "echo x >new",
		"a deletion":         "rm empty",
		"a replaced file":    "seq 9999 >~/new; mv ~/new empty",
		"links from outside": "mkdir ~/links; ln 1* 2* ~/links",
	} {
		t.Run(name, func(t *testing.T) {
			w := cachedWithManyDependencies(t)
			before := report(w)
			w.In("topic/node_modules/a/b").Sh(change)
			after := report(w)
			w.Sh(`rm -r "$XDG_CACHE_HOME"`)
			sandbox.Equal(t, "list", after, report(w))
			if reflect.DeepEqual(before, after) {
				t.Error("the change shows in no list, so this case proves nothing")
			}
		})
	}
}

func TestOnlyAReportTrustsTheFoldersOfBuildOutput(t *testing.T) {
	w := cachedWithManyDependencies(t)
	w.Sh("echo patch >>~/topic/node_modules/a/b/empty")
	sandbox.Equal(t, "the action of a list that trusts the folders", w.List()[0].Action, "remove")
	cleaned(w, verdicts{"topic": "keep recent"})
	sandbox.Equal(t, "the reason of status", w.Status("topic").Reason, "recent")
	sandbox.Equal(t, "the patch", w.Sh("cat ~/topic/node_modules/a/b/empty"), "patch")
}

func TestCachedAndUncachedListsAgree(t *testing.T) {
	for name, change := range map[string]string{
		"same size, mtime put back": "cp -p file ~/old; tr 1 2 <~/old >file; touch -r ~/old file",
		"a new file, deep":          "echo x >src/new",
		"a deletion":                "rm src/work",
		"a mode":                    "chmod +x file",
		"staging":                   "git add loose",
		"more build output":         "build node_modules/more",
		"a link from outside":       "ln node_modules/pkg/blob ~/link",
		"the branch moved":          "git update-ref refs/heads/topic main",
		"a push":                    "git push -q origin topic",
		"a merge":                   "cd ~/repo; git merge -q topic",
		"info/exclude":              "echo loose >>~/repo/.git/info/exclude",
		"the user's ignore file":    "mkdir -p ~/.config/git; echo loose >~/.config/git/ignore",
		"our config":                "git config worktreeCare.maxArchiveSize 1",
	} {
		t.Run(name, func(t *testing.T) {
			w := cached(t)
			before := report(w)
			w.In("topic").Sh(change)
			after := report(w)
			w.Sh(`rm -r "$XDG_CACHE_HOME"`)
			sandbox.Equal(t, "list", after, report(w))
			if reflect.DeepEqual(before, after) {
				t.Error("the change shows in no list, so this case proves nothing")
			}
		})
	}
}

func TestAPromptsGitStatusDoesNotEmptyTheCache(t *testing.T) {
	w := cached(t)
	w.Sh("touch .git/worktrees/topic/index.lock; rm .git/worktrees/topic/index.lock")
	sandbox.Equal(t, "status calls", statusCalls(w, "list"), 0)
}

func TestADamagedCacheIsOnlyAMiss(t *testing.T) {
	w := cached(t)
	want := report(w)
	for _, damage := range []string{`: >"$f"`, `head -c 99 "$f" >~/cut; mv ~/cut "$f"`, `LC_ALL=C sed 's/node_modules/node_modulez/' "$f" >~/cut; mv ~/cut "$f"`, `rm "$f"; mkdir "$f"`} {
		w.Sh(`f=$(echo "$XDG_CACHE_HOME"/git-worktree-care/*); ` + damage)
		sandbox.Equal(t, "list after "+damage, report(w), want)
	}
}

func TestARemovalNeverRestsOnTheCache(t *testing.T) {
	w := cached(t)
	sandbox.Equal(t, "status calls", statusCalls(w, "clean"), 1)
	sandbox.Equal(t, "it is there", w.Exists("topic"), false)
}

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

const (
	// crate has compiler output, and local work that keeps its worktree.
	crate = "touch Cargo.toml; build target/debug/deps\n"
	// locked is an install, with the lock file that it is for.
	locked = "echo 1 >package-lock.json; build; mkdir node_modules/.cache; echo old | tee node_modules/.cache/both >node_modules/.cache/old\n"
	// caches are what tools leave where node_modules was.
	caches = "mkdir -p ~/wt/node_modules; cd ~/wt/node_modules; mkdir .cache .some-tool; echo new | tee .cache/both >.some-tool/new; cd ~/repo\n"
)

func TestCachesAreNoInstall(t *testing.T) {
	for name, script := range map[string]string{
		"open":                "care open wt",
		"after another trim":  "care trim wt; care restore wt",
		"after a removal":     "care remove -f wt; care restore wt",
		"after two of them":   "care remove -f wt; care open wt; care remove -f wt; care open wt",
		"an empty one, again": "mv ~/wt/node_modules ~/aside; mkdir ~/wt/node_modules; care trim wt; mv ~/aside/.[cs]* ~/wt/node_modules; care open wt",
	} {
		t.Run(name, func(t *testing.T) {
			w := trimming(t)
			w.Add("wt", locked)
			w.Sh("care trim wt; " + caches + script)
			requireInstallAndCaches(w)
		})
	}
}

func requireInstallAndCaches(w *sandbox.World) {
	w.T.Helper()
	got := w.In("wt/node_modules").Sh("ls pkg; grep -r . .cache .some-tool | sort; ls -A ~ | grep worktree-care || true")
	sandbox.Equal(w.T, "node_modules", got, "blob\n.cache/both:new\n.cache/old:old\n.some-tool/new:new")
}

func TestAKillLosesNoCache(t *testing.T) {
	w := trimming(t)
	w.Add("wt", locked)
	const again = "care trim wt; " + caches
	w.Sh(again)
	w.Faulty("FAULT_TRACE="+w.Path("trace")).Run("git-worktree-care", "restore", "wt").OK()
	for _, step := range strings.Fields(w.Sh(`grep -n '^rename$' ~/trace | cut -d: -f1 | head -n 3`)) {
		w.Sh("rm -r ~/wt/node_modules/.some-tool; " + again)
		w.Faulty("FAULT_KILL_AT="+step).Run("git-worktree-care", "restore", "wt").Exit(137)
		w.Care("open", "wt").OK()
		requireInstallAndCaches(w)
	}
}

func TestAChangedLockFileIsTold(t *testing.T) {
	w := trimming(t)
	w.Add("wt", locked+"mkdir part; cd part; touch package.json; build")
	const note = "package-lock.json has changed since node_modules was installed"
	w.Sh("care trim wt")
	w.Care("open", "wt").OK().StderrIs("Restored node_modules, part/node_modules in ~/wt.\n")
	w.Sh("care trim wt; echo 2 >~/wt/package-lock.json")
	w.Care("open", "wt").OK().StderrSays(note, "cd "+w.Path("wt")+" && npm ci")
	w.Sh("care trim wt; echo 3 >~/wt/package-lock.json; care remove -f wt")
	w.Care("restore", "wt").OK().Says(note)

	w.In("wt").Sh("cd ~/repo; care trim wt; cd ~/wt; echo 4 >package-lock.json; build; care open .")
	sandbox.Equal(t, "an old folder is back in a workspace that was installed anew", w.Exists("wt/part/node_modules"), false)
}

func TestTheOutputNamesWhatToRun(t *testing.T) {
	w := trimming(t)
	w.Add("wt", locked+`printf '.next\n__pycache__\n' >>.gitignore; build .next; mkdir __pycache__; touch __pycache__/a.pyc
		mkdir 'my crate'; cd 'my crate';`+crate+"build target/release/deps; echo data >target/dev.db")
	type missing struct {
		Missing  []struct{ Path string }
		Commands []string
	}
	cargo := fmt.Sprintf("cd '%s/my crate' && cargo build", w.Path("wt"))
	npm := "cd " + w.Path("wt") + " && npm "
	want := missing{Missing: []struct{ Path string }{{"my crate/target"}, {".next"}}, Commands: []string{cargo, npm + "run build"}}

	w.Sh("care trim wt")
	sandbox.Equal(t, "after a trim", sandbox.Ask[missing](w, "restore", "wt"), want)
	w.Care("open", "wt").OK().StdoutIs(w.Path("wt")+"\n").StderrSays("my crate/target (", cargo)
	w.Care("restore", "wt").OK().StdoutSays("the store has nothing", cargo)
	w.Sh("care remove -f wt")
	sandbox.Equal(t, "after a removal", sandbox.Ask[missing](w, "open", "wt"), want)
	fails(w, 3, "occupied", "restore", "wt")

	w.Sh("care remove -f wt")
	got := sandbox.Ask[missing](w, "restore", "wt", "--no-dependencies")
	sandbox.Equal(t, "the installer comes first", got.Commands, append([]string{npm + "ci"}, want.Commands...))
	w.In("wt").Sh("build; build .next; build 'my crate/target/debug/deps'")
	w.Care("open", "wt").OK().StderrIs("")
}

func TestPostRestore(t *testing.T) {
	w := trimming(t)
	w.Add("wt", crate+"build")
	w.Sh(`git config extensions.worktreeConfig true; git -C ~/wt config --worktree worktreeCare.postRestore 'touch ~/own'`)
	w.Config("postRestore", `ls node_modules; cat; git worktree-care open . && echo "$WORKTREE_CARE_BRANCH" >>~/runs; test ! -e ~/fail`)
	runs := func() string { return w.Sh("paste -sd' ' ~/runs; : >~/runs") }

	w.Sh("care remove -f wt")
	w.Try("echo input | care open wt -- cat").OK().StdoutIs("input\n").StderrSays("pkg")
	w.Sh("care open wt")
	sandbox.Equal(t, "after a removal", runs(), "wt")

	w.Sh("rm -r ~/wt/node_modules; build ~/wt/target/debug/deps; care trim wt; touch ~/fail")
	w.Care("open", "wt", "--", "true").OK().StderrSays("postRestore exited with 1", "cargo build")
	fails(w, 1, "post-restore", "restore", "wt")
	w.Sh("rm ~/fail; care session start --id s --cwd ~/wt; care open wt")
	sandbox.Equal(t, "until it succeeds", runs(), "wt wt wt")
	sandbox.Equal(t, "the worktree's own command ran", w.Exists("own"), false)
}

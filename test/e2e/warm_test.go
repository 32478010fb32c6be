package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"worktree-care/test/sandbox"
)

// npmProject commits a project with the workspace packages/a.
const npmProject = `
mkdir -p packages/a; echo '{"name": "a"}' >packages/a/package.json
echo '{"workspaces": ["packages/*"]}' >package.json
echo '{"packages": {"": {}, "packages/a": {}, "node_modules/a": {"link": true}, "node_modules/p": {"version": "1"},
	"packages/a/node_modules/p": {"version": "2"}}}' >package-lock.json
git add -A; git commit -qm npm
`

// npmInstall installs that project as npm would have, an hour ago.
const npmInstall = `
mkdir -p node_modules/p/empty node_modules/.bin packages/a/node_modules/p
seq 5000 >node_modules/p/index.js; : >node_modules/p/nothing; echo two >packages/a/node_modules/p/index.js
echo '#!/bin/sh' >node_modules/p/cli; chmod 777 node_modules/p/cli
ln -s ../p/cli node_modules/.bin/p; ln -s ../packages/a node_modules/a
cp package-lock.json node_modules/.package-lock.json
backdate() { find . -name .git -prune -o -exec touch -h -t "$(ago 3600)" {} +; }
backdate
`

func withInstall(t *testing.T) *sandbox.World {
	t.Helper()
	w := idle(t)
	w.Sh(npmProject + npmInstall)
	return w
}

type warmed struct {
	Folders []struct {
		Path, Method, From string
		LeftOut            []string `json:"left_out"`
	}
	Present []string
	Skipped []struct{ Path, Command string }
}

// gifts describes each folder as "PATH METHOD DONOR".
func (w warmed) gifts() []string {
	var gifts []string
	for _, f := range w.Folders {
		gifts = append(gifts, f.Path+" "+f.Method+" "+filepath.Base(f.From))
	}
	return gifts
}

// installOf lists the names, types, modes, links and bytes of a checkout's dependency folders.
func installOf(w *sandbox.World, dir string) string {
	w.T.Helper()
	return w.In(dir).Sh(`set -- node_modules packages/a/node_modules
		find "$@" | perl -lne 'print join " ", $_, (lstat)[2], readlink' | sort; find "$@" -type f -exec cksum {} + | sort`)
}

func TestWarmGivesAWholeInstall(t *testing.T) {
	w := withInstall(t)
	want := installOf(w, "repo")
	w.Sh("mkdir node_modules/.vite; pwd >node_modules/.vite/deps")
	w.Add("wt", "")
	got := sandbox.Ask[warmed](w.In("wt/packages"), "warm")
	sandbox.Equal(t, "the folders", len(got.Folders), 2)
	sandbox.Equal(t, "what was left out", got.Folders[1].LeftOut, []string{"node_modules/.vite"})
	sandbox.Equal(t, "the install", installOf(w, "wt"), want)
	sandbox.Equal(t, "the workspace", w.In("wt").Sh("cd -P node_modules/a; pwd"), w.Path("wt/packages/a"))

	w.In("wt").Sh("echo mine >>node_modules/p/index.js; chmod 700 node_modules/p/cli")
	w.Sh("rm -r node_modules/.vite")
	sandbox.Equal(t, "the donor after an edit", installOf(w, "repo"), want)
	edited := installOf(w, "wt")
	w.Care("warm", "wt").OK().StdoutSays("node_modules is there already")
	sandbox.Equal(t, "the install after warming again", installOf(w, "wt"), edited)
}

func TestWarmTakesNoCacheForAnInstall(t *testing.T) {
	w := withInstall(t)
	w.Sh("mkdir node_modules/.prisma")
	w.Add("wt", "for m in . packages/a; do mkdir -p $m/node_modules/.vite; echo own >$m/node_modules/.vite/deps; done")
	w.Care("warm", "wt").OK().StdoutSays("npx prisma generate")
	w.In("wt").Sh("for m in node_modules packages/a/node_modules; do grep -q own $m/.vite/deps; ls $m/p; done")
}

func TestWarmRefusesADonorThatMayDiffer(t *testing.T) {
	const stamp = "node_modules/.package-lock.json"
	const addPatch = "mkdir patches; echo fix >patches/p.patch; "
	const byYarn = "rm " + stamp + "; >node_modules/.yarn-integrity echo "
	cases := map[string]struct{ donor, worktree, reason string }{
		"another lock file":  {"", "echo >>package-lock.json", "its package-lock.json differs"},
		"another manifest":   {"", `sed_in 's/{/{"overrides": {"p": "3"}, /' package.json`, "its package.json differs"},
		"another workspace":  {"", `echo '{"name": "b"}' >packages/a/package.json`, "its packages/a/package.json differs"},
		"another Node":       {"", "echo 22 >.nvmrc", "its .nvmrc differs"},
		"a patch it lacks":   {"", addPatch, "its patches/p.patch differs"},
		"a patch of its own": {addPatch + "backdate", "", "further lock files, manifests or patches"},
		"a newer patch":      {addPatch, addPatch, "older than its lock file or its patches"},
		"a newer lock file":  {"touch package-lock.json", "", "older than its lock file"},
		"an edit":            {"echo mine >>packages/a/node_modules/p/index.js", "", "an edit to packages/a/node_modules/p"},
		"a prompt edit":      {"touch_after " + stamp + " 3 node_modules/p/cli", "", "an edit to node_modules/p/cli"},
		"a deleted file":     {"rm node_modules/p/cli", "", "a change in the folder node_modules/p"},
		"a deleted package":  {"rm -r node_modules/p", "", "it lacks node_modules/p"},
		"a later link":       {"ln -s p node_modules/q", "", "a link that was made later"},
		"an absolute link":   {"ln -s ~/repo/packages/a node_modules/b; backdate", "", "node_modules/b links to"},
		"a link outwards":    {"ln -s ../../lib node_modules/b; backdate", "", "node_modules/b links to"},
		"a clone":            {"mkdir node_modules/p/.git; backdate", "", "it has a clone"},
		"a linked folder":    {"mv node_modules ignored; ln -s ignored node_modules", "", "is a link"},
		"no stamp":           {"rm " + stamp, "", "neither npm nor yarn"},
		"pnpm":               {"touch node_modules/.modules.yaml; backdate", "", "neither npm nor yarn"},
		"another version":    {`sed_in 's/"1"/"3"/' ` + stamp, "", "its node_modules/p is not as its lock file says"},
		"a part":             {`sed_in 's|"node_modules/p": {[^}]*},||' ` + stamp, "", "it lacks node_modules/p"},
		"another platform":   {`sed_in 's/"1"/&, "os": ["win32"]/' ` + stamp, "", "another platform"},
		"yarn elsewhere":     {byYarn + `'{"systemParams": "win32-x64-115"}'`, "", "another platform"},
		"yarn in production": {byYarn + `'{"flags": ["production"]}'`, "", "the packages for development"},
	}
	w := idle(t)
	w.Sh(npmProject)
	w.Add("wt", "")
	const reset = "git checkout -q .; git clean -qffdx; "
	for name, c := range cases {
		t.Log(name)
		w.Sh(reset + npmInstall + c.donor)
		w.In("wt").Sh(reset + c.worktree)
		w.Care("warm", "wt").Exit(1).StdoutSays(c.reason, "npm ci")
		sandbox.Equal(t, name+": a folder is there", w.Exists("wt/node_modules") || w.Exists("wt/packages/a/node_modules"), false)
	}
}

func TestWarmTakesAnInstallOfYarn(t *testing.T) {
	w := idle(t)
	w.Sh(npmProject + `echo '{"workspaces": {"packages": ["./packages/**"]}}' >package.json
		echo '# yarn' >yarn.lock; git add -A; git commit -qm yarn` + npmInstall + `
		git rm -q package-lock.json; git commit -qm yarn; mv node_modules/.package-lock.json node_modules/.yarn-state.yml
		touch_after yarn.lock 5 node_modules/p/cli`)
	w.Add("wt", "")
	w.Care("warm", "wt").OK()
	sandbox.Equal(t, "the install", installOf(w, "wt"), installOf(w, "repo"))
}

func TestWarmSaysWhatToRunForTheRest(t *testing.T) {
	w := withInstall(t)
	w.Sh(`mkdir -p api examples/x; touch Cargo.toml api/uv.lock examples/x/yarn.lock examples/x/package.json
		git add -A; git commit -qm more; mkdir -p target/debug api/env; touch api/env/pyvenv.cfg`)
	w.Add("wt", "")
	got := sandbox.Ask[warmed](w, "warm", "wt")
	sandbox.Equal(t, "what was skipped", got.Skipped, []struct{ Path, Command string }{{"target", "cargo build"}, {"api/env", "uv sync"}})
	sandbox.Equal(t, "one of them is there", w.Exists("wt/target") || w.Exists("wt/api/env"), false)

	w.Add("pnpm", "git mv package-lock.json pnpm-lock.yaml")
	fails(w, 1, "no-donor", "warm", "pnpm").StdoutSays("pnpm install")
	fails(w, 3, "main", "warm")
}

func TestWarmFromTheStore(t *testing.T) {
	for _, command := range []string{"trim", "remove"} {
		t.Run(command, func(t *testing.T) {
			w := idle(t)
			w.Sh(npmProject)
			w.Add("edited", npmInstall+"echo mine >>node_modules/p/index.js")
			w.Add("stale", npmInstall+"touch package-lock.json")
			w.Add("old", npmInstall)
			want := installOf(w, "old")
			w.In("old").Sh("mkdir node_modules/.cache; pwd >node_modules/.cache/x")
			w.Add("wt", "")
			w.Care(command, "edited", "stale").OK()
			w.Sh("mv ~/old/node_modules ~/aside")
			fails(w, 1, "no-donor", "warm", "wt")
			w.Sh("mv ~/aside ~/old/node_modules")
			w.Care(command, "old").OK()

			w.Add("other", "echo >>package-lock.json")
			fails(w, 1, "no-donor", "warm", "other")
			got := sandbox.Ask[warmed](w, "warm", "wt")
			sandbox.Equal(t, "the folders", got.gifts(), []string{"packages/a/node_modules unpack old", "node_modules unpack old"})
			sandbox.Equal(t, "the install", installOf(w, "wt"), want)
			if command == "trim" {
				fails(w, 1, "no-donor", "warm", "edited").StdoutSays("restore")
			}
		})
	}
}

func TestAWarmedFolderIsNoSignOfLifeOrOfAnEdit(t *testing.T) {
	w := withInstall(t)
	// Each is the only donor of the next, and the last has only the store.
	for _, name := range []string{"first", "second", "third"} {
		w.Add(name, "")
		age(w, name, 30*day)
		w.Care("warm", name).OK()
		status := sandbox.Ask[struct {
			LastActivity time.Time `json:"last_activity"`
		}](w, "status", name)
		sandbox.Equal(t, name+" is still idle", time.Since(status.LastActivity) > 29*day, true)
		w.Sh("rm -rf node_modules")
		if name == "second" {
			w.Care("trim", "first", "second").OK()
		}
	}
	w.In("third").Sh("echo mine >>node_modules/p/index.js")
	w.Care("trim", "third").OK()
	soleCopies := map[string]bool{}
	for _, trim := range sandbox.Ask[struct{ Trims []sandbox.Archive }](w, "archives").Trims {
		soleCopies[filepath.Base(trim.Path)] = trim.SoleCopy
	}
	sandbox.Equal(t, "which hold an edit", soleCopies, map[string]bool{"first": false, "second": false, "third": true})
}

func TestWarmingOnTheWay(t *testing.T) {
	w := withInstall(t)
	isWarm := func(args ...string) bool {
		path := strings.TrimSpace(w.Care(append([]string{"new"}, args...)...).OK().Stdout)
		sandbox.Equal(t, "stdout is the path", w.Exists(path), true)
		return w.Exists(path + "/node_modules/p")
	}
	startsWarm := func(name string) bool {
		w.Add(name, "")
		w.Care("session", "start", "--id", name, "--cwd", w.Path(name+"/packages")).OK()
		return w.Exists(name + "/node_modules/p")
	}
	sandbox.Equal(t, "new", isWarm("plain"), false)
	sandbox.Equal(t, "a session", startsWarm("cold"), false)
	sandbox.Equal(t, "new --attach --warm", isWarm("--attach", w.Path("cold"), "--warm"), true)
	w.With("GIT_CONFIG_PARAMETERS='worktreeCare.postCreate=test -d node_modules/p'").Care("new", "asked", "--warm").OK().
		StderrSays("node_modules from ~/repo")
	w.Config("warm", "true")
	sandbox.Equal(t, "new, with the config", isWarm("unasked"), true)
	sandbox.Equal(t, "new --warm=false", isWarm("refused", "--warm=false"), false)
	sandbox.Equal(t, "a session, with the config", startsWarm("warm"), true)

	sandbox.Must(t, os.WriteFile(w.Path("repo/package-lock.json"), []byte("{}"), 0o644))
	w.Sh("git commit -qam lock")
	w.Care("new", "alone", "--warm").OK().StderrSays("npm ci")
}

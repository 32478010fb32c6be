package inventory_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
	"worktree-care/internal/state"
	"worktree-care/test/sandbox"
)

func TestMain(m *testing.M) { sandbox.Main(m) }

const setUp = `printf '%s\n' target build .build .venv cache >>.gitignore
	# Bash spells out the braces, which sh leaves alone.
	put() { for f in $(bash -c "echo $*"); do mkdir -p "$(dirname "$f")"; echo content >"$f"; done; }
	installed() { find "$1" -exec touch -d 2020-01-01T00:00:00 {} +; }
	`

// inspect runs a script in a new worktree, and gathers its facts as an action would.
func inspect(t *testing.T, script string) (*sandbox.World, *inventory.Worktree) {
	t.Helper()
	w := sandbox.Another(t).Seed()
	w = w.In(w.Repo)
	for _, variable := range w.Env {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	path := w.Add("wt", setUp+script)
	dirs, err := state.FindDirs()
	sandbox.Must(t, err)
	repo, err := inventory.Open(t.Context(), w.Repo+"/.git")
	sandbox.Must(t, err)
	linked, err := repo.Worktrees()
	sandbox.Must(t, err)
	for _, one := range linked {
		if one.Path == path {
			return w, inventory.Scanner{Dirs: dirs}.Inspect(t.Context(), repo, one)
		}
	}
	t.Fatal("git does not list the worktree")
	return nil, nil
}

func TestClasses(t *testing.T) {
	const cmake = "put CMakeLists.txt build/CMakeCache.txt build/CMakeFiles/a.o; "
	const tag = "echo 'Signature: 8a477f597d28d172789f06886806bc55' >"
	for name, c := range map[string]struct {
		script, dropped, stored string
		nested                  bool
	}{
		"a package's key": {script: "put node_modules/tls/server.key node_modules/a.db", stored: "node_modules"},
		"databases": {
			script:  "put Cargo.toml target/debug/deps/{app,a.DB,a.DB-wal,state,state-journal,pg/PG_VERSION,pg/1,com.db/a.o}",
			dropped: "target/debug/deps/app target/debug/deps/com.db",
		},
		"symbols": {
			script:  "put Cargo.toml target/{debug,release}/{app.d,app.pdb,app.dSYM/Contents/a}",
			dropped: "target/debug target/release/app.d",
		},
		"cargo's other profiles": {
			script:  "put Cargo.toml target/fast/{.cargo-lock,app.d,deps/a} target/runs/debug/log",
			dropped: "target/fast",
		},
		"a rule's own tag": {
			script:  "put Cargo.toml target/debug/app.d target/notes; " + tag + "target/CACHEDIR.TAG",
			dropped: "target/CACHEDIR.TAG target/debug",
		},
		"a tag alone":  {script: "put cache/any/thing; " + tag + "cache/CACHEDIR.TAG"},
		"a name alone": {script: "put ignored/DerivedData/subject/Logs/a.csv ignored/DerivedData/Build/a"},
		"beside a program": {
			script:  "put Cargo.toml target/release/{run.sh,saves/1,examples/notes}; for f in game examples/a saves/b; do cp /bin/sh target/release/$f; done",
			dropped: "target/release/examples/a target/release/game",
		},
		"a tag on dependencies with no marker": {script: "put ignored/.tox/a; " + tag + "ignored/.tox/CACHEDIR.TAG"},
		"buildOutput inside a rule's folder": {
			script:  "put Cargo.toml target/{mine,other}/a; git config worktreeCare.buildOutput target/mine",
			dropped: "target/mine",
		},
		"buildOutput names dependencies": {
			script: "build; git config worktreeCare.buildOutput node_modules",
			stored: "node_modules",
		},
		"programs and scripts": {
			script:  cmake + "put build/bin/deploy.sh; chmod +x build/bin/deploy.sh; cp /bin/sh build/bin/app",
			dropped: "build/CMakeCache.txt build/CMakeFiles build/bin/app",
		},
		"a toolkit that was unpacked there": {
			script:  cmake + "put build/liba.so build/torch/lib/libtorch.so; cp /bin/sh build/torch/tool",
			dropped: "build/CMakeCache.txt build/CMakeFiles build/liba.so",
		},
		"CMake outranks Gradle": {script: cmake + "put build.gradle; mkdir build/empty", dropped: "build"},
		"what stays stays ignored": {
			script:  cmake + "put build/results.h5; echo '*' >build/.gitignore",
			dropped: "build/CMakeCache.txt build/CMakeFiles",
		},
		"FetchContent": {
			script:  cmake + "put build/_deps/a-{src,build}/a.{c,o}; git clone -q ~/origin.git build/_deps/b-src",
			dropped: "build/CMakeFiles build/_deps/a-build/a.o",
			stored:  "build/_deps/a-src build/_deps/b-src",
		},
		"FetchContent's clone alone": {script: "git clone -q ~/origin.git build/_deps/b-src", stored: "build/_deps/b-src"},
		"a clone among objects": {
			script:  "put Cargo.toml target/debug/app.d; git clone -q ~/origin.git target/debug/lib",
			dropped: "target/debug/app.d",
			stored:  "target/debug/lib",
		},
		"a clone's submodule": {
			script: "git clone -q ~/origin.git node_modules/a; git -C node_modules/a submodule -q add ~/origin.git b",
			stored: "node_modules",
		},
		"the folder is a clone": {script: "put Cargo.toml; git clone -q ~/origin.git target; put target/debug/a", nested: true},
		"a clone with a worktree": {
			script: "git clone -q ~/origin.git node_modules/a; git -C node_modules/a worktree add -q ~/elsewhere",
			nested: true,
		},
		"a linked worktree": {
			script: "put Cargo.toml target/debug/a; git clone -q ~/origin.git ~/a; git -C ~/a worktree add -q ~/wt/target/b",
			nested: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, wt := inspect(t, c.script)
			var stored []string
			for _, d := range wt.Files.Dependencies {
				stored = append(stored, d.Path)
			}
			sandbox.Equal(t, "dropped", strings.Join(slices.Sorted(maps.Keys(wt.Files.Droppable)), " "), c.dropped)
			sandbox.Equal(t, "stored", strings.Join(stored, " "), c.stored)
			sandbox.Equal(t, "nested", wt.Has(policy.Nested), c.nested)
		})
	}
}

func TestOnlyCopy(t *testing.T) {
	const (
		npm    = "put node_modules/.package-lock.json node_modules/a/a.js; installed node_modules; "
		edited = `edited() { touch -d 2020-02-01T00:00:00 "$@"; }; `
		later  = edited + npm + "cd node_modules; put a/package.json; installed .; touch .package-lock.json; "
		venv   = edited + `put uv.lock .venv/pyvenv.cfg .venv/lib/python3/site-packages/{a.py,ns/{a,b}.py,{a,b}-1.dist-info/INSTALLER}
			cd .venv/lib/python3/site-packages; printf '%s,,\n' a.py ns/a.py >a-1.dist-info/RECORD
			echo ns/b.py,, >b-1.dist-info/RECORD; installed ~/wt/.venv; `
		clone  = "git clone -q ~/origin.git node_modules/a; cd node_modules/a; "
		mirror = "git clone -q --mirror ~/origin.git node_modules/a; git clone -q ~/origin.git ~/b; cd ~/b; commit x; "
	)
	for name, c := range map[string]struct{ script, want string }{
		"as installed":                    {npm + "put node_modules/.cache/a node_modules/a/__pycache__/a.pyc", ""},
		"a hand edit":                     {npm + "put node_modules/a/a.js", "an edit to node_modules/a/a.js"},
		"an edit before a later install":  {later + "edited a/a.js", "an edit to node_modules/a/a.js"},
		"the same by a rename":            {later + "edited a/a.js a", "an edit to node_modules/a/a.js"},
		"a package that came later":       {later + "edited a a/*", ""},
		"an install script":               {later + `echo '{"scripts": {"postinstall": "x"}}' >a/package.json; installed a; edited a/a.js`, ""},
		"a patch of the project's":        {later + "put ../patches/a+1.0.0.patch; edited a/a.js", ""},
		"another package's patch":         {later + "put ../patches/data+1.0.0.patch; edited a/a.js", "an edit to node_modules/a/a.js"},
		"older files of a store":          {later + "mv .package-lock.json .modules.yaml; installed .; edited a a/a.js .modules.yaml .", ""},
		"an edit through a link":          {later + "ln a/a.js ~/store; edited a/a.js", "an edit to node_modules/a/a.js"},
		"a namespace of Python":           {venv + "edited ns/b.py b-1.dist-info/*", ""},
		"a module before a later install": {venv + "edited a.py b-1.dist-info/*", "an edit to .venv/lib/python3/site-packages/a.py"},
		"a plain clone":                   {clone + "put .fetch", ""},
		"an edited clone":                 {clone + "put file", "an edit in node_modules/a"},
		"a new file":                      {clone + "put new", "an edit in node_modules/a"},
		"a stash":                         {clone + "put file; git stash -q", "a commit in node_modules/a"},
		"a tagged commit":                 {clone + "commit x; git tag mine", "a commit in node_modules/a"},
		"a pushed commit":                 {clone + "commit x; git push -q", ""},
		"one fetched by id":               {"git init -q node_modules/a; cd node_modules/a; git fetch -q ~/origin.git HEAD; git checkout -q FETCH_HEAD", ""},
		"a fetched mirror":                {mirror + "git push -q; git -C ~/wt/node_modules/a fetch -q", ""},
		"a push to mirror":                {mirror + "git push -q ~/wt/node_modules/a HEAD", "a commit in node_modules/a"},
		"a damaged clone":                 {clone + "echo bad >.git/HEAD", "a clone that git cannot read, node_modules/a"},
	} {
		t.Run(name, func(t *testing.T) {
			_, wt := inspect(t, c.script)
			sandbox.Equal(t, "only copy", wt.Files.Dependencies[0].OnlyCopy, c.want)
		})
	}
}

func TestLookingAtACloneRunsNoneOfItsCommands(t *testing.T) {
	w, wt := inspect(t, `git clone -q ~/origin.git node_modules/a; cd node_modules/a
		git config core.fsmonitor 'touch ~/ran'; git config filter.x.clean 'touch ~/ran; cat'
		echo '* filter=x' >.git/info/attributes; installed file`)
	sandbox.Equal(t, "dependency folders", len(wt.Files.Dependencies), 1)
	sandbox.Equal(t, "a command ran", w.Exists("ran"), false)
	w.Sh("git -C ~/wt/node_modules/a status")
	sandbox.Equal(t, "plain git runs one", w.Exists("ran"), true)
}

func TestInstallerAndCommand(t *testing.T) {
	for name, c := range map[string]struct{ script, installer, command string }{
		"npm":              {"put package-lock.json node_modules/.package-lock.json", "", "npm ci"},
		"pnpm":             {"put pnpm-lock.yaml node_modules/.modules.yaml", "pnpm", "pnpm install"},
		"a lock alone":     {"put pnpm-lock.yaml node_modules/a/a.js", "", "pnpm install"},
		"bun":              {"put bun.lock node_modules/a/a.js", "bun", "bun install"},
		"npm after bun":    {"put bun.lock node_modules/.package-lock.json", "", "bun install"},
		"in a workspace":   {"put yarn.lock a/package.json a/node_modules/b/b.js", "", "yarn"},
		"uv":               {`put uv.lock .venv/pyvenv.cfg; echo 'uv = 0.9.0' >>.venv/pyvenv.cfg`, "uv", "uv sync"},
		"python's own way": {"put requirements.txt .venv/pyvenv.cfg", "", "pip install -r requirements.txt"},
	} {
		t.Run(name, func(t *testing.T) {
			_, wt := inspect(t, c.script+"; installed .")
			d := wt.Files.Dependencies[0]
			sandbox.Equal(t, "installer", d.Installer, c.installer)
			sandbox.Equal(t, "command", wt.BuildFolders[0].Command, c.command)
		})
	}
}

func TestWhatNoArchiveCanTakeIsNoDependencyFolder(t *testing.T) {
	sandbox.Another(t).NeedRoot()
	_, wt := inspect(t, `put Cargo.toml node_modules/a; git clone -q ~/origin.git target/lib
		for dir in node_modules target/lib; do mknod $dir/device c 0 0; done`)
	sandbox.Equal(t, "dependency folders", len(wt.Files.Dependencies), 0)
	sandbox.Equal(t, "undeletable", wt.Has(policy.Undeletable), true)
}

package e2e

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"

	"worktree-care/test/sandbox"
)

// ecosystem is one kind of build output. Its lists are separated by spaces.
type ecosystem struct {
	folders, beside string
	inside          string // a file that must be there, by its path from the folder
	made            string // a file that the tool makes there
	left            string // a file that a person leaves there, where the rule tells the two apart
}

const (
	pythonMarkers = "requirements.txt dev-requirements.txt uv.lock poetry.lock pdm.lock Pipfile.lock pylock.toml " +
		"requirements-dev.lock pyproject.toml setup.py"
	gradleMarkers = "build.gradle build.gradle.kts settings.gradle settings.gradle.kts"
	dotnetMarkers = "App.csproj App.fsproj App.vbproj"
	unityMarker   = "ProjectSettings/ProjectVersion.txt"
)

// The two tables are written apart from the program's, so that a slip in either shows.

var dependencyFolders = []ecosystem{
	{folders: "node_modules", beside: "package.json deno.json deno.jsonc pnpm-workspace.yaml"},
	{folders: ".yarn/cache .yarn/unplugged", beside: "package.json"},
	{folders: ".vscode-test", beside: "package.json"},
	{
		folders: ".build/checkouts .build/repositories .build/artifacts .build/registry .build/prebuilts",
		beside:  "Package.swift",
	},
	{folders: "SourcePackages", inside: "workspace-state.json"},
	{folders: "Pods", beside: "Podfile"},
	{folders: "Carthage/Build Carthage/Checkouts", beside: "Cartfile Cartfile.resolved"},
	{folders: ".venv .direnv/py312", beside: pythonMarkers, inside: "pyvenv.cfg"},
	{folders: "env", beside: "environment.yml environment.yaml conda-lock.yml", inside: "conda-meta/history"},
	{folders: ".pixi/envs", beside: "pixi.toml pixi.lock"},
	{folders: ".tox", beside: "tox.ini tox.toml pyproject.toml setup.cfg"},
	{folders: ".nox", beside: "noxfile.py"},
	{folders: "_deps/fmt-src _deps/fmt-subbuild"},
	{folders: "vcpkg_installed", inside: "vcpkg/status"},
	{folders: "deps", beside: "mix.exs"},
	{folders: "_build/default/lib _build/default/plugins", beside: "rebar.config"},
	{folders: ".lake/packages", beside: "lakefile.lean lakefile.toml"},
	{folders: "vendor", beside: "composer.json"},
	{folders: "vendor/bundle", beside: "Gemfile"},
	{folders: "vendor", beside: "go.mod go.work", inside: "modules.txt"},
	{folders: ".terraform/providers .terraform/modules", beside: "main.tf main.tf.json .terraform.lock.hcl"},
	{folders: ".terragrunt-cache", beside: "terragrunt.hcl"},
	{folders: "Library/PackageCache", beside: unityMarker},
}

var compilerFolders = []ecosystem{
	{
		".next .nuxt .svelte-kit .parcel-cache .vite .angular/cache .nx/cache .nx/workspace-data",
		"package.json", "", "cache/0.pack", "",
	},
	{".output", "package.json", "nitro.json", "server/index.mjs", ".data/kv/user"},
	{".astro", "package.json", "", "types.d.ts", "settings.json"},
	{".expo", "package.json", "", "web/cache/icon.png", "settings.json"},
	{".turbo", "package.json turbo.json", "", "cache/1.tar.zst", "config.json"},
	{"target", "Cargo.toml", "", "x86_64-unknown-linux-musl/debug/libapp.rlib", "x86_64-unknown-linux-musl/debug/saves/1.dat"},
	{"target", "pom.xml", "", "classes/A.class", "classes/uploads/photo.jpg"},
	{"target core/target modules/core/target", "build.sbt", "", "scala-2.13/classes/A.class", "scala-2.13/classes/results.csv"},
	{"build", gradleMarkers, "", "intermediates/dex/classes.dex", "outputs/mapping/release/mapping.txt"},
	{".gradle", gradleMarkers, "", "8.5/fileHashes/fileHashes.bin", "gradle.properties"},
	{".cxx .externalNativeBuild", "build.gradle build.gradle.kts", "", "Debug/1a/x86/a.o", ""},
	{".build", "Package.swift", "", "out/Products/Debug/a.o", "out/Products/Debug/notes.md"},
	{
		"build DerivedData", "App.xcodeproj/project.pbxproj App.xcworkspace/contents.xcworkspacedata", "",
		"App-abc/Build/Products/Debug/App.app/App", "App-abc/Build/Products/Debug/saved.json",
	},
	{"__pycache__", "", "", "a.cpython-312.pyc", "notes.md"},
	{".pytest_cache .mypy_cache .ruff_cache", "", "", "3.12/cache.db", "d/results.csv"},
	{"cmake-build-debug build/release out/build/x64", "CMakeLists.txt", "CMakeCache.txt", "lib/a.a", "run1/Makefile"},
	{}, // Meson is known only by what is inside
	{".zig-cache zig-cache", "build.zig", "", "o/1a/app.o", "notes.md"},
	{"zig-out", "build.zig", "", "lib/libapp.a", "bin/save.dat"},
	{".dart_tool", "pubspec.yaml", "", "flutter_build/1a/app.dill", "chrome-device/Default/Cookies"},
	{"build", "pubspec.yaml", "", "web/main.dart.js", "web/CNAME"},
	{"_build", "mix.exs", "", "dev/lib/app/ebin/app.app", "dev/lib/app/priv/uploads/a.png"},
	{"_build", "rebar.config", "", "default/rebar3_26_plt", "default/rel/app/data/schema.DAT"},
	{"bin", dotnetMarkers, "", "Debug/net8.0/App.dll", "Debug/net8.0/plugins/Theirs.dll"},
	{"obj", dotnetMarkers, "", "Debug/net8.0/App.pdb", "Debug/teapot.obj"},
	{".stack-work", "stack.yaml package.yaml app.cabal", "", "stack.sqlite3", "notes.md"},
	{"dist-newstyle", "cabal.project app.cabal", "", "build/x86_64-linux/A.o", "build/x86_64-linux/results.csv"},
	{"_build", "dune-project dune-workspace", "", "default/a.cmx", "notes.md"},
	{".lake", "lakefile.lean lakefile.toml", "", "build/lib/A.olean", "package-overrides.json"},
	{"Library", unityMarker, "", "Artifacts/00/1a", "EditorUserBuildSettings.asset"},
	{"Binaries Intermediate", "Game.uproject Tool.uplugin", "../Source/a.cpp", "Linux/libUnrealEditor-Game.so", "ThirdParty/libsdk.so"},
	{"DerivedDataCache", "Game.uproject", "", "1/2/a.udd", "Shared.ddp"},
	{".godot", "project.godot", "", "imported/icon.ctex", "export_credentials.cfg"},
}

// projects makes small projects in the worktree "wt".
type projects struct {
	w     *sandbox.World
	count int
}

func newProjects(t *testing.T) *projects {
	w := idle(t)
	w.Add("wt", "echo /projects >>.gitignore")
	return &projects{w: w}
}

// add makes one with a marker and with files in its folder, and returns that folder. Any name may be "".
func (p *projects) add(folder, marker string, files ...string) string {
	p.count++
	dir := fmt.Sprintf("projects/%d", p.count)
	if marker != "" {
		appendFile(p.w, path.Join("wt", dir, marker), "")
	}
	for _, file := range files {
		if file != "" {
			appendFile(p.w, path.Join("wt", dir, folder, file), "content")
		}
	}
	return dir + "/" + folder
}

// addEach makes a project for each folder and marker, and others that lack a part of the proof.
// It returns the folders that have it all.
func (p *projects) addEach(e ecosystem, file string) (proven []string) {
	for _, folder := range strings.Fields(e.folders) {
		for _, marker := range strings.Split(e.beside, " ") {
			proven = append(proven, p.add(folder, marker, e.inside, file))
			if e.inside != "" {
				p.add(folder, marker, file)
			}
		}
		if e.beside != "" {
			p.add(folder, "README", e.inside, file)
		}
	}
	return proven
}

func TestEveryDependencyFolderNeedsItsProof(t *testing.T) {
	p := newProjects(t)
	var proven []string
	for _, e := range dependencyFolders {
		proven = append(proven, p.addEach(e, "lib/test/server.key")...)
	}
	slices.Sort(proven)
	found := sandbox.Ask[struct {
		Worktrees []struct {
			BuildOutput []string `json:"build_output"`
		}
	}](p.w, "list").Worktrees[0].BuildOutput
	slices.Sort(found)
	sandbox.Equal(t, "build output", found, proven)
	trimmed(p.w, proven...)
}

func TestEveryCompilerFolderNeedsItsProof(t *testing.T) {
	p := newProjects(t)
	var proven []string
	for _, e := range compilerFolders {
		proven = append(proven, p.addEach(e, e.made)...)
	}
	trimmed(p.w, proven...)
}

func TestWhatPeopleLeaveInCompilerOutputStays(t *testing.T) {
	p := newProjects(t)
	var gone []string
	for _, e := range compilerFolders {
		if e.left == "" {
			continue
		}
		marker, _, _ := strings.Cut(e.beside, " ")
		dir := p.add(strings.Fields(e.folders)[0], marker, e.inside, e.made, e.left)
		made := e.made
		for path.Dir(made) != "." && !strings.HasPrefix(e.left, path.Dir(made)+"/") {
			made = path.Dir(made)
		}
		gone = append(gone, dir+"/"+made)
		if e.inside != "" && !strings.HasPrefix(e.inside, "../") {
			gone = append(gone, dir+"/"+e.inside)
		}
	}
	trimmed(p.w, gone...)
}

func TestSomeFoldersAreKnownByWhatIsInside(t *testing.T) {
	p := newProjects(t)
	var gone []string
	for _, c := range []struct{ made, left string }{
		{".rustc_info.json debug/deps/a.rlib", ""},
		{"release/.cargo-lock release/deps release/liba.so", "release/settings.toml release/plugins/libtheirs.so"},
		{"meson-private build.ninja src/app.p src/liba.so", "src/results.p run1/libtheirs.so"},
		{"Intermediates.noindex Products/Debug/a.o", "Products/Debug/saved.json"},
	} {
		dir := p.add("anywhere", "", strings.Fields(c.left)...)
		for _, made := range strings.Fields(c.made) {
			gone = append(gone, dir+"/"+made)
			if slices.Contains([]string{"deps", "meson-private", "app.p", "Intermediates.noindex"}, path.Base(made)) {
				made += "/coredata.dat"
			}
			appendFile(p.w, "wt/"+dir+"/"+made, "content")
		}
		if c.left == "" {
			gone = append(gone, dir)
		}
	}
	trimmed(p.w, gone...)
}

// An edit must show although a later install has renewed every stamp, and added a package.
func TestAHandEditShowsInEveryKindOfDependencyFolder(t *testing.T) {
	type install struct{ pkg, stamp string }
	const dist = "lib/python3.12/site-packages/"
	installs := map[string]install{
		"node_modules":         {"@scope/a", ".package-lock.json"},
		".yarn/unplugged":      {"a-npm-1/node_modules/a", ""},
		"SourcePackages":       {"checkouts/a", ""},
		"Pods":                 {"A", "Manifest.lock"},
		".venv":                {dist + "a", dist + "b-1.dist-info/INSTALLER"},
		"env":                  {"lib", "conda-meta/b.json"},
		".pixi/envs":           {"default/lib", "default/conda-meta/b.json"},
		".tox":                 {"py/" + dist + "a", "py/pyvenv.cfg"},
		".nox":                 {"py/" + dist + "a", "py/pyvenv.cfg"},
		"vcpkg_installed":      {"x64-linux/include", "vcpkg/updates/2"},
		"vendor":               {"owner/a", "autoload.php"},
		"vendor/bundle":        {"ruby/3.3.0/gems/a-1", "ruby/3.3.0/specifications/b-1.gemspec"},
		".terraform/providers": {"registry.example/owner/a/1.0", ""},
	}
	p := newProjects(t)
	var edited []string
	for _, e := range dependencyFolders {
		for _, folder := range strings.Fields(e.folders) {
			in := cmp.Or(installs[folder], install{pkg: "a"})
			if e.inside == "modules.txt" { // each install writes all of it anew
				in.stamp = ""
			}
			if folder == ".direnv/py312" {
				in = installs[".venv"]
			}
			marker, _, _ := strings.Cut(e.beside, " ")
			earlierStamp := strings.Replace(in.stamp, "/b", "/a", 1)
			for _, edit := range []bool{true, false} {
				dir := p.add(folder, marker, e.inside, earlierStamp, in.stamp, in.pkg+"/one", in.pkg+"/two")
				p.w.In("wt/"+dir).Sh(`find . -exec touch -t 202001010000 {} +; [ -z "$1" ] || touch -t 202003010000 "$1"`, in.stamp)
				if edit {
					p.w.In("wt/"+dir).Sh(`touch -t 202002010000 "$1"`, in.pkg+"/two")
					edited = append(edited, dir)
				}
			}
		}
	}
	p.w.Sh("cd ~/wt; git add -A; git add -f $(find projects -mindepth 2 -maxdepth 3 -type f | xargs -n1 sh -c 'test -s $0 || echo $0')")
	p.w.Care("archive", "wt").OK()
	found := onlyFilesOf(p.w, "wt")
	slices.Sort(edited)
	sandbox.Equal(t, "only copies", found, edited)
}

func TestEveryRuleHasAnEcosystem(t *testing.T) {
	var table struct {
		Rule []struct {
			Folders, Beside []string
			Class           string
		}
	}
	_, err := toml.DecodeFile(sandbox.Source()+"/internal/inventory/rules.toml", &table)
	sandbox.Must(t, err)
	untested := map[string][]ecosystem{"dependencies": dependencyFolders, "output": compilerFolders}
	for _, rule := range table.Rule {
		if len(untested[rule.Class]) == 0 {
			t.Fatalf("no test has the %q rule of %s", rule.Class, rule.Folders)
		}
		e := untested[rule.Class][0]
		untested[rule.Class] = untested[rule.Class][1:]
		requireExamples(t, rule.Folders, e.folders)
		requireExamples(t, rule.Beside, e.beside)
	}
}

func requireExamples(t *testing.T, patterns []string, examples string) {
	t.Helper()
	for _, pattern := range patterns {
		fits := func(name string) bool {
			matched, _ := path.Match(pattern, name)
			return matched
		}
		if !slices.ContainsFunc(strings.Fields(examples), fits) {
			t.Errorf("no test has %s", pattern)
		}
	}
}

func TestTooLargeNamesTheIgnoredFolders(t *testing.T) {
	w := idle(t)
	w.Config("maxArchiveSize", "100k")
	w.Add("wt", `touch Cargo.toml; build; build node_modules/more; build target/debug/deps
		build ignored/a; build ignored/b; build target/runs`)
	w.Care("why", "wt").OK().StdoutSays(
		"192 KiB of data",
		"with ignored (128 KiB), target/runs (64 KiB)",
		"raise worktreeCare.maxArchiveSize; or",
		"worktreeCare.buildOutput, which deletes it with no copy",
	)
	w.Config("buildOutput", "ignored")
	w.Verdict("wt", "remove local")
}

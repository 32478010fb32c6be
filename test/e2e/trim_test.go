package e2e

import (
	"path"
	"slices"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

// trimmed requires that a trim of the worktree "wt" deletes exactly those folders, and leaves every other file as it was.
func trimmed(w *sandbox.World, gone ...string) {
	w.T.Helper()
	files := func(skip ...string) map[string]string {
		entries := w.Snapshot(w.Path("wt"), skip...)
		for rel, entry := range entries {
			if strings.HasPrefix(entry, "d") {
				entries[rel] = "a folder" // whose mtime moves when it loses an entry
			}
		}
		return entries
	}
	for _, rel := range gone {
		sandbox.Equal(w.T, rel+" is there before", w.Exists("wt/"+rel), true)
	}
	want := files()
	for rel := range want {
		if slices.ContainsFunc(gone, func(dir string) bool { return strings.HasPrefix(rel+"/", dir+"/") }) {
			delete(want, rel)
		}
	}
	w.Clean("--trim-only")
	sandbox.Equal(w.T, "files after the trim", files(), want)
}

func TestOnlyProvenBuildOutputIsTrimmed(t *testing.T) {
	const tag = "echo 'Signature: 8a477f597d28d172789f06886806bc55'"
	for name, c := range map[string]struct{ script, gone string }{
		"not ignored":                 {"build .next", ""},
		"not ignored, one file is":    {"build .next; echo x >.next/.env", ""},
		"a file is taken back":        {`build .next; echo x >.next/mine; printf '.next/*\n!.next/mine\n' >>.gitignore`, ""},
		"ignores itself":              {"build .next; echo '*' >.next/.gitignore", ".next"},
		"holds a tracked file":        {"build; echo x >node_modules/patch; git add -f node_modules/patch", ""},
		"holds a tracked folder":      {"build; mkdir node_modules/lib; git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),node_modules/lib", ""},
		"in a submodule":              {"git submodule -q add ~/origin.git lib; cd lib; build", "lib/node_modules"},
		"holds a repository":          {"build; git init -q node_modules/pkg", "node_modules"},
		"holds a linked worktree":     {"build; git clone -q ~/origin.git ~/lib; git -C ~/lib worktree add -q ~/wt/node_modules/lib", ""},
		"holds an empty .git":         {"build; : >node_modules/.git", "node_modules"},
		"marker is in the parent":     {"build sub/node_modules", ""},
		"marker is a folder":          {"build target; mkdir Cargo.toml", ""},
		"a file of that name":         {"echo x >node_modules", ""},
		"unknown name":                {"build dist; echo dist >>.gitignore", ""},
		"Terraform's state":           {"touch main.tf; echo .terraform >>.gitignore; build .terraform/providers; touch .terraform/environment", ".terraform/providers"},
		"cache tag":                   {"build ignored; " + tag + " >ignored/CACHEDIR.TAG", ""},
		"terragrunt's state":          {"touch terragrunt.hcl; echo .terragrunt-cache >>.gitignore; mkdir -p .terragrunt-cache/a/b; cd .terragrunt-cache/a/b; touch main.tf terraform.tfstate; build .terraform/providers", ".terragrunt-cache/a/b/.terraform/providers"},
		"a venv under direnv":         {"touch uv.lock; echo .direnv >>.gitignore; build .direnv/py/lib; touch .direnv/py/pyvenv.cfg .direnv/flake.rc; " + tag + " >.direnv/CACHEDIR.TAG", ".direnv/py"},
		"CMake among its sources":     {"touch CMakeLists.txt; build ignored; touch ignored/CMakeCache.txt ignored/CMakeLists.txt", ""},
		"a project that is a venv":    {"touch uv.lock; build ignored/lib; touch ignored/pyvenv.cfg ignored/notes", ""},
		"the same, tagged by uv":      {"touch uv.lock; build ignored/lib; touch ignored/pyvenv.cfg ignored/notes; " + tag + " >ignored/CACHEDIR.TAG", ""},
		"a tagged venv, no lock file": {"build ignored/lib; touch ignored/pyvenv.cfg; " + tag + " >ignored/CACHEDIR.TAG", ""},
		"a script in a venv":          {"touch uv.lock; echo venv >>.gitignore; build venv/lib; touch venv/main.py; touch venv/pyvenv.cfg", ""},
		"a database in bin":           {"touch a.csproj; echo bin >>.gitignore; mkdir -p bin/Debug; touch bin/Debug/App.db bin/Debug/App.dll", "bin/Debug/App.dll"},
		"beside a repository":         {"build; git init -q ignored", "node_modules"},
		"read-only, as Go makes it":   {"build; chmod -R a-w node_modules", "node_modules"},
		"odd names":                   {`d=$(printf -- '-a b\n[c]'); mkdir -- "$d"; cd "./$d"; touch package.json; build`, "-a b\n[c]/node_modules"},
	} {
		t.Run(name, func(t *testing.T) {
			w := idle(t)
			w.Add("wt", c.script)
			trimmed(w, strings.FieldsFunc(c.gone, func(r rune) bool { return r == '|' })...)
		})
	}
}

func TestKeyFilesAreData(t *testing.T) {
	w := idle(t)
	w.Add("wt", `touch Cargo.toml; build target/debug/deps; mkdir target/deploy; cd target
		for key in deploy/app-keypair.json deploy/any.json debug/deps/Server.KEY id_ed25519 .env .env.production; do echo secret >$key; done
		echo '-----BEGIN CERTIFICATE-----' | tee debug/deps/cacert.pem >debug/deps/tls.pem; echo '-----BEGIN PRIVATE KEY-----' >>debug/deps/tls.pem; echo x >debug/deps/.env.example`)
	w.Care("archive", "wt").OK()
	const keys = "target/.env target/.env.production target/debug/deps/Server.KEY target/debug/deps/tls.pem target/deploy/any.json target/deploy/app-keypair.json target/id_ed25519"
	trimmed(w, "target/debug/deps/pkg", "target/debug/deps/cacert.pem", "target/debug/deps/.env.example")
	w.Verdict("wt", "remove local")
	w.Care("restore", "wt", "--to", "../copy").OK()
	sandbox.Equal(t, "what the archive holds", w.In("copy").Sh("echo $(find target -type f | LC_ALL=C sort)"), keys)
	roundTrip(w, "wt", "")
}

func TestHardLinkedBytesAreNotPromised(t *testing.T) {
	w := idle(t)
	w.Add("shared", "build; build node_modules/more; ln node_modules/pkg/blob ~/store")
	w.Add("own", "build; build node_modules/more; ln node_modules/pkg/blob node_modules/twin")
	freed := map[string]int64{}
	for _, r := range w.Clean("--trim-only") {
		freed[path.Base(r.Path)] = r.Deleted
	}
	sandbox.Equal(t, "what the last link frees", freed["own"]-freed["shared"], 65536)
}

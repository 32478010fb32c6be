package property_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"worktree-care/test/sandbox"
)

// repositoryStream tells a seed's choices for the repository from those for its worktrees, 0 to 19.
const repositoryStream = 20

// losses is what happens to the repository between removal and restore.
var losses = []struct{ name, script string }{
	{"gc", ``},
	{"refs deleted", `git for-each-ref --format='delete %(refname)' 'refs/worktree-care-*' refs/heads/w* refs/stash | git update-ref --stdin`},
	{"cloned anew", `cd ~; rm -rf repo; git clone -q --no-local origin.git repo; cd repo`},
}

const firstCommit = `
	git config --global init.templateDir ''
	git config --global filter.rot.clean 'tr a-z n-za-m'; git config --global filter.rot.smudge 'tr a-z n-za-m'
	git init -q lib; (cd lib; commit lib.c)
	git init -q --bare origin.git; git init -q repo; cd repo
	for path; do mkdir -p "$(dirname "$path")"; printf '%s\n$Id$\n' "$path" >"$path"; done
	for n in $PADDING; do echo $n >docs/$n.md; done
	chmod +x bin/run; ln -s file link; echo '{}' >package.json; echo '[package]' >Cargo.toml
	printf '%s\n' /node_modules /target .env ignored '*.log' >.gitignore
	printf '%s\n' '*.crlf text eol=crlf' '*.ident ident' "$FILTER" >.gitattributes
	git submodule -q add ~/lib sub; git add .; git commit -qm first; commit file
	git remote add origin ~/origin.git; git push -q origin main`

// TestGeneratedWorktreesComeBack takes its states from consecutive seeds, the first of which follows from
// SANDBOX_SEED. To run one again, set that and add -run 'Generated/seeds/^17$'.
func TestGeneratedWorktreesComeBack(t *testing.T) {
	seeds, perRepository := len(losses), 12 // whose states share one `remove` and one gc
	if sandbox.Long() {
		seeds, perRepository = 250, 20
	}
	first := sandbox.Random(t).Uint64N(1 << 32)
	var lock sync.Mutex
	passed, taken := 0, map[string]int{}
	t.Run("seeds", func(t *testing.T) {
		for seed := range seeds {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				done := roundTrip(sandbox.Empty(t), first+uint64(seed), perRepository)
				lock.Lock()
				defer lock.Unlock()
				for _, name := range done {
					taken[name]++
				}
				passed += perRepository
				t.Logf("%d states passed so far", passed)
			})
		}
	})
	t.Logf("steps taken: %v", taken)
	if passed < seeds*perRepository {
		return
	}
	wanted := []string{trimmedStep}
	if sandbox.Long() {
		wanted = append(wanted, linkedStep)
		for _, s := range steps {
			wanted = append(wanted, s.name)
		}
		for _, s := range installSteps() {
			wanted = append(wanted, inDependencies+s.name)
		}
	}
	for _, name := range wanted {
		if taken[name] == 0 {
			t.Errorf("no state has the step %q", name)
		}
	}
}

// state is a generated worktree.
type state struct {
	w      *sandbox.World
	admin  string
	steps  []string
	before picture
}

func newRepository(w *sandbox.World, random *rand.Rand) *sandbox.World {
	oneIn := func(n int, setting string) {
		if random.IntN(n) == 0 {
			w = w.With(setting)
		}
	}
	w = w.With("FILTER=", "PADDING=")
	oneIn(3, "PADDING="+strings.Trim(fmt.Sprint(random.Perm(60)), "[]")) // a larger index is stored in another form
	oneIn(4, "FILTER=*.secret filter=rot")
	oneIn(4, "GIT_DEFAULT_HASH=sha256")
	oneIn(3, "GIT_DEFAULT_REF_FORMAT=reftable") // which a git before 2.45 passes over
	w.Sh(firstCommit, tracked...)
	return w.In(w.Repo)
}

func newState(w *sandbox.World, name string, random *rand.Rand, blob string) state {
	git(w, "worktree", "add", "-q", "-B", name, w.Path(name))
	g := generator{Rand: random, w: w.In(name), blob: blob}
	s := state{w: g.w, admin: w.Repo + "/.git/worktrees/" + name, steps: g.run(steps)}
	if random.IntN(3) > 0 {
		s.steps = append(s.steps, g.install()...)
	}
	// Git itself fails on some sparse indexes, while it writes one or whenever it reads it. That is no state to compare.
	aborted := w.Exists(s.admin+"/index.lock") || w.Exists(s.admin+"/info/sparse-checkout.lock")
	if aborted || (slices.Contains(s.steps, "sparse") && g.git("--no-optional-locks", "status") != nil) {
		w.Sh(`chmod -R u+rwx "$1"; rm -rf "$1" "$2"`, s.w.Dir, s.admin)
		return newState(w, name, random, blob)
	}
	return s
}

// trimmedStep is counted for each state whose dependency folder a trim took.
const trimmedStep = "trimmed"

// dropsOutput is false where a step has staged the compiler output, or hidden the files that tell what it is.
func (s state) dropsOutput() bool {
	return s.before.Files["Cargo.toml"] != "" && s.before.Files[".gitignore"] != ""
}

// trimAndPutBack trims two of every three states, and puts back every other one of those.
// So a removal meets folders that were never trimmed, that came back, and that a trim still has.
func trimAndPutBack(w *sandbox.World, states []state) (done []string) {
	args := []string{"-c", "worktreeCare.keepRecent=0", "-c", "worktreeCare.keepBuildOutput=0"}
	for i := 0; i < len(states); i += 3 {
		args = append(args, "-c", "worktreeCare.keep="+states[i].w.Dir)
	}
	git(w, append(args, "worktree-care", "clean", "--trim-only")...)
	for i, s := range states {
		if s.before.Files[dependencies] == "" || w.Exists(s.w.Dir+"/"+dependencies) {
			continue
		}
		done = append(done, trimmedStep)
		if i%3 == 1 {
			w.Run(sandbox.Binary(), "restore", s.w.Dir).OK()
			what := fmt.Sprintf("%s after %q and a trim", s.w.Dir, s.steps)
			sandbox.Equal(w.T, what, takePicture(s.w, s.admin), s.before)
		}
	}
	return done
}

func roundTrip(w *sandbox.World, seed uint64, perRepository int) (done []string) {
	t, loss := w.T, losses[seed%uint64(len(losses))]
	w = newRepository(w, rand.New(rand.NewPCG(seed, repositoryStream)))
	blob := strings.TrimSpace(git(w, "rev-parse", "HEAD:file"))
	states, remove := make([]state, perRepository), []string{"remove", "--force"}
	for i := range states {
		states[i] = newState(w, fmt.Sprint("w", i), rand.New(rand.NewPCG(seed, uint64(i))), blob)
		done, remove = append(done, states[i].steps...), append(remove, states[i].w.Dir)
	}
	var named []string
	for i := range states {
		s := &states[i]
		s.before = takePicture(s.w, s.admin)
		named = append(named, namedObjects(s.w, s.admin, s.before)...)
	}
	objects, flaws := reachable(w, named), fsck(w)

	done = append(done, trimAndPutBack(w, states)...)
	w.Care(remove...).OK()
	for _, s := range states {
		sandbox.Equal(t, s.w.Dir+" or its admin folder is left", w.Exists(s.w.Dir) || w.Exists(s.admin), false)
	}
	w.Sh("set -f\n" + loss.script + "\ngit reflog expire --expire=now --all; git gc -q --prune=now")
	for _, s := range states {
		w.Run(sandbox.Binary(), "restore", s.w.Dir).OK()
	}

	for _, s := range states {
		what := fmt.Sprintf("%s after %q and %s", s.w.Dir, s.steps, loss.name)
		sandbox.Equal(t, what, takePicture(s.w, s.admin), s.before)
		sandbox.Equal(t, "compiler output of "+what, w.Exists(s.w.Dir+"/"+compiled) && s.dropsOutput(), false)
	}
	sandbox.Equal(t, "objects that the indexes, reflogs and refs lead to", reachable(w, named), objects)
	for _, flaw := range fsck(w) {
		sandbox.Equal(t, "fsck already said "+flaw, slices.Contains(flaws, flaw), true)
	}
	git(w, "gc", "-q", "--prune=now")
	left, err := os.ReadDir(w.Repo + "/.git/worktrees")
	sandbox.Must(t, err)
	sandbox.Equal(t, "admin folders", len(left), perRepository)
	return done
}

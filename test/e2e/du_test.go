package e2e

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

// duDocument is the JSON of `du`.
type duDocument struct {
	Total, Store int64
	Kinds        struct{ Archives int64 }
	Held         []struct {
		Cause               string
		Worktrees, Commands []string
	}
	Strays []struct {
		Path, Cause string
		Commands    []string
	}
	Caches []struct {
		Tool, Path, Command string
		Bytes               int64
	}
}

// oneOfEach fills a machine with every kind of thing that `du` tells of. Each has 2 MiB or more.
const oneOfEach = strayTools + `
	fill() { mkdir -p "$(dirname "$1")"; head -c "${2:-2}M" /dev/urandom >"$1"; }
	make() { git worktree add -q ~/"$1"; fill ~/"$1/node_modules/big"; }
	git config --global worktreeCare.root ~/runs; git config --global worktreeCare.maxArchiveSize 1m
	git config --global worktreeCare.keepLocal never; git config --global worktreeCare.keepPushed 1d
	git config --global worktreeCare.keepRecent 1h; git config --global worktreeCare.keepBuildOutput 1d
	for name in idle recent session process dead locked large waiting archived; do make $name; done
	fill ~/large/ignored/data; echo notes >~/waiting/notes; care remove archived
	git worktree lock --reason "claude session dead (pid $(sh -c 'echo $$') start 1)" ~/dead
	git worktree lock --reason demo ~/locked
	care session start --id job --cwd ~/session
	lost .claude/worktrees/lost; fill .claude/worktrees/lost/big
	orphan ~/.codex/worktrees/1a2b/app; fill ~/.codex/worktrees/1a2b/app/big
	git clone -q ~/origin.git ~/runs/run-1; fill ~/runs/run-1/node_modules/big
	(cd ~/runs/run-1; git worktree add -q .claude/worktrees/inner; fill .claude/worktrees/inner/node_modules/big)
	git clone -q ~/origin.git ~/other; git -C ~/other worktree add -q ~/.cursor/worktrees/other/a; fill ~/.cursor/worktrees/other/a/big
	fill ~/.npm/_cacache/big; fill ~/.local/share/pnpm/store/big
	fill ~/.local/share/pnpm/store/linked 4; ln ~/.local/share/pnpm/store/linked ~/session/node_modules/`

var (
	accountRow   = regexp.MustCompile(`(?m)^  .*?([\d.]+) (B|KiB|MiB)\b`)
	commandLine  = regexp.MustCompile(`(?m)^    (git .*)$`)
	bytesPerUnit = map[string]float64{"B": 1, "KiB": 1 << 10, "MiB": 1 << 20}
)

func TestDuTellsTheWholeStory(t *testing.T) {
	w := sandbox.New(t)
	w.Sh(oneOfEach)
	for _, name := range []string{"idle", "dead", "locked", "large", "waiting"} {
		age(w, name, 30*day)
	}
	w.In("process").Background(`touch ~/started; exec sleep 600`)
	w.Await(`test -e ~/started`)
	free := []string{
		"idle", "recent", "dead", "locked", "large", "waiting", "runs/run-1/.claude/worktrees/inner",
		"repo/.claude/worktrees/lost", ".codex/worktrees/1a2b/app",
	}
	staying := []string{"session", "process", "runs/run-1/node_modules", ".cursor", ".npm", ".local/share/pnpm"}
	before := map[string]map[string]string{}
	for _, name := range slices.Concat(free, staying) {
		before[name] = w.Snapshot(w.Path(name))
	}

	causes := map[string]int{}
	for _, held := range sandbox.Ask[duDocument](w, "du", "--all").Held {
		causes[held.Cause] = len(held.Worktrees)
	}
	sandbox.Equal(t, "worktrees by cause", causes, map[string]int{
		"recent": 2, "session": 1, "process": 1, "stale-lock": 1, "locked": 1, "too-large": 1, "waiting": 1,
	})

	shown := w.Care("du", "--all").OK().Stdout
	t.Log("\n" + shown + w.Care("list", "--all").OK().Stdout)
	for line := range strings.Lines(shown) {
		if len([]rune(strings.TrimSuffix(line, "\n"))) > 80 {
			t.Errorf("this line is over 80 columns: %s", line)
		}
	}
	_, account, _ := strings.Cut(shown, "\n\n")
	var sum float64
	for _, row := range accountRow.FindAllStringSubmatch(account, -1) {
		size, err := strconv.ParseFloat(row[1], 64)
		sandbox.Must(t, err)
		sum += size * bytesPerUnit[row[2]]
	}
	// The whole home folder, of which only the two small main checkouts are no business of du's.
	kibibytes, err := strconv.ParseFloat(w.Sh(`du -sk ~ | cut -f1`), 64)
	sandbox.Must(t, err)
	t.Logf("the lines add up to %.0f KiB, and du says %.0f", sum/1024, kibibytes)
	if math.Abs(sum/1024-kibibytes) > 0.05*kibibytes {
		t.Error("that is not within 5%")
	}

	for _, command := range commandLine.FindAllStringSubmatch(account, -1) {
		switch {
		case strings.Contains(command[1], "--stop"): // that one is in use
		case strings.HasSuffix(command[1], " session"):
			w.Try(command[1]).Exit(3)
		default:
			w.Sh(command[1])
		}
	}
	for _, name := range free {
		sandbox.Equal(t, name+" is still there", w.Exists(name), false)
	}
	for _, name := range free {
		w.In(w.Home).Care("restore", w.Path(name)).OK()
	}
	for name, files := range before {
		// Taking a dependency folder and putting it back moves the time of the folder above.
		now := w.Snapshot(w.Path(name))
		now[""] = files[""]
		sandbox.Equal(t, name, now, files)
	}
}

func TestDuNamesNoWorktreeByAnothersBranch(t *testing.T) {
	w := sandbox.New(t)
	w.Sh(`git worktree add -qb other ~/same; git worktree add -qb same ~/'a b'; git worktree add -qb dash ~/-f`)
	for _, command := range sandbox.Ask[duDocument](w, "du").Held[0].Commands {
		w.Sh(command)
	}
	sandbox.Equal(t, "worktrees left", len(w.List()), 0)
}

func TestDuCountsAStoreWithNoArchive(t *testing.T) {
	w := sandbox.New(t)
	w.Add("x", "build")
	w.Care("remove", "x").OK()
	w.Sh(`rm -r "$1"`, w.Archives()[0].Dir)
	got := sandbox.Ask[duDocument](w, "du")
	sandbox.Equal(t, "the store has the build output", got.Store > 64<<10, true)
	sandbox.Equal(t, "archives and the total", []int64{got.Kinds.Archives, got.Total}, []int64{got.Store, got.Store})
	w.Care("du").OK().Says("no archive needs it git worktree-care clean")
	w.Care("clean").OK()
	sandbox.Equal(t, "the total after that command", sandbox.Ask[duDocument](w, "du").Total, 0)
}

func TestDuFindsPackageCaches(t *testing.T) {
	w := sandbox.New(t)
	usual := map[string]string{
		".npm": "npm", ".local/share/pnpm/store": "pnpm", "Library/pnpm/store": "pnpm",
		".cache/yarn": "yarn", "Library/Caches/Yarn": "yarn", ".yarn/berry/cache": "yarn", ".bun/install/cache": "bun",
		"go/pkg/mod": "go", ".cache/go-build": "go", "Library/Caches/go-build": "go",
		".cargo/registry": "cargo", ".cargo/git": "cargo", ".cache/pip": "pip", "Library/Caches/pip": "pip",
		".cache/uv": "uv", ".gradle/caches": "gradle",
	}
	chosen := map[string]string{
		"npm_config_cache": "npm", "PNPM_HOME/store": "pnpm", "YARN_CACHE_FOLDER": "yarn", "YARN_GLOBAL_FOLDER/cache": "yarn",
		"BUN_INSTALL_CACHE_DIR": "bun", "GOPATH/pkg/mod": "go", "GOCACHE": "go", "CARGO_HOME/registry": "cargo",
		"PIP_CACHE_DIR": "pip", "UV_CACHE_DIR": "uv", "GRADLE_USER_HOME/caches": "gradle",
	}
	var env []string
	for rel := range chosen {
		variable, _, _ := strings.Cut(rel, "/")
		env = append(env, fmt.Sprint(variable, "=", w.Path(variable)))
	}
	for _, rel := range slices.Concat(slices.Collect(maps.Keys(usual)), slices.Collect(maps.Keys(chosen))) {
		appendFile(w, rel+"/file", "content")
	}
	found := func(w *sandbox.World) map[string]string {
		tools := map[string]string{}
		for _, cache := range sandbox.Ask[duDocument](w, "du").Caches {
			sandbox.Equal(t, cache.Path+" has a size and a command", cache.Bytes > 0 && cache.Command != "", true)
			tools[strings.TrimPrefix(cache.Path, w.Home+"/")] = cache.Tool
		}
		return tools
	}
	sandbox.Equal(t, "in the usual places", found(w.With("GOCACHE=off")), usual)
	sandbox.Equal(t, "where variables say", found(w.With(env...)), chosen)
}

package auto

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"worktree-care/test/sandbox"
)

const (
	soakAgents        = 3
	worktreesPerAgent = 4
	// soakRound is how long the agents work before the test looks for a removal.
	soakRound = 20 * time.Second
	// soakPatience is how long a round may go on without one. A pass yields to all else on a busy machine.
	soakPatience = 3 * time.Minute
)

// agentTurn writes "$1-KIND" in several ways, and prints each write that succeeded. Git may
// refuse a commit while gc holds a lock, and that is no loss.
const agentTurn = `
	echo "$1-untracked" >>notes && echo "$1-untracked"
	echo "$1-ignored" >>.env && echo "$1-ignored"
	echo "$1-staged" >>staged && git add staged && echo "$1-staged"
	git commit -q --allow-empty -m "$1-commit" && echo "$1-commit"
	echo "$1-edited" >>file && echo "$1-edited"
	mkdir -p node_modules && echo built >node_modules/output
	exit 0`

// yield gives a script the priority of a pass, which the agents would otherwise starve.
const yield = "renice -n 19 -p $$ >/dev/null; "

// entrances are the ways in which an agent gets into the worktree $1, to run the script $2 with $3.
var entrances = []string{
	`care open "$1" -- sh -c "$2" sh "$3"`,
	`care session start --id "$3" --cwd "$1"; (cd "$1"; sh -c "$2" sh "$3"); care session end --id "$3" --cwd "$1"`,
	// With no lease, the worktree may be gone.
	`if cd "$1"; then sh -c "$2" sh "$3"; fi`,
}

// agent creates worktrees, works in them, leaves them and comes back.
type agent struct {
	w         *sandbox.World
	name      string
	random    *rand.Rand
	turns     int
	worktrees []string
	ledger    map[string][]string // the writes that succeeded, by worktree
}

func (a *agent) takeTurn() {
	a.turns++
	turn := fmt.Sprintf("%s-%d", a.name, a.turns)
	index := a.random.IntN(worktreesPerAgent)
	if index >= len(a.worktrees) {
		// Git may refuse this too while gc runs.
		if a.w.Run("git", "worktree", "add", "-q", "-b", turn, a.w.Path(turn)).Code == 0 {
			a.worktrees = append(a.worktrees, a.w.Path(turn))
		}
		return
	}
	path := a.worktrees[index]
	entrance := entrances[a.random.IntN(len(entrances))]
	result := a.w.Try(yield+entrance, path, agentTurn, turn)
	if result.Code != 0 {
		a.w.T.Errorf("turn %s in %s: %s exited %d:\n%s", turn, path, entrance, result.Code, result.Stderr)
	}
	a.ledger[path] = append(a.ledger[path], strings.Fields(result.Stdout)...)
	time.Sleep(time.Duration(a.random.IntN(1500)) * time.Millisecond)
}

// TestSoak runs agents and git gc beside automatic passes that take every worktree they can.
// It lasts a minute, or as long as SANDBOX_SOAK says, such as 2h.
func TestSoak(t *testing.T) {
	if !sandbox.Long() {
		t.Skip("only in the long form")
	}
	length := time.Minute
	if value := os.Getenv("SANDBOX_SOAK"); value != "" {
		var err error
		length, err = time.ParseDuration(value)
		sandbox.Must(t, err)
	}
	w := idle(t)
	w.Config("passInterval", "1s")
	w.Care("install").OK()

	random := sandbox.Random(t)
	var agents []*agent
	for i := range soakAgents {
		agents = append(agents, &agent{
			w:      w,
			name:   fmt.Sprint("agent", i),
			random: rand.New(rand.NewPCG(random.Uint64(), 0)),
			ledger: map[string][]string{},
		})
	}
	for round := range max(length/soakRound, 1) {
		start := time.Now()
		removals := 0
		for removals == 0 {
			if time.Since(start) > soakPatience {
				t.Fatalf("passes have stopped; the log is %v", w.Log())
			}
			workUntil(w, agents, random, time.Now().Add(soakRound))
			removals = removalsSince(w, start)
		}
		t.Logf("round %d: %d removals", round+1, removals)
	}

	// Once the agents are gone, the hooks alone take every worktree, so all work goes through an archive.
	for start := time.Now(); len(w.List()) > 0; time.Sleep(time.Second) {
		if time.Since(start) > soakPatience {
			t.Fatalf("passes leave these: %+v", w.List())
		}
		w.Sh(`commit file`)
	}
	w.Config("autoCleanup", "false")
	quiet(w)
	requireNoLocks(w)
	for _, a := range agents {
		a.requireAllWrites()
	}
	requireNoLocks(w)
	w.Sh(`commit last; git gc -q --prune=now; git fsck --no-dangling; care archives verify`)
}

// workUntil runs the agents, and git gc beside them.
func workUntil(w *sandbox.World, agents []*agent, random *rand.Rand, end time.Time) {
	var workers sync.WaitGroup
	for _, a := range agents {
		workers.Go(func() {
			for time.Now().Before(end) {
				a.takeTurn()
			}
		})
	}
	collections := 0
	for time.Now().Before(end) {
		// A gc that never rests would keep every removal from its end.
		time.Sleep(time.Duration(random.IntN(5000)) * time.Millisecond)
		// It gives up when it meets a commit's lock.
		if w.Try(yield+"git gc -q").Code == 0 {
			collections++
		}
	}
	workers.Wait()
	if collections == 0 {
		w.T.Error("git gc never succeeded")
	}
}

func removalsSince(w *sandbox.World, start time.Time) int {
	type event struct {
		Time   time.Time
		Action string
	}
	count := 0
	for _, e := range sandbox.Ask[struct{ Events []event }](w, "log").Events {
		if e.Action == "remove" && e.Time.After(start) {
			count++
		}
	}
	return count
}

func requireNoLocks(w *sandbox.World) {
	w.T.Helper()
	sandbox.Equal(w.T, "git's locks", w.Sh(`find .git -name '*.lock' -o -name locked`), "")
	sandbox.Equal(w.T, "folders that were set aside", w.Sh(`find ~ -name '.worktree-care-*'`), "")
	w.Care("list").OK().StderrIs("") // it would note unfinished work
}

// requireAllWrites reopens each worktree, looks for all that the ledger has, and commits there.
func (a *agent) requireAllWrites() {
	t := a.w.T
	writes := 0
	for path, written := range a.ledger {
		a.w.Care("open", path).OK()
		if len(written) == 0 {
			continue
		}
		found := strings.Fields(a.w.In(path).Try(`set +e; cat notes .env file; git show :staged; git log --format=%s`).Stdout)
		for _, write := range written {
			if !slices.Contains(found, write) {
				t.Errorf("the write %s to %s succeeded, and is lost", write, path)
			}
		}
		writes += len(written)
		a.w.In(path).Sh(`commit last`)
	}
	t.Logf("%s made %d writes in %d turns", a.name, writes, a.turns)
	if writes == 0 {
		t.Errorf("%s wrote nothing", a.name)
	}
}

package crash_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"worktree-care/test/sandbox"
)

// scenario is a command to kill.
type scenario struct {
	name    string
	long    bool                   // only in the long form
	small   bool                   // on a small disk of its own
	prepare func(w *sandbox.World) // optional; the worktree ~/wt is there
	more    string                 // run in the worktree after work
	config  []string
	env     []string
	command string // followed by the words in ~/arguments, if prepare writes that
	noHusk  bool   // each dependency folder is whole or absent even before anything is settled
	// onlyGitWrites is set if git changes a checkout in place, which no journal of ours can undo after a power cut.
	onlyGitWrites bool
	// check runs after the kill, and after `clean` has settled what it left.
	check func(w *sandbox.World, wt likeness)
}

func (s scenario) newWorld(t *testing.T) *sandbox.World {
	if s.small {
		return onSmallDisk(t)
	}
	return sandbox.New(t)
}

// TestKills kills each scenario's command at its steps, and at random instants.
func TestKills(t *testing.T) {
	t.Parallel()
	var kills, ran atomic.Int64
	t.Cleanup(func() {
		t.Logf("%d kills passed", kills.Load())
		if sandbox.Long() && int(ran.Load()) == len(scenarios) && kills.Load() < 1000 {
			t.Error("the long form makes at least 1,000")
		}
	})
	for _, s := range scenarios {
		if s.long && !sandbox.Long() {
			continue
		}
		t.Run(s.name, func(t *testing.T) {
			r := newCopiedRange(t, s)
			ran.Add(1)
			defer func() {
				t.Logf("%d kills passed, in a command of %d steps", r.kills, len(r.steps))
				kills.Add(int64(r.kills))
			}()
			// The quick form kills once, mostly at a step.
			random := sandbox.Random(t)
			instants := rounds(random.IntN(4)/3, 12)
			for _, i := range sample(random.Perm(len(r.steps)), r.steps, 1-instants) {
				r.atStep(i + 1)
			}
			for range instants {
				r.atInstant(time.Millisecond+time.Duration(random.Int64N(int64(r.duration))), random.IntN(2) == 0)
			}
			if r.kills == 0 {
				t.Error("the command was never killed")
			}
		})
	}
}

// sample takes every step in the long form. The quick one takes that many of those that change the disk by themselves.
func sample(order []int, steps []string, count int) (taken []int) {
	for _, i := range order {
		if sandbox.Long() || (len(taken) < count && !strings.HasPrefix(steps[i], "git ")) {
			taken = append(taken, i)
		}
	}
	return taken
}

// firingRange runs one scenario many times from the same start.
type firingRange struct {
	scenario
	w     *sandbox.World
	wt    likeness
	start string // a folder outside the world
	rewinder
	steps    []string
	duration time.Duration
	kills    int
}

// rewinder takes a world back to how it was.
type rewinder interface {
	save()
	reset()
}

// copiedWorld rewinds from a copy in dir.
type copiedWorld struct {
	w   *sandbox.World
	dir string
}

func (c copiedWorld) save() { c.w.Run("cp", "-a", c.w.Home, filepath.Dir(c.w.Home)+"/tmp", c.dir).OK() }

func (c copiedWorld) reset() {
	c.w.In("/").Sh(`rm -rf "$HOME" "$TMPDIR"; cp -a "$1/home" "$1/tmp" "${HOME%/*}"`, c.dir)
}

func newCopiedRange(t *testing.T, s scenario) *firingRange {
	w := s.newWorld(t)
	return newRange(w, s, copiedWorld{w, sandbox.Another(t).Home})
}

func newRange(w *sandbox.World, s scenario, back rewinder) *firingRange {
	r := &firingRange{scenario: s, w: w, rewinder: back, wt: remember(w, w.Add("wt", work+s.more)), start: sandbox.Another(w.T).Home}
	if s.prepare != nil {
		s.prepare(w)
	}
	more, _ := os.ReadFile(w.Path("arguments"))
	r.command += " " + string(more)
	r.save()
	// A run that is left alone gives the steps, and must pass the same checks.
	began := time.Now()
	ended := r.launch("FAULT_TRACE=" + r.start + "/trace").Wait()
	r.duration = time.Since(began)
	if len(s.env) == 0 {
		ended.OK()
	}
	trace, err := os.ReadFile(r.start + "/trace")
	sandbox.Must(w.T, err)
	r.steps = strings.Split(strings.TrimSpace(string(trace)), "\n")
	if sandbox.Long() {
		r.judge("no kill", ended)
	}
	return r
}

func (r *firingRange) launch(env ...string) sandbox.Job {
	return configured(r.w, r.config...).Faulty(append(env, r.env...)...).Start(sandbox.Program, strings.Fields(r.command)...)
}

// atStep kills the command at a step. A run may have a few steps fewer than the traced one, so if it
// ends first, the steps just before are tried.
func (r *firingRange) atStep(step int) {
	const tries = 5
	before := r.kills
	for n := step; n > max(step-tries, 0); n-- {
		r.reset()
		ended := r.launch(fmt.Sprint("FAULT_KILL_AT=", n)).Wait()
		r.judge(fmt.Sprintf("a kill at step %d (%s)", n, r.steps[n-1]), ended)
		if r.kills > before {
			return
		}
	}
	r.w.T.Fatalf("the kill at step %d of %d did not happen", step, len(r.steps))
}

// atInstant tries ever earlier until the kill comes before the end of the command.
func (r *firingRange) atInstant(delay time.Duration, group bool) {
	for before := r.kills; r.kills == before; delay /= 2 {
		if delay == 0 {
			r.w.T.Fatal("no kill came before the end of the command")
		}
		r.reset()
		job := r.launch()
		time.Sleep(delay)
		target := job.PID // not yet waited for, so still ours
		if group {
			target = -target
		}
		_ = syscall.Kill(target, syscall.SIGKILL)
		r.judge(fmt.Sprintf("a kill after %s (whole group: %t)", delay, group), job.Wait())
	}
}

func (r *firingRange) judge(what string, ended sandbox.Result) {
	awaitOrphans(r.w)
	if r.kills%8 == 1 { // life goes on between a crash and the next command
		r.w.Sh(`git fsck --no-dangling; git worktree prune; git gc -q --prune=now # after ` + what)
	}
	r.settle(what, ended)
	if ended.Code == killed {
		r.kills++
	}
}

// settle runs the next command, and checks what that leaves.
func (r *firingRange) settle(what string, ended sandbox.Result) {
	w, passed := r.w, false
	defer func() {
		if !passed {
			w.T.Logf("that was after %s; the command exited %d: %s%s", what, ended.Code, ended.Stdout, ended.Stderr)
		}
	}()
	if r.noHusk {
		r.wt.hasNoHalfBuild(w)
	}
	w.Run(sandbox.Program, "clean").OK()
	tidy(w)
	swept(w)
	r.check(w, r.wt)
	passed = true
}

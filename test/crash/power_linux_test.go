package crash_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"worktree-care/test/sandbox"
)

// onVolumes returns the scenarios that can run on such a machine. The quick form takes that many at random.
func onVolumes(t *testing.T, apart bool, count int, wanted func(scenario) bool) []scenario {
	fitting := slices.DeleteFunc(slices.Clone(scenarios), func(s scenario) bool {
		needsOneDisk := strings.Contains(s.more, linked)
		return s.small || (apart && needsOneDisk) || !wanted(s)
	})
	sandbox.Random(t).Shuffle(len(fitting), func(i, j int) { fitting[i], fitting[j] = fitting[j], fitting[i] })
	return fitting[:rounds(count, len(fitting))]
}

// TestPowerCuts cuts the power just after each scenario's command, at its steps, and at random instants.
func TestPowerCuts(t *testing.T) {
	t.Parallel()
	var cuts atomic.Int64
	t.Cleanup(func() { t.Logf("%d cuts passed", cuts.Load()) })
	for _, kind := range []string{"ext4", "xfs"} {
		for layout, apart := range map[string]bool{"one disk": false, "three disks": true} {
			t.Run(kind+"/"+layout, func(t *testing.T) {
				for _, s := range onVolumes(t, apart, 1, func(scenario) bool { return true }) {
					t.Run(s.name, func(t *testing.T) {
						m, w := newMachine(t, kind, apart)
						p := powerCuts{newRange(w, s, m), m, sandbox.Random(t)}
						p.justAfter()
						cuts.Add(1)
						for i := range rounds(1, 4) {
							if !s.onlyGitWrites {
								p.during(i%2 == 0)
								cuts.Add(1)
							}
						}
					})
				}
			})
		}
	}
}

type powerCuts struct {
	*firingRange
	machine machine
	random  *rand.Rand
}

// cut returns what survived on each volume.
func (p powerCuts) cut() string {
	fates := []survival{onlyItsLog, nothing}
	if len(p.machine) > 1 {
		fates = append(fates, everything)
	}
	var chosen []survival
	for _, v := range p.machine {
		chosen = append(chosen, fates[p.random.IntN(len(fates))])
		v.cutPower(chosen[len(chosen)-1])
	}
	return fmt.Sprintf("%q", chosen)
}

// justAfter also requires that what the command reported is still so.
func (p powerCuts) justAfter() {
	p.reset()
	ended := p.launch().Wait()
	awaitOrphans(p.w)
	before := p.reported()
	survived := p.cut()
	p.machine.reboot()
	sandbox.Equal(p.w.T, "after a cut that spared "+survived, p.reported(), before)
	p.settle("a cut just after, which spared "+survived, ended)
}

func (p powerCuts) reported() map[string]string {
	state := map[string]string{}
	if p.w.Exists(p.wt.path) {
		state = untimed(p.w.Snapshot(p.wt.path))
	}
	state["the log"] = p.w.Sh(`cat ~/` + stateDir + `/log.jsonl 2>&- || true`)
	state["the archives"] = p.w.Sh(`ls ~/` + archivesDir + ` 2>&- || true`)
	state["the worktrees"] = p.w.Sh(`git worktree list`)
	return state
}

// during cuts at a step of the command, or else at any instant, which may be within git.
func (p powerCuts) during(atStep bool) {
	p.reset()
	var job sandbox.Job
	var when string
	if atStep {
		step := p.random.IntN(len(p.steps))
		when = fmt.Sprintf("at step %d (%s)", step+1, p.steps[step])
		job = p.launch(fmt.Sprint("FAULT_KILL_AT=", step+1))
		job.Wait()
	} else {
		delay := time.Duration(p.random.Int64N(int64(p.duration)))
		when = fmt.Sprint("after ", delay)
		job = p.launch()
		time.Sleep(delay)
		_ = syscall.Kill(-job.PID, syscall.SIGKILL) // not yet waited for, so still ours
	}
	survived := p.cut()
	ended := job.Wait()
	awaitOrphans(p.w)
	p.machine.reboot()
	p.settle("a cut "+when+", which spared "+survived, ended)
}

var phasePattern = regexp.MustCompile(`(?m)^phase = "(\w+)"`)

// TestADiskThatIsAwayHoldsRecoveryUp kills a command in each of its phases, and runs the next without one disk.
func TestADiskThatIsAwayHoldsRecoveryUp(t *testing.T) {
	t.Parallel()
	isJournalled := func(s scenario) bool { return !s.onlyGitWrites && !strings.Contains(s.command, "install") }
	for _, s := range onVolumes(t, true, 2, isJournalled) {
		t.Run(s.name, func(t *testing.T) {
			m, w := newMachine(t, "ext4", true)
			r := newRange(w, s, m)
			for i, step := range r.steps {
				// Each phase is met as it begins, and as it ends.
				if step == "write journal" || step == "remove journal" || (i > 0 && r.steps[i-1] == "write journal") {
					r.killAndUnplug(i+1, m[i%2], m[2])
				}
			}
		})
	}
}

func (r *firingRange) killAndUnplug(step int, away, state volume) {
	r.reset()
	ended := r.launch(fmt.Sprint("FAULT_KILL_AT=", step)).Wait()
	awaitOrphans(r.w)
	outside := r.w.In("/").With("TMPDIR=" + r.start)
	const readJournal = `cat "$1"/git-worktree-care/journal/*.toml 2>&- || true`
	entry := outside.Sh(readJournal, state.dir)
	away.unplug()
	pass := outside.Run(sandbox.Program, "clean")
	if strings.Contains(entry, `mount = "`+away.dir+`"`) {
		r.w.T.Log("without a disk in the phase", phasePattern.FindStringSubmatch(entry)[1])
		pass.Says("nothing is mounted at")
		outside.Run(sandbox.Program, "doctor").Says("waits, since nothing is mounted at")
		sandbox.Equal(r.w.T, "the journal", outside.Sh(readJournal, state.dir), entry)
	}
	sandbox.Equal(r.w.T, "what the mount would hide", outside.Sh(`ls -A "$1" | grep -vx -e home -e tmp || true`, away.dir), "")
	away.plug()
	r.settle(fmt.Sprintf("a kill at step %d, and a pass without %s", step, away.dir), ended)
}

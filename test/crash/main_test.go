// Package crash_test tries to make the program lose something: by killing it, by breaking the
// machine under it, and by racing it. SANDBOX_SEED picks other samples and instants.
package crash_test

import (
	"crypto/rand"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"worktree-care/test/sandbox"
)

func TestMain(m *testing.M) { sandbox.Main(m) }

// rounds picks a count for the quick or the long form.
func rounds(quick, long int) int {
	if sandbox.Long() {
		return long
	}
	return quick
}

// someOf takes that many of the steps, by the seed, or all in the long form.
func someOf(t *testing.T, steps []string, count int) []string {
	steps = slices.Clone(steps)
	sandbox.Random(t).Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
	return steps[:rounds(count, len(steps))]
}

// configured sets worktreeCare.KEY to VALUE, for each pair, for the commands of the returned view alone.
func configured(w *sandbox.World, pairs ...string) *sandbox.World {
	env := []string{fmt.Sprint("GIT_CONFIG_COUNT=", len(pairs)/2)}
	for i := range len(pairs) / 2 {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=worktreeCare.%s", i, pairs[2*i]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, pairs[2*i+1]))
	}
	return w.With(env...)
}

// Config under which a pass acts at once. Without any, it keeps what was just made.
var (
	trimsNow   = []string{"keepRecent", "0", "keepBuildOutput", "0"}
	removesNow = []string{"keepRecent", "0", "keepBuildOutput", "0", "keepLocal", "0", "keepPushed", "0"}
	expiresNow = []string{"archiveExpiry", "0", "soleCopyExpiry", "0"}
)

// at runs a script when the program first reaches a step, and holds the program up meanwhile.
// The test fails if the step never comes, since it would then have tried nothing.
func at(w *sandbox.World, step, script string) *sandbox.World {
	reached := filepath.Join(filepath.Dir(w.Home), "reached-"+rand.Text())
	w.T.Cleanup(func() {
		if !w.Exists(reached) {
			w.T.Errorf("the step %q was never reached", step)
		}
	})
	return w.Faulty("FAULT_RUN_AT="+step, "REACHED="+reached, `FAULT_RUN=set -e; cd; : >"$REACHED"; `+script)
}

const killed = 128 + 9

// killAt runs a command, and kills it when it first reaches a step.
func killAt(w *sandbox.World, step string, args ...string) {
	w.T.Helper()
	at(w, step, "kill -9 $PPID").Run(sandbox.Program, args...).Exit(killed)
	awaitOrphans(w)
}

// withWork makes a world with the worktree ~/wt, which holds work.
func withWork(t *testing.T) (*sandbox.World, likeness) {
	t.Helper()
	w := sandbox.New(t)
	return w, remember(w, w.Add("wt", work))
}

// outcome runs a pass over one worktree, and requires its action and reason, as in "keep recent".
func outcome(w *sandbox.World, want string) sandbox.Outcome {
	w.T.Helper()
	got := w.Clean()[0]
	sandbox.Equal(w.T, "outcome", got.Action+" "+got.Reason, want)
	return got
}

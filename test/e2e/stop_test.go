package e2e

import (
	"fmt"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

const terminated = 128 + 15

// running starts a script, and returns once that has called ready. Its command line names nothing.
func running(w *sandbox.World, script string) sandbox.Job {
	w.T.Helper()
	job := w.In("/").With("SCRIPT=" + script).Background(`ready() { : >~/ready; }; eval "$SCRIPT"`)
	w.Await(`rm ~/ready`)
	return job
}

func stillRuns(w *sandbox.World, job sandbox.Job) {
	w.T.Helper()
	sandbox.Equal(w.T, "the exit code of a job that only we have killed", job.Kill().Code, 128+9)
}

func TestStopEndsWhatHoldsAWorktree(t *testing.T) {
	w := idle(t)
	w.Add("wt", "")
	server := running(w, `cd ~/wt; trap 'echo bye >last-words; exit 0' TERM; ready; sleep 600 & wait`)
	reader := running(w, `exec 3<~/wt/file; ready; exec sleep 600`)
	wrapper := running(w, `exec sh -c '(cd "$0"; : >~/ready; exec sleep 600); exit 7' ~/wt`)
	bystander := running(w, `ready; exec sleep 600`)
	named := fmt.Sprintf("(pid %d)", reader.PID)

	protected(w, "wt", "process")
	w.Care("remove", "--stop", "--dry-run", "wt").OK().Says("Would send SIGTERM", named, "Would remove")
	w.Care("remove", "--stop", "wt").OK().Says("Sent SIGTERM", named, "Removed")
	server.Wait().OK()
	reader.Wait().Exit(terminated)
	wrapper.Wait().Exit(7)
	stillRuns(w, bystander)
	w.Sh(`care restore wt; grep -q bye ~/wt/last-words`)
}

func TestStopSignalsNothingWhileAnotherGuardHolds(t *testing.T) {
	for name, c := range map[string]struct{ setUp, job, reason string }{
		"local work": {setUp: `echo edit >>~/wt/file`, reason: "local"},
		"lock":       {setUp: `git worktree lock ~/wt`, reason: "locked"},
		"clone":      {setUp: `git init -q ~/wt/inner`, reason: "nested"},
		"session":    {setUp: `care session start --id job --cwd ~/wt`, reason: "session"},
		"preRemove":  {setUp: `git config worktreeCare.preRemove false`, reason: "pre-remove"},
		"only named": {job: `exec sh -c ': >~/ready; sleep 600; :' ~/wt`, reason: "process"},
	} {
		t.Run(name, func(t *testing.T) {
			w := idle(t)
			w.Add("wt", "")
			w.Sh(c.setUp)
			jobs := []sandbox.Job{running(w, `cd ~/wt; ready; exec sleep 600`)}
			if c.job != "" {
				jobs = append(jobs, running(w, c.job))
			}
			fails(w, 3, c.reason, "remove", "--stop", "wt")
			for _, job := range jobs {
				stillRuns(w, job)
			}
		})
	}
}

func TestHintAfterStopKeepsThatFlag(t *testing.T) {
	w := idle(t)
	w.Add("wt", "echo edit >>file")
	holder := running(w, `cd ~/wt; ready; exec sleep 600`)
	_, hint, _ := strings.Cut(w.Care("remove", "--stop", "wt").Exit(3).Stderr, "remove the worktree: ")
	w.Sh(hint)
	holder.Wait().Exit(terminated)
}

func TestStopSparesItsOwnShellAndOtherUsers(t *testing.T) {
	w := idle(t)
	w.Add("wt", "")
	holder := running(w, `cd ~/wt; ready; exec sleep 600`)
	w.In("wt").Try(`(cd ~/repo; care remove --stop wt) || exit`).Exit(3)
	w.Try(`git -C ~/wt worktree-care remove --stop .`).Exit(3).Says("this command runs in it")
	stillRuns(w, holder)

	w.NeedRoot()
	w.Sh(`chmod a+rx ~/..; chmod a+rwx ~`)
	others := running(w, `cd ~/wt; exec setpriv --reuid 65534 sh -c ': >~/ready; exec sleep 600'`)
	fails(w, 3, "process", "remove", "--stop", "wt")
	stillRuns(w, others)
}

func TestProcessThatOutlivesItsSignalKeepsTheWorktree(t *testing.T) {
	w := idle(t)
	w.Add("wt", "")
	stubborn := running(w, `cd ~/wt; trap '' TERM; ready; exec sleep 600`)
	w.Care("remove", "--stop", "wt").Exit(1).Says("Sent SIGTERM", "in use by sleep", "end those processes yourself")
	stillRuns(w, stubborn)
	nothingArchived(w)
}

func TestGitsMonitorDaemonIsNoUser(t *testing.T) {
	w := idle(t)
	if !strings.Contains(w.Sh(`git version --build-options`), "fsmonitor--daemon") {
		t.Skip("this git has no fsmonitor daemon")
	}
	w.Add("wt", "")
	daemon := w.In("wt").Start("git", "fsmonitor--daemon", "run", "--detach")
	const watches = `git -C ~/wt fsmonitor--daemon status`
	w.Await(watches)

	listed(w, verdicts{"wt": "remove empty"})
	w.Care("clean", "--dry-run").OK()
	w.Sh(watches)
	cleaned(w, verdicts{"wt": "remove empty"})
	daemon.Wait().Exit(terminated)
	w.Sh(`care restore wt; git -C ~/wt status`)
}

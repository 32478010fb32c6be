package agents

import (
	"testing"

	"worktree-care/test/sandbox"
)

func TestASessionHoldsItsWorktreeUntilItCloses(t *testing.T) {
	forEachClient(t, func(t *testing.T, d desk) {
		topic := d.Add("topic", "echo work >notes")
		d.Add("old", "")
		d.Sh("git config extensions.worktreeConfig true; git -C ~/topic config --worktree worktreeCare.keepRecent 1h")
		job := d.beginTurn(topic, d.ask)
		d.Verdict(topic, "keep session")
		d.Care("status", topic).Says(d.name + " session") // a lease, whatever its registry says

		d.Sh(`cd "$XDG_STATE_HOME/git-worktree-care"; touch -t 202001010000 due passed/*`)
		d.endTurn(job)
		d.Await("care log | grep -q old")
		sandbox.Equal(t, "log", d.Log()[0].Action+" by "+d.Log()[0].Trigger, "remove by "+d.name)
		byPathOrDescription := d.model.wasTold("git-worktree-care/SKILL.md") || d.model.wasTold("No space left on device")
		sandbox.Equal(t, "the model knows of the skill", byPathOrDescription, true)
		d.Care("doctor").Says(d.name + " last called")
		d.awaitVerdict(topic, "keep recent")
	})
}

func TestAKilledSessionHoldsNothing(t *testing.T) {
	forEachClient(t, func(_ *testing.T, d desk) {
		job := d.beginTurn(d.Repo, d.askInNewWorktree)
		_, worktree := d.lastCall("start")
		sandbox.Equal(d.T, "action", d.Status(worktree).Action, "keep")
		job.Kill()
		d.awaitVerdict(worktree, "remove empty")
	})
}

func TestASessionGoesOnInItsWorktreeAfterAReclaim(t *testing.T) {
	forEachClient(t, func(t *testing.T, d desk) {
		d.endTurn(d.beginTurn(d.Repo, d.askInNewWorktree))
		session, worktree := d.lastCall("touch")
		d.In(worktree).Sh("echo work >notes; build")
		before := d.Snapshot(worktree)
		d.reclaim(worktree)

		if d.restoresTooLate {
			d.endTurn(d.beginTurn(d.Repo, d.resume, session))
			_, dir := d.lastCall("touch")
			sandbox.Equal(t, "the first turn's folder", dir, d.Repo)
		}
		job := d.beginTurn(d.Repo, d.resume, session, worktree)
		sandbox.Equal(t, "files", d.Snapshot(worktree), before)
		sandbox.Equal(t, "log", d.Log()[0].Action, "restore")
		sandbox.Equal(t, "action", d.Status(worktree).Action, "keep")
		d.endTurn(job)
		resumed, dir := d.lastCall("touch")
		sandbox.Equal(t, "the turn's session and folder", []string{resumed, dir}, []string{session, worktree})
		d.reclaim(worktree)
		d.saveCalls(worktree)
	})
}

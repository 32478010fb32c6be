package agents

import (
	"strconv"
	"testing"

	"worktree-care/test/sandbox"
)

// callsTool is an answer that has Claude use one of its tools.
func callsTool(name, input string) *[]string {
	return &[]string{
		answers["/messages"][0],
		`{"type": "content_block_start", "index": 0, ` +
			`"content_block": {"type": "tool_use", "id": "t", "name": "` + name + `"}}`,
		`{"type": "content_block_delta", "index": 0, "delta": {"type": "input_json_delta", "partial_json": ` +
			strconv.Quote(input) + `}}`,
		`{"type": "content_block_stop", "index": 0}`,
		`{"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 1}}`,
		`{"type": "message_stop"}`,
	}
}

func TestClaudeEntersAWorktreeIsKilledAndIsResumed(t *testing.T) {
	d := newDesk(t, claude)
	worktree := d.Repo + "/.claude/worktrees/own"
	d.model.next.Store(callsTool("EnterWorktree", `{"name": "own"}`))
	job := d.beginTurn(d.Repo, d.ask)
	sandbox.Equal(t, "entered", eventually(func() bool { return d.model.wasTold(worktree) }), true)
	d.In(worktree).Sh("echo work >notes")
	d.Verdict(worktree, "keep locked")
	job.Kill()
	d.awaitVerdict(worktree, "remove local")

	session, dir := d.lastCall("touch")
	sandbox.Equal(t, "the folder of the last call", dir, worktree)
	d.endTurn(d.beginTurn(d.Repo, `claude --resume "$2" -p "$1"`, session)) // which leaves the first process's lock
	d.reclaim(worktree)
}

func TestClaudesSubagentHoldsItsOwnWorktree(t *testing.T) {
	d := newDesk(t, claude)
	d.model.next.Store(callsTool("Agent", `{"description": "help", "prompt": "help", "isolation": "worktree"}`))
	job := d.beginTurn(d.Repo, d.ask)
	d.Await("grep -q SubagentStart ~/calls")
	_, worktree := d.lastCall("start")
	d.In(worktree).Sh("echo work >notes") // or Claude removes it itself
	d.Verdict(worktree, "keep locked")
	d.Care("status", worktree).Says("open claude session")
	d.endTurn(job)
	d.reclaim(worktree)
}

func TestClaudeUsesANameAgain(t *testing.T) {
	d := newDesk(t, claude)
	d.endTurn(d.beginTurn(d.Repo, d.askInNewWorktree))
	session, worktree := d.lastCall("start")
	head := d.In(worktree).Sh("commit work; git rev-parse HEAD")
	d.reclaim(worktree)
	d.endTurn(d.beginTurn(d.Repo, `claude --worktree own --resume "$2" -p "$1"`, session))
	d.Care("log").OK().Says("the worktree was made anew")
	d.Care("list").OK().Says("worktree-own was reset, and left 1 unpushed commit", d.Archives()[0].ID)
	sandbox.Equal(t, "the archive's commit", d.Archives()[0].Head, head)
}

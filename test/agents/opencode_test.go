package agents

import (
	"net/url"
	"testing"

	"worktree-care/test/sandbox"
)

func TestOpenCodesServer(t *testing.T) {
	d := newDesk(t, opencode)
	topic := d.Add("topic", "")
	d.In(topic).Background("exec opencode serve --port 0 >~/server 2>&1")
	d.Await("grep -q 'listening on' ~/server")
	address := d.Sh("sed -n 's/.*listening on //p' ~/server")
	type answer struct{ ID, Directory string }
	call := func(method, path, dir, body string) sandbox.Result {
		t.Helper()
		target := address + path + "?directory=" + url.QueryEscape(dir)
		return d.Run("curl", "-fsS", "-m", "120", "-X", method, "--json", body, target).OK()
	}
	d.Care("status", topic).Says("in use by OpenCode's server")

	worktree := sandbox.JSON[answer](call("POST", "/experimental/worktree", d.Repo, `{"name": "own"}`)).Directory
	d.awaitVerdict(worktree, "remove empty")
	session := "/session/" + sandbox.JSON[answer](call("POST", "/session", worktree, "{}")).ID
	d.In(worktree).Sh("echo work >notes")
	d.reclaim(worktree)
	call("POST", "/instance/dispose", worktree, "{}") // so that the plugin is loaded again
	call("GET", "/session", worktree, "")
	sandbox.Equal(t, "restored for a listing", d.Exists(worktree), false)

	call("POST", session+"/message", worktree, `{"parts": [{"type": "text", "text": "hello"}]}`).Says("done")
	sandbox.Equal(t, "log", d.Log()[0].Action+" by "+d.Log()[0].Trigger, "restore by opencode")
	d.Verdict(worktree, "keep session")
	call("DELETE", session, worktree, "")
	d.awaitVerdict(worktree, "remove local")
}

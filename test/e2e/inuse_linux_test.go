package e2e

import (
	"net"
	"testing"

	"worktree-care/test/sandbox"
)

func TestProgramRunningFromAWorktreeKeepsIt(t *testing.T) {
	w := idle(t)
	w.Sh(`git worktree add -q --detach ~/'a  b'; cd ~/'a  b'; build; cp /bin/sh node_modules/sh; mkfifo ~/never`)
	w.Start(w.Path("a  b/node_modules/sh"), "-c", ": >~/ready; read -r _ <~/never")
	w.Await("test -e ~/ready")
	protected(w, "a  b", "process")
}

func TestServerListeningInAWorktreeKeepsIt(t *testing.T) {
	w := idle(t)
	w.Sh("git worktree add -q --detach ~/'a  b'")
	server, err := net.Listen("unix", w.Path("a  b/db.sock"))
	sandbox.Must(t, err)
	t.Cleanup(func() { _ = server.Close() })
	w.Verdict("a  b", "keep process")
}

func TestContainerThatMountsAWorktreeKeepsIt(t *testing.T) {
	w := idle(t)
	w.Need("unshare")
	w.Sh("git worktree add -q --detach ~/'a b'; mkdir ~/app")
	if r := w.Try("unshare -m mount --bind ~/'a b' ~/app"); r.Code != 0 {
		t.Skip("cannot mount: ", r.Stderr)
	}
	job := w.Background(`exec unshare -m sh -c 'mount --bind ~/"a b" ~/app && : >~/ready && exec sleep 600'`)
	w.Await("test -e ~/ready")
	w.Verdict("a b", "keep process")
	job.Kill()
	w.Verdict("a b", "remove empty")
}

package auto

import (
	"testing"

	"worktree-care/test/sandbox"
)

// A program that its user may not read hides its folder and its files from that user, in /proc.
func TestSelfTestNoticesHiddenProcesses(t *testing.T) {
	w := sandbox.Empty(t)
	w.NeedRoot()
	w.Need("setpriv")
	if r := w.Try("unshare -m true"); r.Code != 0 {
		t.Skip("cannot make namespaces: ", r.Stderr)
	}
	w.Unprivileged()
	w.Try(`cp /bin/sh ~/sh; chmod 711 ~/sh; exec unshare -m sh -c '
		mount --bind ~/sh /bin/sh; exec setpriv --reuid 65534 --regid 65534 --clear-groups git-worktree-care doctor --self-test'`).
		Exit(1).Says("problem process a worktree in use looks unused", "found 1 problem")
}

// On this disk, names ignore letter case, and truncating an empty file does not move its time.
func TestSelfTestRunsOnTheDiskOfTheWorktrees(t *testing.T) {
	w := sandbox.New(t)
	w.Need("mkfs.exfat")
	w.Sh("truncate -s 32M ~/image; mkfs.exfat ~/image")
	w.Mount(w.Path("disk"), "-t", "exfat-fuse", "-o", "loop", w.Path("image"))
	w.Sh("git worktree add -q ~/disk/wt; git config --global worktreeCare.root ~/disk")
	w.Faulty("FAULT_RUN_AT=self-test hook", "FAULT_RUN=kill -KILL $PPID").Care("doctor", "--self-test").Exit(137)
	w.Sh("test -d ~/disk/.worktree-care-*/repo")
	sandbox.Equal(t, "worktrees under the root", len(w.List("--all")), 1)

	w.Care("doctor", "--self-test").OK().Says("disk is fuseblk, and ignores letter case", "no difference")
	sandbox.Equal(t, "on the disk", w.Sh("ls -A ~/disk"), "wt")
}

func TestInstallWorksWhereTheSelfTestHasNoPlace(t *testing.T) {
	for name, c := range map[string]struct{ script, says, result string }{
		"a read-only parent": {"mount -o remount,ro ~/disk", "not tried: read-only file system", "passed"},
		"no room anywhere":   {`fallocate -l 3M ~/disk/filler; export TMPDIR=~/disk`, "has no room", "not-run"},
		"the room is taken meanwhile": {
			`export TMPDIR=~/disk FAULT_RUN_AT='self-test worktree' FAULT_RUN='cat /dev/zero >~/disk/filler; true'`,
			"has no room", "not-run",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := idle(t)
			w.Mount(w.Path("disk"), "-t", "tmpfs", "-o", "size=4m", "none")
			w.Faulty().Try("git worktree add -q ~/disk/wt; "+c.script+"; care install --json").OK().
				Says(c.says, `"self_test": "`+c.result+`"`, "reference-transaction")
			sandbox.Equal(t, "on the disk", w.Sh("ls -A ~/disk | grep -v filler"), "wt")
			if c.result == "not-run" {
				w.With("TMPDIR="+w.Path("disk")).Care("doctor", "--self-test").Exit(1).Says("found no place to run")
			}
		})
	}
}

func TestInstallIsRefusedInASandbox(t *testing.T) {
	w := sandbox.New(t)
	w.NeedRoot()
	if r := w.Try("unshare -pf --mount-proc true"); r.Code != 0 {
		t.Skip("cannot make namespaces: ", r.Stderr)
	}
	w.Try(`cp /bin/sh ~/bwrap; unshare -pf --mount-proc ~/bwrap -c 'git worktree-care install; exit $?'`).
		Exit(3).Says("nothing was installed", "run this outside the sandbox")
}

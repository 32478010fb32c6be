package e2e

import (
	"testing"

	"worktree-care/test/sandbox"
)

// needNamespaces skips a test where mounts and process ids cannot be set apart.
func needNamespaces(w *sandbox.World) {
	w.T.Helper()
	w.NeedRoot()
	if r := w.Try("unshare -mpf --mount-proc true"); r.Code != 0 {
		w.T.Skip("cannot make namespaces: ", r.Stderr)
	}
}

func TestAProcessThatComesByAnotherMountKeepsAWorktree(t *testing.T) {
	const stay = `: >~/ready; read -r _ <~/never`
	for name, c := range map[string]struct{ script, want string }{
		"the mount alone":      {`mount --bind ~/all ~/src; ` + stay, "remove empty"},
		"its folder":           {`mount --bind ~/all ~/src; cd ~/src/wt; ` + stay, "keep process"},
		"an open file":         {`mount --bind ~/all ~/src; exec 3<~/src/wt/file; ` + stay, "keep process"},
		"a path that it names": {`mount --bind ~/all ~/src; exec sh -c '` + stay + `' ~/src/wt/server.py`, "keep process"},
	} {
		t.Run(name, func(t *testing.T) {
			w := idle(t)
			needNamespaces(w)
			w.Sh("git worktree add -q ~/all/wt; mkdir ~/src; mkfifo ~/never")
			w.In("/").Start("unshare", "-m", "sh", "-c", c.script)
			w.Await("test -e ~/ready")
			w.Verdict("wt", c.want)
		})
	}
}

// sameWorktreeBy requires that a process, a lease, an argument and a root all find ~/DIR/wt by another path to DIR.
func sameWorktreeBy(w *sandbox.World, other string) {
	w.T.Helper()
	job := waitWith(w, other+"/wt", "sh")
	w.Verdict("wt", "keep process")
	job.Kill()

	w.Care("session", "start", "--id", "s", "--cwd", other+"/wt").OK()
	w.Verdict(other+"/wt", "keep session")
	w.Care("session", "end", "--id", "s", "--cwd", other+"/wt").OK()

	w.Config("root", other)
	sandbox.Equal(w.T, "worktrees under the root", len(w.List("--all")), 1)
	cleaned(w.In(w.Home), verdicts{"wt": "remove empty"})
}

func TestABindMountLeadsToTheSameWorktree(t *testing.T) {
	w := idle(t)
	w.Sh("git clone -q ~/origin.git ~/all/repo; git -C ~/all/repo worktree add -q ../wt")
	w.Mount(w.Path("src"), "--bind", w.Path("all"))
	sameWorktreeBy(w.In("all/repo"), w.Path("src"))
}

func TestAnotherLetterCaseLeadsToTheSameWorktree(t *testing.T) {
	w := idle(t)
	w.Need("mkfs.exfat")
	w.Sh("truncate -s 32M ~/image; mkfs.exfat ~/image")
	w.Mount(w.Path("disk"), "-t", "exfat-fuse", "-o", "loop", w.Path("image"))
	w.Sh("git clone -q ~/origin.git ~/disk/Code/repo; git -C ~/disk/Code/repo worktree add -q ~/disk/code/wt")
	sameWorktreeBy(w.In("disk/Code/repo"), w.Path("disk/CODE"))
}

// Git sees no change in such a rename, so its index and the disk spell the names differently.
func TestNamesInAnotherCaseThanGitsComeBack(t *testing.T) {
	w := idle(t)
	w.Need("mkfs.exfat")
	w.Sh("truncate -s 32M ~/image; mkfs.exfat ~/image")
	w.Mount(w.Path("disk"), "-t", "exfat-fuse", "-o", "loop", w.Path("image"))
	w.Sh(`git clone -q ~/origin.git ~/disk/repo; cd ~/disk/repo; git worktree add -q ../wt; cd ../wt
		commit Src/a; mkdir Node_Modules; echo patch >Node_Modules/b; git add -f Node_Modules; git commit -qm patch
		respell() { mv "$1" x; mv x "$2"; }
		echo edit | tee -a file Node_Modules/b # first, since FUSE caches the size under each spelling
		respell Src src; respell file FILE; respell Node_Modules node_modules; build`)
	const describe = `cd ~/disk/wt; find . -type f -exec cksum {} + | sort; git status --short`
	before := w.Sh(describe)
	w.In("disk/repo").Sh("care trim wt; test -e ../wt/node_modules/b; care remove --force wt; care restore wt")
	sandbox.Equal(t, "the worktree", w.Sh(describe), before)
}

func TestASandboxThatHidesProcessesRemovesNothing(t *testing.T) {
	const enter = "unshare -pf --mount-proc "
	for name, c := range map[string]struct {
		script string
		stays  bool
	}{
		"installed outside":      {"care install; " + enter + "sh -c 'git worktree-care clean; true'", true},
		"we are process 1":       {enter + "git worktree-care clean", true},
		"a launcher is":          {"cp /bin/sh ~/bwrap; " + enter + "~/bwrap -c 'git worktree-care clean; true'", true},
		"a container throughout": {enter + "sh -c 'git worktree-care install; git worktree-care clean; true'", false},
	} {
		t.Run(name, func(t *testing.T) {
			w := idle(t)
			needNamespaces(w)
			if name == "installed outside" && w.Sh("readlink /proc/self/ns/pid") != "pid:[4026531836]" {
				t.Skip("this machine is a container itself")
			}
			w.Add("wt", "")
			r := w.Try(c.script).OK()
			sandbox.Equal(t, "the worktree is there", w.Exists("wt"), c.stays)
			if c.stays {
				r.Says("a sandbox hides other processes", "run this outside the sandbox")
			}
		})
	}
}

func TestAPassLeavesAnotherUsersWorktreeAlone(t *testing.T) {
	w := idle(t)
	w.NeedRoot()
	w.Add("theirs", "build")
	w.Add("mine", "")
	w.Sh("git config --global safe.directory '*'")
	user := w.Unprivileged()
	w.Sh("chown -R 4002 ~/theirs .git/worktrees/theirs; chmod -R g+w ~/theirs .git")
	cleaned(user, verdicts{"theirs": "keep other-user", "mine": "remove empty"})
}

func TestRootLeavesNothingInAnotherUsersRepository(t *testing.T) {
	w := idle(t)
	w.NeedRoot()
	w.Add("wt", "echo edit >>file; build")
	w.Add("gone", "")
	w.Sh("care remove gone; git config --global safe.directory '*'; chown -R 4001 ~/repo ~/wt")
	w.Config("root", "~/repo")
	for _, args := range [][]string{{"clean"}, {"remove", "--force", "wt"}, {"archive", "wt"}, {"new", "job"}, {"restore", "gone"}, {"install"}} {
		fails(w, 3, "other-user", args...)
	}
	outside := w.In(w.Home)
	cleaned(outside, verdicts{"wt": "keep other-user"})
	fails(outside, 3, "other-user", "remove", "--force", "wt")
	fails(outside, 3, "other-user", "restore", "gone")
	sandbox.Equal(t, "root's entries", w.Sh("find ~/repo ~/wt -user root"), "")
}

func TestABtrfsSubvolumeIsNoMount(t *testing.T) {
	w := idle(t)
	w.Need("mkfs.btrfs")
	w.Sh("truncate -s 120M ~/image; mkfs.btrfs -q ~/image")
	w.Mount(w.Path("disk"), "-o", "loop", w.Path("image"))
	w.Sh(`git worktree add -q ~/disk/wt; cd ~/disk/wt
		for dir in ignored .env; do btrfs -q subvolume create $dir; echo $dir >$dir/a; ln $dir/a $dir/b; done`)
	w.Verdict("wt", "remove empty")
	roundTrip(w, "disk/wt", "")

	w.Sh("cd ~/disk; btrfs -q subvolume create empty; btrfs -q subvolume snapshot -r empty wt/target")
	w.Verdict("wt", "keep undeletable")
}

func TestAWorktreeInALowerLayerIsTrimmedAndRemoved(t *testing.T) {
	w := idle(t)
	w.Mount(w.Path("layers"), "-t", "tmpfs", "none")
	w.Sh(`git clone -q ~/origin.git ~/image/repo; cd ~/image/repo; git worktree add -q ../wt; cd ../wt
		echo work >notes; build; ln node_modules/pkg/blob node_modules/link
		mkdir ~/layers/upper ~/layers/work; mv ~/image ~/layers/lower`)
	layers := w.Path("layers")
	w.Mount(w.Path("image"), "-t", "overlay", "none", "-o", "redirect_dir=off,lowerdir="+layers+"/lower,upperdir="+layers+"/upper,workdir="+layers+"/work")
	in := w.In("image/repo")
	cleaned(in, verdicts{"wt": "trim local"}, "--trim-only")
	sandbox.Equal(t, "build output is there", w.Exists("image/wt/node_modules"), false)

	cleaned(in.Faulty("FAULT_RUN_AT=delete", "FAULT_RUN=echo late >~/image/wt/late"), verdicts{"wt": "keep recent"})
	w.In("image/wt").Sh("grep -q late late; grep -q work notes; git status")
	in.Care("restore", "wt").OK()
	roundTrip(in, "image/wt", `test -z "$(ls .git/worktrees)"`)
}

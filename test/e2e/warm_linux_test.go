package e2e

import (
	"testing"

	"worktree-care/test/sandbox"
)

func TestWarmPrefersADonorThatItCanClone(t *testing.T) {
	for _, kind := range []string{"xfs", "btrfs"} {
		t.Run(kind, func(t *testing.T) {
			w := onDisk(t, kind).In("repo") // the main checkout is on another disk
			w.Sh(npmProject + npmInstall + figureTools + `noise node_modules/p/big 8M; backdate
				for name in x y; do git worktree add -q ~/disk/$name; done`)
			sandbox.Equal(t, "the first", sandbox.Ask[warmed](w, "warm", "x").gifts()[1], "node_modules copy repo")
			before := used(w.In("disk"))
			sandbox.Equal(t, "the second", sandbox.Ask[warmed](w, "warm", "y").gifts()[1], "node_modules clone x")
			near(t, "the space of the clone", used(w.In("disk"))-before, 0, mebibyte/2)
			want := installOf(w, "repo")
			sandbox.Equal(t, "the clone", installOf(w, "disk/y"), want)
			w.In("disk/y").Sh("echo mine | dd of=node_modules/p/big conv=notrunc status=none")
			sandbox.Equal(t, "the donor after an edit", installOf(w, "disk/x"), want)
		})
	}
}

func TestWarmDoesNotFillTheDisk(t *testing.T) {
	w := withInstall(t)
	w.Mount(w.Path("small"), "-t", "tmpfs", "-o", "size=4m", "tmpfs")
	w.Sh(`head -c 5M /dev/urandom >node_modules/p/big; touch node_modules/.package-lock.json; git worktree add -q ~/small/wt`)
	w.Care("warm", "wt").Exit(1).StdoutSays("it needs 5", "can spare")
	sandbox.Equal(t, "what is on the disk", w.Sh("ls -A ~/small"), "wt")
}

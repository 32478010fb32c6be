package formats_test

import (
	"os"
	"testing"

	"worktree-care/test/sandbox"
)

func TestTheManualsStepsGetLinkedFilesBack(t *testing.T) {
	w := sandbox.New(t)
	w.Need("zstd", "git-lfs")
	w.Sh(`git init -q ~/lib; (cd ~/lib; head -c 200000 /dev/urandom >noise; git add .; commit 'deep/a b')
		git submodule -q add "file://$HOME/lib" 'my lib'; git lfs install --skip-repo; git lfs track '*.bin'
		head -c 5000 /dev/urandom >model.bin; git add .; git commit -qm large; git push -q --no-verify`)
	dir := w.Add("topic", `git submodule -q update --init; (cd 'my lib'; commit inner)
		head -c 1200000 /dev/urandom >staged; git add staged`)
	files := w.Snapshot(dir, ".git")
	w.Care("remove", "--force", dir).OK()
	archive := w.Archives()[0].Dir
	sandbox.Equal(t, "what is linked", w.Sh(`ls "$1/kept"`, archive), "1\nlfs\nstaged")

	w.Sh(`cd; rm -rf repo lib; GIT_LFS_SKIP_SMUDGE=1 git clone -q --no-local origin.git repo`)
	more := stepsUnder(t, "WHAT IS NOT COPIED")
	steps := more[0] + allSteps(t) + more[1]
	to := w.Path("by hand")
	w.With("archive="+archive, "to="+to, "PATH="+os.Getenv("PATH")).Sh(steps)
	sandbox.Equal(t, "files", w.Snapshot(to, ".git"), files)
	w.In(to).Sh(`git fsck --no-dangling; git -C 'my lib' fsck --no-dangling`)
}

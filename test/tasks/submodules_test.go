package tasks

import (
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

// withSubmodules gives the repository "deps/my lib", which has "inner". Their remotes are gone.
func withSubmodules(t *testing.T, updateFlags string) *sandbox.World {
	w := sandbox.New(t)
	w.Sh(`git init -q ~/inner; (cd ~/inner; commit old; commit deep)
		git init -q ~/lib; (cd ~/lib; commit code; git submodule add -q "file://$HOME/inner" inner; git commit -qm inner)
		git submodule add -q --name library "file://$HOME/lib" 'deps/my lib'; git commit -qm lib; git push -q
		git submodule update -q --init --recursive ` + updateFlags + `; mv ~/lib ~/lib.away; rm -rf ~/inner`)
	return w
}

func TestNewFillsSubmodules(t *testing.T) {
	for name, flags := range map[string]string{"whole": "", "shallow": "--depth 1"} {
		t.Run(name, func(t *testing.T) {
			w := withSubmodules(t, flags)
			w.In("repo/deps/my lib").Sh("git switch -qc private; commit unpushed; echo edit >>code")
			copies := w.Snapshot(w.Repo + "/deps")
			path := strings.TrimSpace(w.Care("new", "job").OK().StderrIs("").Stdout)
			const look = `cat deps/*/code deps/*/inner/deep; git status -s; git submodule status --recursive | cut -c1 | tr -d ' \n'
				cd deps/*; git remote get-url origin; git for-each-ref --format='%(refname) %(symref)'`
			want := "code\ndeep\nfile://" + w.Home + "/lib\nrefs/remotes/origin/HEAD refs/remotes/origin/main\nrefs/remotes/origin/main "
			sandbox.Equal(t, "the worktree", w.In(path).Sh(look), want)
			sandbox.Equal(t, "the main checkout's copies", w.Snapshot(w.Repo+"/deps"), copies)

			w.Sh("care remove job; rm -rf .git/modules deps; care restore job")
			sandbox.Equal(t, "after a round trip", w.In(path).Sh(look), want)
		})
	}
}

func TestASubmoduleWithNoCopyIsSaidToBeEmpty(t *testing.T) {
	w := withSubmodules(t, "")
	w.Sh(`cd ~/lib.away; git rm -q inner; commit newer; newer=$(git rev-parse HEAD); cd ~/repo
		git update-index --cacheinfo "160000,$newer,deps/my lib"; git commit -qm newer`)
	made := w.Care("new", "job").OK().StderrSays("submodules are empty", "deps/my lib: the main checkout has no copy")
	w.Sh("mv ~/lib.away ~/lib; " + hint(made))
	job := w.In(strings.TrimSpace(made.Stdout))
	job.Sh(`test -f deps/*/newer; test -f "$(care new from-job)/deps/my lib/newer"`)

	w.Sh("git reset -q --hard HEAD^; git submodule deinit -q -f --all")
	w.Care("new", "other").OK().StderrSays("not initialised")
}

func TestAKillLeavesASubmoduleWholeOrEmpty(t *testing.T) {
	w := withSubmodules(t, "")
	w.Faulty("FAULT_RUN_AT=git fetch", "FAULT_RUN=kill -9 $PPID").Run("git-worktree-care", "new", "job").Exit(137)
	job := w.In(strings.TrimSpace(w.Care("open", "job").OK().Stdout))
	sandbox.Equal(t, "what is left", job.Sh("git status -s; ls -A deps/* ..; ls -A ~/repo/.git | grep -c care-"+" || true"),
		"..:\njob\n\ndeps/my lib:\n0")
}

func TestLargeFilesOfASubmoduleNeedNoServer(t *testing.T) {
	w := sandbox.New(t)
	w.Need("git-lfs")
	w.Sh(`git lfs install --skip-repo; git init -q ~/lib; (cd ~/lib; git lfs track '*.bin'; git add .; commit big.bin content)
		git submodule add -q "file://$HOME/lib" lib; git commit -qm lib; rm -rf ~/lib`)
	sandbox.Equal(t, "the file", w.Sh(`cd "$(care new job)"; cat lib/big.bin; git status -s`), "content")
}

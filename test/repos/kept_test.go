package repos_test

import (
	"strconv"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

// noise FILE KIB writes bytes that do not compress.
const noise = `noise() { head -c "$(($2 * 1024))" /dev/urandom >"$1"; }
`

// copiedKiB is the size of the files in the archive folder that are no links to others.
func copiedKiB(w *sandbox.World) int {
	out := w.Sh(`find "$(dirname "$1")" -type f -links 1 -exec cat {} + | wc -c`, w.Archives()[0].Dir)
	size, err := strconv.Atoi(strings.TrimSpace(out))
	sandbox.Must(w.T, err)
	return size / 1024
}

func requireCopied(w *sandbox.World, least, most int) {
	w.T.Helper()
	if got := copiedKiB(w); got < least || got > most {
		w.T.Fatalf("the archive copied %d KiB, want %d to %d", got, least, most)
	}
}

const cloneAnew = `cd; rm -rf repo; GIT_LFS_SKIP_SMUDGE=1 git clone -q --no-local origin.git repo`

func TestOnlyOwnCommitsAreBundled(t *testing.T) {
	const own = `noise own 100; git add own; git commit -qm own; git push -q origin HEAD;`
	for name, c := range map[string]struct {
		script string
		kib    int
	}{
		"no commits":           {`git worktree add -q -b topic ~/topic origin/next`, 0},
		"a local base has it":  {`git merge -q origin/next; git branch -qrd origin/next; git worktree add -q ~/topic`, 0},
		"detached":             {`git worktree add -q --detach ~/topic origin/next`, 0},
		"pushed":               {`git worktree add -q -b topic ~/topic origin/next; cd ~/topic;` + own, 100},
		"a sibling has it too": {`git worktree add -q -b topic ~/topic origin/next; cd ~/topic;` + own + `git push -q origin HEAD:sibling`, 100},
		"made elsewhere": {`git switch -qc topic origin/next;` + own + `git push -q origin HEAD:sibling
			git switch -q main; git branch -qD topic; git worktree add -q ~/topic topic`, 100},
	} {
		t.Run(name, func(t *testing.T) {
			w := sandbox.New(t)
			w.Sh(noise + `git switch -qc next; noise old 500; git add old; git commit -qm old; git push -q origin next
				git switch -q main; git branch -qD next;` + c.script)
			dir := w.Path("topic")
			files := w.Snapshot(dir)
			w.Care("remove", "--force", dir).OK()
			requireCopied(w, c.kib, c.kib+50)
			w.Sh(`git for-each-ref --format='delete %(refname)' refs/remotes refs/heads/topic | git update-ref --no-deref --stdin;` + collect)
			w.Care("restore", w.Archives()[0].ID).OK()
			sandbox.Equal(t, "files", w.Snapshot(dir), files)
		})
	}
}

// withSubmodules makes the worktree "topic" with lib and lib/inner, which have 400 KiB each.
func withSubmodules(t *testing.T, script string) (w *sandbox.World, dir string) {
	w = sandbox.New(t).NoWaits()
	w.Sh(noise + `for name in inner lib; do git init -q ~/$name; (cd ~/$name; noise big 400; git add .; commit a); done
		(cd ~/lib; git submodule -q add "file://$HOME/inner" inner; git commit -qm inner)
		git submodule -q add "file://$HOME/lib" lib; git submodule -q update --init --recursive
		git commit -qm lib; git push -q`)
	return w, w.Add("topic", noise+`git submodule -q update --init --recursive;`+script)
}

const submoduleObjects = `git submodule -q foreach --recursive 'git fsck --no-dangling; git reflog; git status --short
	git cat-file --batch-all-objects --batch-check'`

func TestSubmodulesAreLinkedAndOutliveTheirCopy(t *testing.T) {
	w, dir := withSubmodules(t, `cd lib; echo edit >>a; cd inner; noise own 100; git add own; git commit -qm own
		git reset -q --hard HEAD^; echo unreachable | git hash-object -w --stdin`)
	w.Sh(`git -C lib gc -q; git -C lib/inner gc -q`)
	w.Config("maxArchiveSize", "300k")
	files := w.Snapshot(dir)
	objects := w.In(dir).Sh(submoduleObjects)
	w.Verdict("topic", "remove local")
	sandbox.Equal(t, "action", w.Clean()[0].Action, "remove")
	requireCopied(w, 100, 200)

	w.Sh(`rm -rf ~/lib ~/inner .git/modules lib/* lib/.git`)
	w.Care("archives", "verify").OK()
	w.Care("restore", dir).OK()
	archive := w.Archives()[0]
	w.Care("archives", "drop", archive.ID).OK()
	sandbox.Equal(t, "the archive is there", w.Exists(archive.Dir), false)
	sandbox.Equal(t, "files", w.Snapshot(dir), files)
	sandbox.Equal(t, "objects", w.In(dir).Sh(submoduleObjects), objects)
}

// damage FILE changes bytes in place, and so in every link.
const damage = `damage() { chmod u+w "$1"; printf damage | dd of="$1" bs=1 seek=2000 conv=notrunc 2>/dev/null; }
`

func TestDamagedCopyOfASubmoduleIsNotReliedOn(t *testing.T) {
	w, dir := withSubmodules(t, ``)
	files := w.Snapshot(dir)
	w.Sh(damage + `damage .git/modules/lib/objects/pack/*.pack`)
	w.Care("remove", dir).OK()
	w.Care("restore", dir).OK()
	sandbox.Equal(t, "files", w.Snapshot(dir), files)
	w.In(dir).Sh(submoduleObjects)
}

// withLFS makes the worktree "topic" with model.bin, which main has and which takes 400 KiB.
func withLFS(t *testing.T, script string) (w *sandbox.World, dir string) {
	w = sandbox.New(t).NoWaits()
	w.Need("git-lfs")
	w.Sh(noise + `git lfs install --skip-repo; git lfs track '*.bin'; noise model.bin 400
		git add .; git commit -qm large; git push -q --no-verify`)
	return w, w.Add("topic", noise+script)
}

func TestOnlyUntouchedLFSFilesOfSharedHistoryAreLinked(t *testing.T) {
	for name, c := range map[string]struct {
		script string
		kib    int
	}{
		"untouched":      {``, 0},
		"edited":         {damage + `damage model.bin`, 400},
		"own commit":     {`noise own.bin 100; git add .; git commit -qm own; git push -q --no-verify origin HEAD`, 100},
		"damaged object": {damage + `damage ~/repo/.git/lfs/objects/*/*/*`, 400},
		"pruned object":  {`rm ~/repo/.git/lfs/objects/*/*/*`, 400},
	} {
		t.Run(name, func(t *testing.T) {
			w, dir := withLFS(t, c.script)
			files := w.Snapshot(dir)
			w.Config("maxArchiveSize", strconv.Itoa(c.kib+50)+"k")
			sandbox.Equal(t, "action", w.Clean()[0].Action, "remove")
			requireCopied(w, c.kib, c.kib+50)
			w.Sh(`rm -rf .git/lfs`)
			w.Care("restore", dir).OK()
			sandbox.Equal(t, "files", w.Snapshot(dir), files)
		})
	}
}

func TestWhatCannotBeLinkedIsStoredAndCounts(t *testing.T) {
	w, dir := withLFS(t, ``)
	files := w.Snapshot(dir)
	w.Mount(w.Path("other"), "-t", "tmpfs", "tmpfs")
	w.Config("archiveDir", w.Path("other"), "maxArchiveSize", "100k")
	w.Verdict("topic", "keep too-large")
	w.Care("remove", "--force", dir).OK()
	w.Sh(`rm -rf .git/lfs`)
	w.Care("restore", dir).OK()
	sandbox.Equal(t, "files", w.Snapshot(dir), files)
}

func TestDamagedLinkIsNoticedAndNeverComesBack(t *testing.T) {
	for name, harm := range map[string]string{
		"changed":      damage + `damage .git/lfs/objects/*/*/*`,
		"missing":      `rm "$1"/kept/lfs/*`,
		"list missing": `rm "$1/kept.zst"`,
	} {
		t.Run(name, func(t *testing.T) {
			w, dir := withLFS(t, ``)
			w.Care("remove", dir).OK()
			w.Sh(harm, w.Archives()[0].Dir)
			w.Care("archives", "verify").Exit(1).Says("kept", "damaged")
			w.Care("restore", dir).Exit(1).Says("kept", "damaged")
			sandbox.Equal(t, "the worktree is there", w.Exists(dir), false)
		})
	}
}

func TestKilledRemovalLeavesNoLinkAndNoHusk(t *testing.T) {
	for step, removed := range map[string]bool{"write kept.zst": false, "delete": true, "drop admin": true} {
		t.Run(step, func(t *testing.T) {
			w, dir := withSubmodules(t, ``)
			files := w.Snapshot(dir)
			w.Faulty("FAULT_RUN_AT="+step, "FAULT_RUN=kill -9 $PPID").Run(sandbox.Program, "remove", dir).Exit(137)
			w.Clean("--trim-only")
			sandbox.Equal(t, "the worktree is there", w.Exists(dir), !removed)
			if removed {
				w.Care("restore", dir).OK()
				w.Care("archives", "drop", w.Archives()[0].ID).OK()
			}
			sandbox.Equal(t, "files", w.Snapshot(dir), files)
			sandbox.Equal(t, "links", w.Sh(`find .git/modules -type f -links +1`), "")
		})
	}
}

func TestLargeEditIsHeldOnce(t *testing.T) {
	for name, c := range map[string]struct {
		script string
		kib    int
	}{
		"edited":            {`noise file 1100`, 1100},
		"staged":            {`noise file 1100; git add file`, 0},
		"staged and edited": {`noise file 1100; git add file; noise file 1100`, 1100},
	} {
		t.Run(name, func(t *testing.T) {
			w := sandbox.New(t)
			dir := w.Add("topic", noise+c.script)
			files := w.Snapshot(dir)
			const large = `find ~/repo/.git/objects -type f -size +1000k`
			objects := w.Sh(large)
			w.Care("remove", "--force", dir).OK()
			requireCopied(w, c.kib, c.kib+50)
			sandbox.Equal(t, "large objects", w.Sh(large), objects)
			w.Care("archives", "show", dir).OK().Says("Only copy", "edits to tracked files")
			w.Sh(cloneAnew)
			w.Care("restore", dir).OK()
			sandbox.Equal(t, "files", w.Snapshot(dir), files)
			w.In(dir).Sh(`git fsck --no-dangling`)
		})
	}
}

func TestOnlyCopies(t *testing.T) {
	type onlyCopy struct {
		Commits, Edits bool
		Files          []string
	}
	for name, c := range map[string]struct {
		before, after string
		want          *onlyCopy
	}{
		"copied":                  {before: `cp ~/repo/.env ~/repo/notes .`},
		"other bytes":             {before: `cp ~/repo/notes .; echo SECRET >.env`, want: &onlyCopy{Files: []string{".env"}}},
		"other path":              {before: `cp ~/repo/.env ignored`, want: &onlyCopy{Files: []string{"ignored"}}},
		"main's is a link to it":  {before: `mv ~/repo/.env .; ln -s ~/topic/.env ~/repo`, want: &onlyCopy{Files: []string{".env"}}},
		"main's is deleted later": {before: `cp ~/repo/.env .`, after: `rm .env`, want: &onlyCopy{Files: []string{".env"}}},
		"commit":                  {before: `commit own`, want: &onlyCopy{Commits: true, Files: []string{}}},
		"edit":                    {before: `echo more >>file`, want: &onlyCopy{Edits: true, Files: []string{}}},
	} {
		t.Run(name, func(t *testing.T) {
			w := sandbox.New(t)
			w.Sh(`echo secret >.env; echo notes >notes`)
			dir := w.Add("topic", c.before)
			w.Care("remove", "--force", dir).OK()
			w.Sh(c.after)
			shown := sandbox.Ask[struct {
				SoleCopy bool      `json:"sole_copy"`
				OnlyCopy *onlyCopy `json:"only_copy"`
			}](w, "archives", "show", dir)
			sandbox.Equal(t, "sole copy", shown.SoleCopy, c.want != nil)
			sandbox.Equal(t, "only copy", shown.OnlyCopy, c.want)
		})
	}
}

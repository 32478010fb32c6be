package e2e

import (
	"os"
	"testing"

	"worktree-care/test/sandbox"
)

func TestRoundTrip(t *testing.T) {
	w := sandbox.New(t)
	w.Add("wt", `for f in staged half deleted unstaged-deletion renamed mode; do commit $f; done
		echo more >>staged; echo one >>half; git add staged half; echo two >>half
		git rm -q deleted; rm unstaged-deletion; git mv renamed 'new name'; chmod +x mode
		echo secret >.env; chmod 600 .env; mkdir -p ignored/deep empty/nested; echo rows >ignored/deep/db
		printf '#!/bin/sh\n' >tool; chmod 750 tool; ln -s tool link; ln -s nowhere dangling; ln tool hard; : >zero
		for name in 'a space' 'a
newline' -dash '"quote' 'back\slash' 'é' "$(printf 'latin\351')"; do
			echo "$name" >"./$name" || continue # macOS refuses a name that is not UTF-8
			git add -- "$name"; echo edit >>"./$name"; echo "$name" >"./$name.untracked"; echo "$name" >"ignored/$name"
		done
		touch -t 200102030405.06 file ignored/deep/db empty; chmod 700 empty; build`)
	roundTrip(w, "wt", collect)
	roundTrip(w, "wt", "") // what was restored can be archived in its turn
}

func TestIgnoredDataOfFinishedWorkComesBack(t *testing.T) {
	w := idle(t)
	w.Add("wt", "commit work; echo SECRET=1 >.env; echo private >ignored")
	w.Sh("git merge -q --no-ff wt -m merge; git push -q")
	before := pictureOf(w, "wt")
	cleaned(w, verdicts{"wt": "remove finished"})
	w.Try("git cat-file -e $(echo SECRET=1 | git hash-object --stdin)").Exit(1)
	archive := w.Archives()[0]
	sandbox.Equal(t, "sole copy", archive.SoleCopy, true)
	info, err := os.Stat(archive.Dir)
	sandbox.Must(t, err)
	sandbox.Equal(t, "access of others to the archive", info.Mode().Perm()&0o077, 0)
	w.Care("restore", "wt").OK()
	sandbox.Equal(t, "the worktree", pictureOf(w, "wt"), before)
}

func TestUntrackedFilesEnterNoObject(t *testing.T) {
	w := sandbox.New(t)
	w.Add("wt", "echo private >notes; echo edit >>file; echo staged >new; git add new")
	w.Care("remove", "--force", "wt").OK()
	w.Try("git cat-file -e $(echo private | git hash-object --stdin)").Exit(1)
	got := w.Sh(`git stash apply -q --index "$1"; git status --porcelain`, w.Archives()[0].Ref)
	sandbox.Equal(t, "what stock git makes of the ref", got, " M file\nA  new")
}

func TestGitStateSurvivesGarbageCollection(t *testing.T) {
	for name, script := range map[string]string{
		"detached HEAD": "git switch -q --detach; commit one; commit two; echo staged >>one; git add one; echo edit >>two",
		"staged, intent-to-add and conflicted": `echo stashed >file; git stash -q; commit file other; git stash pop -q || git stash drop -q
			mkdir dir; echo staged >dir/new; git add dir; rm dir/new; echo later >intent; git add -N intent
			test -n "$(git ls-files --unmerged)"`,
		"resolved conflict":       "echo stashed >file; git stash -q; commit file other; git stash pop -q || git stash drop -q; echo resolved >file; git add file",
		"commit only in a reflog": "git switch -q --detach; commit lost; git switch -q wt",
		"the worktree's own ref":  "git update-ref refs/worktree/mine $(git commit-tree -m mine 'HEAD^{tree}')",
	} {
		t.Run(name, func(t *testing.T) {
			w := sandbox.New(t)
			w.Add("wt", script)
			const own = "git for-each-ref refs/worktree; git ls-files --stage | cut -d' ' -f2 | git cat-file --batch-check"
			before := w.In("wt").Sh(own)
			roundTrip(w, "wt", collect)
			sandbox.Equal(t, "own refs and staged blobs", w.In("wt").Sh(own), before)
		})
	}
}

func TestHiddenEditsAreLocalWork(t *testing.T) {
	for name, script := range map[string]string{
		"assume-unchanged":          "git update-index --assume-unchanged file; echo edit >>file",
		"skip-worktree":             "git update-index --skip-worktree file; echo edit >>file",
		"assume-unchanged, deleted": "git update-index --assume-unchanged file; rm file",
		"skip-worktree, mode":       "git update-index --skip-worktree file; chmod +x file",
		"untracked files not shown": "git config status.showUntrackedFiles no; echo new >new",
		"outside a sparse index": `commit out/a; git push -q origin wt; git sparse-checkout set --sparse-index in
			git config sparse.expectFilesOutsideOfPatterns true; mkdir out; echo edit >out/a`,
		"outside the sparse pattern": "git sparse-checkout set --no-cone /package.json; echo edit >file",
	} {
		t.Run(name, func(t *testing.T) {
			w := idle(t)
			w.Add("wt", script)
			w.Verdict("wt", "remove local")
			fails(w, 3, "local", "remove", "wt")
			roundTrip(w, "wt", "")
		})
	}
}

func TestIndexFlagsAloneAreNoWork(t *testing.T) {
	w := idle(t)
	w.Add("wt", "git update-index --assume-unchanged file; git update-index --skip-worktree package.json")
	w.Verdict("wt", "remove empty")
}

func TestEditOfTheSameSizeAndTimeComesBack(t *testing.T) {
	w := sandbox.New(t)
	w.Add("wt", `git config core.trustctime false; git config core.checkStat minimal
		touch -t 200101010000 file; git status >/dev/null
		sleep 1.1 # git compares ctimes by the second
		printf X | dd of=file conv=notrunc 2>/dev/null; touch -t 200101010000 file`)
	sandbox.Equal(t, "work", w.Status("wt").Work, "local")
	roundTrip(w, "wt", "")
}

func TestLineEndingsComeBack(t *testing.T) {
	w := idle(t)
	w.Sh("git config core.autocrlf true")
	w.Add("wt", `test "$(head -n1 file)" = "$(printf '1\r')"`)
	w.Verdict("wt", "remove empty")
	roundTrip(w, "wt", "")
}

const withSubmodule = `git init -q ~/lib; (cd ~/lib; commit code); git submodule -q add ~/lib lib; git commit -qm lib; git push -q`

func TestSubmoduleCommitBehindItsPinComesBack(t *testing.T) {
	w := idle(t)
	w.Sh(withSubmodule)
	w.Add("wt", "git submodule -q update --init")
	w.Verdict("wt", "remove empty")
	commit := w.In("wt/lib").Sh("commit mine; git rev-parse HEAD; git checkout -q HEAD~")
	roundTrip(w, "wt", "rm -rf ~/lib; "+collect)
	sandbox.Equal(t, "the commit", w.In("wt/lib").Sh(`git show "$1:mine"`, commit), "mine")
}

func TestWorkInASubmoduleIsLocal(t *testing.T) {
	w := idle(t)
	w.Sh(withSubmodule + "; git config diff.ignoreSubmodules all; git config submodule.lib.ignore all")
	const enter = "git submodule -q update --init; cd lib; "
	w.Add("edited", enter+"echo edit >>code")
	w.Add("untracked", enter+"echo new >new")
	w.Add("branch", enter+"git switch -qc side; commit mine; git checkout -q HEAD~")
	w.Add("stray", "echo notes >lib/notes")
	w.Add("host", enter+"git worktree add -q --detach ~/guest")
	listed(w, verdicts{"edited": "remove local", "untracked": "remove local", "branch": "remove local", "stray": "remove local", "host": "keep submodule"})
	protected(w, "host", "submodule")
	roundTrip(w, "edited", "")
}

func TestRepositoryInsideIsNeverRemoved(t *testing.T) {
	for name, script := range map[string]string{
		"clone in an ignored folder": "git clone -q ~/origin.git ignored/clone",
		"worktree in build output":   "build; git worktree add -q --detach node_modules/pkg/inner",
		"build output in a clone":    "git clone -q ~/origin.git ignored/clone; build ignored/clone/node_modules",
		"bare repository":            "git init -q --bare ignored/store.git",
		"another worktree":           "git worktree add -q --detach ignored/inner",
	} {
		t.Run(name, func(t *testing.T) {
			w := idle(t)
			w.Add("wt", script)
			protected(w, "wt", "nested")
		})
	}
}

func TestArchivesInsideAWorktreeKeepIt(t *testing.T) {
	w := idle(t)
	w.Config("archiveDir", w.Add("wt", "")+"/ignored/archives")
	protected(w, "wt", "nested")
}

func TestLFSFilesComeBackAfterAPrune(t *testing.T) {
	w := idle(t)
	w.Need("git-lfs")
	w.Sh(`git lfs install >/dev/null; git lfs track '*.bin' >/dev/null; git add .; commit a.bin; commit b.bin; git push -q`)
	w.Add("clean", "touch a.bin")
	w.Add("wt", "echo edit >>a.bin")
	listed(w, verdicts{"clean": "remove empty", "wt": "remove local"})
	roundTrip(w, "wt", "git lfs prune --force")
}

func TestEncryptedFilesEnterNoObject(t *testing.T) {
	w := idle(t)
	w.Sh(`git config filter.crypt.clean 'tr a-z n-za-m'; git config filter.crypt.smudge 'tr a-z n-za-m'; git config filter.crypt.required true
		echo '*.secret filter=crypt' >.gitattributes; git add .; commit a.secret plaintext; commit b.secret plaintext-b; git push -q`)
	w.Add("wt", "echo plaintext-edit >>a.secret; touch b.secret")
	before := pictureOf(w, "wt")
	locked := w.With("GIT_CONFIG_COUNT=2", "GIT_CONFIG_KEY_0=filter.crypt.clean", "GIT_CONFIG_KEY_1=filter.crypt.smudge",
		"GIT_CONFIG_VALUE_0=touch ~/ran; false", "GIT_CONFIG_VALUE_1=touch ~/ran; false")
	cleaned(locked, verdicts{"wt": "remove local"})
	w.Try("git cat-file --batch-all-objects --batch | grep -a plaintext").Exit(1)
	locked.Care("restore", "wt").OK()
	sandbox.Equal(t, "a filter ran", w.Exists("ran"), false)
	sandbox.Equal(t, "the worktree", pictureOf(w, "wt"), before)
}

func TestSparseCheckoutComesBackSparse(t *testing.T) {
	for _, patterns := range []string{"--cone in", "--cone --sparse-index in", "--no-cone /in/ /file"} {
		t.Run(patterns, func(t *testing.T) {
			w := idle(t)
			w.Sh("commit in/a; commit out/b; git push -q")
			w.Add("wt", "git sparse-checkout set "+patterns)
			sandbox.Equal(t, "sparse", w.Verdict("wt", "remove empty").Sparse, true)
			roundTrip(w, "wt", "")
			w.In("wt").Sh(`git sparse-checkout reapply; test -f in/a; test ! -e out; test -z "$(git status --porcelain)"; test -f ~/repo/out/b`)
		})
	}
}

func TestNothingGoesWithoutAGoodArchive(t *testing.T) {
	const tar = `"$XDG_DATA_HOME"/git-worktree-care/archives/store/*`
	for name, damage := range map[string]string{
		"cut short":      "for f in " + tar + `; do head -c 200 "$f" >~/cut; cat ~/cut >"$f"; done`,
		"bytes changed":  "for f in " + tar + `; do printf XXXX | dd of="$f" bs=1 seek=300 conv=notrunc; done`,
		"bundle changed": `for f in "$XDG_DATA_HOME"/git-worktree-care/archives/*/commits.bundle; do test -f "$f" && printf XXXX | dd of="$f" bs=1 seek=300 conv=notrunc; done`,
	} {
		t.Run(name, func(t *testing.T) {
			w := idle(t)
			w.Add("wt", "commit work; head -c 9000 /dev/urandom >.env")
			before := pictureOf(w, "wt")
			fails(w.Faulty("FAULT_RUN_AT=verify", "FAULT_RUN="+damage), 1, "archive-failed", "clean")
			sandbox.Equal(t, "the worktree", pictureOf(w, "wt"), before)
			nothingArchived(w)
		})
	}
	t.Run("cannot be written", func(t *testing.T) {
		w := idle(t)
		w.Add("wt", "commit work; echo secret >.env; echo >~/a-file")
		w.Config("archiveDir", "~/a-file/archives")
		before := pictureOf(w, "wt")
		w.Care("clean").Exit(1).Says("archiveDir")
		sandbox.Equal(t, "the worktree", pictureOf(w, "wt"), before)
		nothingArchived(w)
	})
}

func TestSymlinksAreNotFollowed(t *testing.T) {
	w := idle(t)
	w.Sh("build ~/outside; echo '{}' >~/outside/package.json; build ~/outside/node_modules")
	w.Add("linked", "ln -s ~/outside node_modules; ln -s ~/outside ignored")
	w.Add("inside", "build; ln -s ~/outside node_modules/link")
	outside := w.Snapshot(w.Path("outside"))
	cleaned(w, verdicts{"linked": "keep empty", "inside": "trim empty"}, "--trim-only")
	roundTrip(w, "linked", "")
	sandbox.Equal(t, "the target", w.Snapshot(w.Path("outside")), outside)
}

func TestNothingBeneathAMountIsDeleted(t *testing.T) {
	for _, at := range []string{"ignored/mnt", "node_modules/pkg/mnt", "node_modules"} {
		t.Run(at, func(t *testing.T) {
			w := idle(t)
			w.Add("wt", "build ~/outside")
			w.Mount(w.Path("wt/"+at), "--bind", w.Path("outside"))
			protected(w, "wt", "mount")
		})
	}
}

package repos_test

import (
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

// noisyConfig changes what git prints, or makes it ask for a program that fails.
const noisyConfig = `cat >>~/.gitconfig <<'END'
[color]
	ui = always
[column]
	ui = always
[core]
	abbrev = 5
	quotePath = true
	pager = false
	commentChar = "%"
[status]
	showUntrackedFiles = no
	short = true
	branch = true
	showStash = true
	renames = copies
	submoduleSummary = true
[diff]
	noprefix = true
	mnemonicPrefix = true
	external = false
	context = 0
	renames = copies
	relative = true
	ignoreSubmodules = all
	suppressBlankEmpty = true
[log]
	date = relative
	decorate = full
	showSignature = true
	abbrevCommit = true
[format]
	pretty = oneline
[i18n]
	logOutputEncoding = UTF-16
[branch]
	sort = -committerdate
[merge]
	conflictStyle = diff3
	verbosity = 5
[pager]
	config = true
	for-each-ref = true
[alias]
	rev-list = !false
[safe]
	bareRepository = explicit
END`

func TestKindsOfRepository(t *testing.T) {
	for _, kind := range []struct {
		name  string
		minor int // of the oldest git that has it
		env   []string
		after string // a script for ~/repo
		dir   string
	}{
		{name: "SHA-256", env: []string{"GIT_DEFAULT_HASH=sha256"}, after: `test "$(git rev-parse --show-object-format)" = sha256`},
		{name: "reftable", minor: 45, env: []string{"GIT_DEFAULT_REF_FORMAT=reftable"}, after: `test -d .git/reftable`},
		{name: "shallow", after: `commit second; git push -q; cd; git clone -q --depth 1 file://$HOME/origin.git shallow; test -s shallow/.git/shallow`, dir: "shallow"},
		{name: "shallow with no remote", after: `commit second; git push -q; cd; git clone -q --depth 1 file://$HOME/origin.git shallow; cd shallow; git remote set-head origin -d; git remote remove origin`, dir: "shallow"},
		{name: "bare", after: `git clone -q --bare ~/origin.git ~/bare.git`, dir: "bare.git"},
		{name: "bare behind a .git file", after: `git clone -q --bare ~/origin.git ~/project/.bare; echo 'gitdir: ./.bare' >~/project/.git`, dir: "project"},
		{name: "separate git folder with borrowed objects", after: `git clone -q --shared --separate-git-dir ~/apart.git ~/origin.git ~/apart`, dir: "apart"},
		{name: "split index", after: `git config core.splitIndex true`},
		{name: "worktree config and many files", after: `git config extensions.worktreeConfig true; git config --worktree user.name Main; git config feature.manyFiles true`},
		{name: "relative paths", minor: 48, after: `git config worktree.useRelativePaths true`},
		{name: "CRLF and no reflogs", after: `git config core.autocrlf true; git config core.logAllRefUpdates false`},
		{name: "config and environment that change output", after: noisyConfig, env: []string{"GIT_DIFF_OPTS=-u0", "GIT_EXTERNAL_DIFF=false", "GIT_PAGER=false", "GIT_TRACE=1", "GIT_ICASE_PATHSPECS=1", "GIT_FLUSH=0"}},
	} {
		t.Run(kind.name, func(t *testing.T) {
			w := sandbox.Empty(t).With(kind.env...)
			w.NeedGit(kind.minor)
			w.Seed().Sh(kind.after)
			if kind.dir != "" {
				w = w.In(kind.dir)
			}
			eachKindOfWork(w)
			comesBack(w, w.Path("local"), dropRefs)
		})
	}
}

func TestGitInAnotherLanguage(t *testing.T) {
	w := sandbox.New(t).With("LANGUAGE=de", "LC_ALL=C.UTF-8")
	if !strings.Contains(w.In(w.Home).Run("git", "status").Stderr, "Kein Git-Repository") {
		t.Skip("this git does not speak German")
	}
	eachKindOfWork(w)
	comesBack(w, w.Path("local"), collect)
	// Outside a repository, only git's message tells that there is none.
	w.Config("root", w.Home)
	sandbox.Equal(t, "worktrees of known repositories", len(w.In(w.Home).List()), 3)
}

func TestSymlinkedPaths(t *testing.T) {
	w := sandbox.New(t).NoWaits()
	w.Sh(`mkdir ~/disk ~/data; ln -s disk ~/trees; ln -s repo ~/code; mkdir -p ~/.local; ln -s ../data ~/.local/share
		git worktree add -q -b topic ~/trees/topic; cd ~/trees/topic;` + localWork)
	w = w.In("code").With("PWD=" + w.Path("code"))
	sandbox.Equal(t, "path", w.Verdict("../trees/topic", "remove local").Path, w.Path("disk/topic"))
	comesBack(w, w.Path("trees/topic"), collect)

	// The folder moves to another disk, and a link takes its place.
	w.Sh(`mv ~/disk ~/larger; ln -s larger ~/disk`)
	comesBack(w, w.Path("disk/topic"), collect)
}

func TestSparseCheckouts(t *testing.T) {
	for name, patterns := range map[string]string{"cone": "--cone in", "sparse index": "--cone --sparse-index in", "patterns": "--no-cone '/*' '!/out/'"} {
		t.Run(name, func(t *testing.T) {
			w := sandbox.New(t).NoWaits()
			w.Sh(`commit in/a; commit out/deep/b; git push -q`)
			dir := w.Add("topic", "git sparse-checkout set "+patterns)
			sandbox.Equal(t, "sparse", w.Verdict("topic", "remove empty").Sparse, true)
			w.In(dir).Sh(`echo staged >>in/a; git add in/a; echo edited >>in/a`)
			objects := w.Sh(`git count-objects`)
			w.Verdict("topic", "remove local")
			sandbox.Equal(t, "objects after looking", w.Sh(`git count-objects`), objects)
			// A new clone lacks the extension without which git would pass over the sparse settings.
			comesBack(w, dir, `cd; rm -rf repo; git clone -q origin.git repo`)
			sandbox.Equal(t, "still sparse", w.In(dir).Sh(`git config core.sparseCheckout; ls -d in out 2>/dev/null || :`), "true\nin")
		})
	}
}

func TestWorktreeConfigComesBackToABareClone(t *testing.T) {
	w := sandbox.New(t)
	dir := w.Add("topic", `git config extensions.worktreeConfig true; git config --worktree user.name Topic`)
	w.Care("remove", dir).OK()
	w.Sh(`git clone -q --bare ~/origin.git ~/bare.git`)
	w.Care("restore", "topic", "--repo", w.Path("bare.git")).OK()
	const ask = `git config user.name; git rev-parse --is-bare-repository`
	sandbox.Equal(t, "the worktree", w.In(dir).Sh(ask), "Topic\nfalse")
	sandbox.Equal(t, "the clone", w.In("bare.git").Sh(ask), "Test\ntrue")
}

func TestRestoreAcrossRefFormats(t *testing.T) {
	for from, to := range map[string]string{"files": "reftable", "reftable": "files"} {
		t.Run(from+" to "+to, func(t *testing.T) {
			w := sandbox.Empty(t).With("GIT_DEFAULT_REF_FORMAT=" + from)
			w.NeedGit(46)
			w.Seed()
			const view = `git status --porcelain=v2 --branch; git ls-files --stage; git rev-parse refs/worktree/mark`
			onBranch, detached := w.Add("topic", localWork), w.Add("loose", "git switch -q --detach;"+localWork)
			want := []string{w.In(onBranch).Sh(view), w.In(detached).Sh(view)}
			w.Care("remove", "--force", onBranch, detached).OK()
			w.Sh(`git refs migrate --ref-format="$1";`+collect, to)
			for i, dir := range []string{onBranch, detached} {
				w.Care("restore", dir).OK().Says("the reflog was not restored")
				sandbox.Equal(t, dir, w.In(dir).Sh(view), want[i])
			}
			w.Sh(`git fsck --no-dangling; git gc -q --prune=now; cd ~/topic; commit more`)
		})
	}
}

func TestAnotherObjectFormatIsRefused(t *testing.T) {
	w := sandbox.New(t)
	w.Care("remove", "--force", w.Add("topic", localWork)).OK()
	w.Sh(`git init -q --object-format=sha256 ~/other`)
	w.Care("restore", "topic", "--repo", w.Path("other")).Exit(1).Says("sha1", "sha256")
	sandbox.Equal(t, "something was made", w.Exists("topic"), false)
}

func TestRelativeLinksStayRelativeAtAnotherPath(t *testing.T) {
	w := sandbox.New(t)
	w.NeedGit(48)
	w.Sh(`git config worktree.useRelativePaths true`)
	w.Care("remove", "--force", w.Add("topic", localWork)).OK()
	w.Care("restore", "topic", "--to", w.Path("deep/er")).OK()
	sandbox.Equal(t, "links", w.Sh(`cat ~/deep/er/.git .git/worktrees/topic/gitdir`), "gitdir: ../../repo/.git/worktrees/topic\n../../../../deep/er/.git")
}

func TestNestedSubmodulesAtAnotherPath(t *testing.T) {
	w := sandbox.New(t)
	w.Sh(`git init -q ~/inner; git init -q ~/outer; (cd ~/inner; commit a; cd ~/outer; git submodule -q add ~/inner inner; git commit -qm inner)
		git submodule -q add ~/outer lib/outer; git commit -qm outer`)
	dir := w.Add("topic", `git submodule -q update --init --recursive; cd lib/outer/inner; commit b; echo edit >>a`)
	const view = `git status --short; cd lib/outer/inner; git status --short; git reflog; git rev-parse --show-prefix --is-inside-work-tree`
	want := w.In(dir).Sh(view)
	w.Care("remove", "--force", dir).OK()
	w.Sh(`rm -rf ~/inner ~/outer; git worktree add -q --detach ~/topic`) // which takes the admin folder's name too
	w.Care("restore", "topic", "--to", w.Path("deep/er")).OK()
	sandbox.Equal(t, "submodules", w.In("deep/er").Sh(view), want)
}

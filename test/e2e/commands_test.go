package e2e

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"worktree-care/test/sandbox"
)

// field follows a dotted path through a JSON document, into the first item of each list.
func field(document any, path string) (value any, found bool) {
	value = document
	for name := range strings.SplitSeq(path, ".") {
		if list, ok := value.([]any); ok && len(list) > 0 {
			value = list[0]
		}
		object, _ := value.(map[string]any)
		if value, found = object[name]; !found {
			break
		}
	}
	return value, found
}

func TestJSONOfEveryCommand(t *testing.T) {
	w := idle(t)
	w.Add("wt", "commit a")
	w.Add("other", "")
	const worktree = "path repository branch head work changed untracked unpushed sparse submodules last_activity " +
		"bytes.total bytes.build_output bytes.data bytes.reclaimable action reason detail due record"
	const result = "path action reason freed archive error"
	const archive = "id path repository branch head ref dir bytes sole_copy created expires"
	for _, c := range []struct{ command, under, fields string }{
		{"--json", "worktrees.", worktree},
		{"list -o json", "disks.", "mount total free used_percent pressure"},
		{"status wt --json", "", worktree},
		{"why --output=JSON wt", "", worktree},
		{"du --json", "", "disks repositories kinds.archives bytes.reclaimable"},
		{"disk-usage -ojson", "", "disks"},
		{"archive wt --json", "", archive},
		{"archives --json", "archives.", archive},
		{"archives show wt --json", "", archive + " commits files"},
		{"--json archives verify", "archives.", "id ok"},
		{"rm wt -f --json", "results.", result},
		{"clean --json", "results.", result},
		{"restore --json wt", "", "id path branch detached"},
		{"log --json", "events.", "time action path reason trigger"},
		{"--version --json", "", "version"},
	} {
		r := w.Care(strings.Fields(c.command)...).OK()
		sandbox.Equal(t, "stderr of "+c.command, r.Stderr, "")
		for name := range strings.FieldsSeq(c.fields) {
			if _, found := field(sandbox.JSON[any](r), c.under+name); !found {
				t.Errorf("%s lacks %s%s:\n%s", c.command, c.under, name, r.Stdout)
			}
		}
	}
	var history []string
	for _, e := range w.Log() {
		history = append(history, strings.Join([]string{e.Action, filepath.Base(e.Path), e.Reason, e.Trigger}, " "))
	}
	sandbox.Equal(t, "the log", history, []string{
		"restore wt local restore", "remove other empty clean", "remove wt local remove", "archive wt requested archive",
	})
}

func TestFactsOfAWorktree(t *testing.T) {
	w := sandbox.New(t)
	w.Add("wt", `commit a; commit b; git switch -q --detach; echo edit >>file; git mv a c; mkdir new; touch new/1 new/2 new/3; build; build ignored`)
	got := w.In("wt/node_modules").Status()
	sandbox.Equal(t, "path, repository, head", []string{got.Path, got.Repository, got.Head}, []string{w.Path("wt"), w.Repo, w.In("wt").Sh("git rev-parse HEAD")})
	sandbox.Equal(t, "changed, untracked, unpushed", []int{got.Changed, got.Untracked, got.Unpushed}, []int{2, 3, 2})
	sandbox.Equal(t, "whole 64 KiB of build output and of data", []int64{got.Bytes.BuildOutput >> 16, got.Bytes.Data >> 16}, []int64{1, 1})
	document := sandbox.Ask[map[string]any](w, "status", "wt")
	sandbox.Equal(t, "absent values", []any{document["branch"], document["record"], document["submodules"]}, []any{nil, nil, []any{}})
	recent := w.Verdict("wt", "keep recent")
	sandbox.Equal(t, "due", recent.Due.Sub(recent.LastActivity), 24*time.Hour)
}

func TestWrongUsageChangesNothing(t *testing.T) {
	w := idle(t)
	w.Add("wt", "")
	for command, says := range map[string]string{
		"claen": "did you mean clean", "clean --dryrun": "did you mean --dry-run", "clean wt -x": `"-x"`, "list wt": `"wt"`,
		"remove": "WORKTREE", "restore wt --to": "needs a value", "restore --to --repo x wt": "needs a value",
		"clean --free lots": `"lots"`, "clean --free 0": `"0"`, "clean --pressure extreme": "normal high critical",
		"clean -o xml": "json table", "clean --dry-run=perhaps": "perhaps", "archives shwo x": "did you mean show", "log --limit many": "many",
		"install --agents claude": "--agents=claude", "clean --trigger x": "needs --auto", "restore wt --to -": "needs --file",
	} {
		fails(w, 2, "usage", strings.Fields(command)...).Says(says)
	}
	fails(w, 2, "usage", "clean", "")
	fails(w, 2, "not-found", "remove", "wt", "nothing")
	fails(w, 2, "not-found", "remove", "help")
	sandbox.Equal(t, "stdout of an error", w.Care("clean", "--nope").Exit(2).Stdout, "")
	for _, command := range []string{"clean wt --dry-run", "-n clean", "clean -n wt --dry-run", "remove wt -nf", "clean wt --help", "rm wt -h"} {
		w.Care(strings.Fields(command)...).OK()
	}
	nothingArchived(w)
	w.Verdict("wt", "remove empty")
}

func TestRefusalAndRemovalGiveCommandsThatWork(t *testing.T) {
	w := sandbox.New(t)
	w.Sh(`git worktree add -q -b topic ~/"it's mine"; cd ~/"it's mine"; echo edit >>file; echo new >notes.txt`)
	before := pictureOf(w, "it's mine")
	command := regexp.MustCompile(`git worktree-care .*`)
	refusal := w.Care("remove", "topic").Exit(3).Says("1 changed file", "notes.txt")
	nothingArchived(w)
	removal := w.Sh(command.FindString(refusal.Stderr))
	sandbox.Equal(t, "it is there", w.Exists("it's mine"), false)
	w.Sh(command.FindString(removal))
	sandbox.Equal(t, "the worktree", pictureOf(w, "it's mine"), before)
}

func TestRemovalBesideARefusalIsAFailure(t *testing.T) {
	w := sandbox.New(t)
	w.Add("clean", "")
	w.Add("dirty", "echo edit >>file")
	fails(w, 1, "local", "remove", "dirty", "clean")
	listed(w, verdicts{"dirty": "keep recent"})
}

func TestNamesOfAWorktree(t *testing.T) {
	w := idle(t)
	w.Sh(`git worktree add -q -b feature/x ~/a/same; git worktree add -q -b other ~/b/same; git worktree add -q -b third ~/other
		git worktree add -q -b dash ~/-dash; ln -s a ~/link`)
	for _, name := range []string{"feature/x", "refs/heads/feature/x", "a/same", "../a/same/", "~/a/same", w.Path("link/same")} {
		sandbox.Equal(t, name, w.Status(name).Path, w.Path("a/same"))
	}
	sandbox.Equal(t, "after --", w.Status("--", "-dash").Branch, "dash")
	fails(w, 2, "ambiguous", "remove", "same").Says(w.Path("a/same"), w.Path("b/same"))
	fails(w, 2, "ambiguous", "clean", "other").Says(w.Path("other"), w.Path("b/same"))
	fails(w, 2, "not-found", "status", "feature/y").Says("did you mean feature/x")
	nothingArchived(w)
	w.Care("remove", "a/same", "b/same", "feature/x").OK()
	fails(w, 2, "ambiguous", "restore", "same").Says(w.Path("a/same"), w.Path("b/same"))
	fails(w, 2, "not-found", "status", "feature/x").Says("git worktree-care restore")
}

func TestFreeStopsOnceItHasEnough(t *testing.T) {
	w := idle(t)
	w.Add("big", "compile 262144")
	w.Add("small", "compile 65536")
	w.Add("local", "head -c 900000 /dev/urandom >notes")
	want := verdicts{"big": "remove empty", "small": "keep enough", "local": "keep enough"}
	w.Care("clean", "-n", "--free", "200k").OK().Says("Would remove big", "1 removed, 0 trimmed, 2 kept")
	cleaned(w, want, "--free", "200 KiB")
	w.Care("clean", "--free=1G").OK().Says("Removed small", "short of 1.0 GiB")
}

func TestAllCoversRepositoriesUnderRoots(t *testing.T) {
	w := idle(t)
	w.Add("here", "")
	w.Sh(`git clone -q ~/origin.git ~/code/team/app; git -C ~/code/team/app worktree add -q ~/ordinary
		git clone -q --bare ~/origin.git ~/code/bare.git; git -C ~/code/bare.git worktree add -q ~/bare
		git clone -q ~/origin.git ~/outside; git -C ~/outside worktree add -q ~/trees/found; git -C ~/outside config worktreeCare.keep found
		git clone -q ~/origin.git ~/unknown; git -C ~/unknown worktree add -q ~/unseen; ln -s .. ~/code/loop
		for root in '~/code/' '~/trees' '~/code/team' '~/not-there'; do git config --global --add worktreeCare.root "$root"; done`)
	listed(w, verdicts{"here": "remove empty"})
	want := verdicts{"ordinary": "remove empty", "bare": "remove empty", "found": "keep kept"}
	listed(w.In(w.Home), want)
	want["here"] = "remove empty"
	listed(w, want, "--all")

	w.Sh("git -C ~/outside config worktreeCare.keepLocal soon")
	fails(w, 2, "config", "clean", "-a").Says("~/outside")
	w.Sh("cd; test ! -e here; test ! -e ordinary; test ! -e bare; test -e trees/found; test -e unseen")
	sandbox.Equal(t, "archives of this repository", len(sandbox.Ask[struct{ Archives []sandbox.Archive }](w, "archives").Archives), 1)
	w.In(w.Home).Care("restore", "bare").OK()
}

func TestTextFitsEightyColumns(t *testing.T) {
	w := sandbox.New(t)
	long := strings.Repeat("a-very-long-name-", 5)
	w.Add(long, "commit a; echo edit >>file; touch new; build; build node_modules/more")
	w.Add("gain", "build")
	w.Add("fresh", "")
	w.Sh(`git worktree add -q --detach ~/"$(printf 'bell\a\033[31m')"`)
	age(w, long, 2*day)
	age(w, "gain", 30*day)
	list := w.Care().OK().Says("goes in 5d", "goes in 3d", "% full", "reclaimable: git worktree-care clean")
	sandbox.Equal(t, "the first row", strings.Fields(strings.Split(list.Stdout, "\n")[1])[0], "gain")
	w.Care("archive", long).OK()
	for _, command := range []string{
		"list", "list --all", "du", "clean -n", "archives", "log", "-h", "list -h", "status -h", "du -h", "log -h", "clean -h",
		"remove -h", "archive -h", "archives -h", "archives show -h", "archives verify -h", "archives drop -h", "restore -h",
	} {
		r := w.Care(strings.Fields(command)...).OK()
		if strings.HasSuffix(command, " -h") {
			r.Says("Examples", "Exit codes")
		}
		for line := range strings.SplitSeq(r.Stdout, "\n") {
			isCommand := strings.HasPrefix(line, "    git ") // which is copied, and so never wrapped
			tooWide := utf8.RuneCountInString(line) > 80 && !isCommand
			if tooWide || strings.ContainsAny(line, "\a\x1b") {
				t.Errorf("%s prints %q", command, line)
			}
		}
	}
}

package input_test

import (
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"worktree-care/test/sandbox"
)

var (
	// Git takes no ASCII control in a branch's name, but the others work on a terminal too.
	oddBranch = "b\u009b31m\u202e" + notUTF8()
	odd       = "\x1b]0;title\a\x1b[31m\r\b\x7f\nforged\t" + oddBranch
)

// notUTF8 is nothing on macOS, which refuses such a name.
func notUTF8() string {
	if runtime.GOOS == "darwin" {
		return ""
	}
	return "\x9b"
}

// inert requires output on which no terminal would act, and in which no name starts a line of its own.
func inert(t *testing.T, args []string, r sandbox.Result) {
	t.Helper()
	out := r.Stdout + r.Stderr
	acts := func(c rune) bool { return c != '\n' && (unicode.IsControl(c) || unicode.Is(unicode.Bidi_Control, c)) }
	if out == "" || strings.ContainsFunc(out, acts) || !utf8.ValidString(out) || strings.Contains(out, "\nforged") {
		t.Errorf("%q printed %q", args, out)
	}
}

func TestNamesNeverReachTheTerminalRaw(t *testing.T) {
	w := sandbox.New(t).NoWaits().With("ODD="+odd, "BRANCH="+oddBranch)
	w.Sh(`cd; mv repo "repo$ODD"`)
	w = w.In("repo" + odd)
	w.Sh(`for name in local locked nested; do git worktree add -q -b "$name$BRANCH" ~/"$name$ODD"; done
		git worktree lock --reason "$ODD" ~/"locked$ODD"; git init -q ~/"nested$ODD/$ODD"; build ~/"nested$ODD/node_modules"
		cd ~/"local$ODD"; commit "$ODD"; echo edited >>"$ODD"; echo new >"new$ODD"; mkdir "in$ODD"; touch "in$ODD/package.json"; build "in$ODD/node_modules"`)
	local := w.Path("local" + odd)
	both := func(exit int, args ...string) {
		t.Helper()
		for _, args := range [][]string{args, append([]string{"--json"}, args...)} {
			inert(t, args, w.Run(sandbox.Binary(), args...).Exit(exit))
		}
	}
	once := func(args ...string) {
		t.Helper()
		inert(t, args, w.Run(sandbox.Binary(), args...).OK())
	}
	both(0, "list")
	both(0, "du")
	both(0, "clean", "--dry-run")
	for _, name := range []string{"local", "locked", "nested"} {
		both(0, "status", name+odd)
		both(3, "remove", name+odd)
	}
	both(0, "archive", local)
	both(3, "restore", local)
	once("clean")
	both(0, "archives")
	both(0, "archives", "show", local)
	w.Sh(`git branch -f "local$BRANCH" main`)
	once("restore", local)
	once("--json", "restore", local, "--to", local+"2")
	once("remove", "--force", local)
	both(0, "log")
	both(2, "archives", "drop", local)
	once("archives", "drop", w.Archives()[0].ID)
	w.Sh(`for part in ~/.local/share/*/archives/*/pieces; do echo >>"$part"; done; git config worktreeCare.keepLocal "$ODD"`)
	both(2, "list")
	w.Sh(`git config --unset worktreeCare.keepLocal`)
	both(1, "archives", "verify")

	// Every command that the help names, also those that come later, with such a name as its argument and as a flag.
	commands := []string{odd}
	for line := range strings.Lines(w.Care("-h").OK().Stdout) {
		if words := strings.Fields(strings.ReplaceAll(line, ",", " ")); strings.HasPrefix(line, "  ") && len(words) > 1 && unicode.IsLower(rune(words[0][0])) {
			commands = append(commands, words[0])
		}
	}
	sandbox.Equal(t, "the help names restore", slices.Contains(commands, "restore"), true)
	for _, command := range commands {
		for _, args := range [][]string{{command, "no" + odd}, {command, "--" + odd}} {
			inert(t, args, w.Run(sandbox.Binary(), args...))
		}
	}
}

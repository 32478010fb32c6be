package config

import (
	"os"
	"slices"
	"strings"
	"testing"

	"worktree-care/internal/git"
	"worktree-care/internal/pathname"
)

func parseOne(key, value string) (Settings, error) {
	return Parse(git.Config{{Key: strings.ToLower(Section + key), Value: value}})
}

func homeWith(t *testing.T, folders ...string) string {
	t.Helper()
	home := pathname.Real(t.TempDir())
	t.Setenv("HOME", home)
	for _, name := range folders {
		if err := os.MkdirAll(home+"/"+name, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return home
}

func TestKeepAsPeopleTypeIt(t *testing.T) {
	home := homeWith(t, "p/demo", "p/my demo", "p/odd[1", "p/$OLD")
	for folder, values := range map[string][]string{
		"demo": {
			"demo,staging", "staging demo", "a, demo", "a;demo", "a|demo", "demo,", `"demo"`, "'demo'", `"a" "demo"`,
			`"a,demo"`, `["a", "demo"]`, "{a, demo}", "p/{a, demo}", "$HOME/p/demo", "${HOME}/p", `"$HOME"/p`,
			`"$HOME/p/demo"`, "~/a ~/p/demo", "~/p/demo ~/a", "$HOME/x/../p/demo", "x/../demo", "p//demo", "../p/./demo/",
		},
		"my demo":     {"my demo", "~/p/my demo", `a, "my demo"`, `my\ demo`, "'~/p/my demo'", "../my demo"},
		"odd[1":       {"~/p/odd[1", `odd\[1`},
		"a [old one]": {"a [old one]", "~/p/a [old one]"},
		"it's":        {"it's", "a it's"},
		"$OLD":        {"~/p/$OLD"},
	} {
		for _, value := range values {
			s, err := parseOne("keep", value)
			if _, kept := s.Kept("topic", home+"/p/"+folder); err != nil || !kept {
				t.Errorf("%q does not protect %q: %v", value, folder, err)
			}
			if _, kept := s.Kept("topic", "/elsewhere/other"); kept {
				t.Errorf("%q protects everything", value)
			}
		}
	}
	s, _ := parseOne("keep", "~/p/my demo")
	if glob, kept := s.Kept("demo", home+"/p/demo"); kept {
		t.Errorf("a path that exists was read as a list: %q", glob)
	}
}

func TestValuesThatAreRefusedNameTheCause(t *testing.T) {
	homeWith(t)
	for _, c := range []struct{ key, value, says string }{
		{"keep", "demo[", "broken"},
		{"keep", "{demo,staging", "broken"},
		{"keep", "a, ~/p/[ab", "broken"},
		{"keep", "/home/$USER/p", "$USER"},
		{"keep", "$(pwd)/p", "$(pwd)"},
		{"keep", "..", "absolute"},
		{"keep", `"demo`, "quotes"},
		{"keep", "~no-such-user/p", "home"},
		{"base", "release/[0-9", "broken"},
		{"buildOutput", "gen, out", "by itself"},
		{"root", "$CODE/x", "$CODE"},
		{"archiveDir", "~/a,~/b", "one folder"},
		{"keepRecent", "1M", "months"},
		{"keepPushed", "36 M", "months"},
		{"keepLocal", "1y 6M 1d", "6mo"},
		{"keepBuildOutput", "1M,1d,1h", "months"},
		{"keepDoneTask", "1Y6M", "months"},
		{"keepOrphanTask", "1h 1h 2.M", "months"},
		{"soleCopyExpiry", "1.5M", "1.5mo"},
	} {
		if _, err := parseOne(c.key, c.value); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s %q: got %v, want an error with %q", c.key, c.value, err, c.says)
		}
	}
}

func TestOtherKeysAsPeopleTypeThem(t *testing.T) {
	home := homeWith(t)
	for value, want := range map[string][]string{
		"$HOME/a, ${HOME}/b": {home + "/a", home + "/b"},
		`"~/my code"`:        {home + "/my code"},
		"~/my code":          {home + "/my code"},
	} {
		if s, err := parseOne("root", value); err != nil || !slices.Equal(s.Root, want) {
			t.Errorf("root %q: got %q, %v", value, s.Root, err)
		}
	}
	if s, err := parseOne("base", "develop, release/*"); err != nil || !s.Base.Match("release/1") {
		t.Errorf("base: got %q, %v", s.Base, err)
	}
	if s, err := parseOne("buildOutput", "Derived Data"); err != nil || !slices.Equal(s.BuildOutput, Globs{"Derived Data"}) {
		t.Errorf("buildOutput: got %q, %v", s.BuildOutput, err)
	}
	for key, value := range map[string]string{"passInterval": "10M", "keepLocal": "1H30M 6MIN 0M"} {
		if _, err := parseOne(key, value); err != nil {
			t.Error(err)
		}
	}
}

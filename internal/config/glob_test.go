package config

import (
	"os"
	"testing"

	"worktree-care/internal/pathname"
)

func TestGlobs(t *testing.T) {
	for _, c := range []struct {
		glob Glob
		name string
		want bool
	}{
		{"release/*", "release/1.0", true}, {"release/*", "release/1/0", false}, {"release/**", "release/1/0", true},
		{"{dev,qa}", "qa", true}, {"dev", "develop", false}, {"dev", "Dev", false},
		{"app/[id]", "app/[id]", true}, {"[unclosed", "[unclosed", true}, {"*", "", false},
	} {
		if got := c.glob.Match(c.name); got != c.want {
			t.Errorf("%q on %q: got %v", c.glob, c.name, got)
		}
	}
}

func TestKept(t *testing.T) {
	home := pathname.Real(t.TempDir()) + "/[me]"
	t.Setenv("HOME", home)
	if err := os.MkdirAll(home+"/trees/Spike", 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("trees", home+"/link"); err != nil {
		t.Fatal(err)
	}
	for value, want := range map[string]bool{
		"team/fix/login": true, "refs/heads/team/fix/login": true, "team/*": true, "team/": true, "TEAM/**": true, "*/fix/*": true,
		"spike": true, "sp*": true, "trees/spike/": true, "./spike": true, "../spike": true, "../../trees/*": true,
		"~/trees/Spike": true, "~/trees/": true, "~/trees/s*": true, "~/link/Spike": true, "~/link/*": true, "~": true,
		home + "/trees/*": true, "/": true,
		"tea": false, "spi": false, "~/tree": false, "~/trees/Spike/src": false, "/trees": false, "other/*": false,
	} {
		glob, err := parseGlob(value)
		if _, got := (Settings{Keep: Globs{glob}}).Kept("team/fix/login", home+"/trees/Spike"); err != nil || got != want {
			t.Errorf("%q: got %v, %v", value, got, err)
		}
	}
}

package setup

import (
	"encoding/xml"
	"os"
	"slices"
	"strings"
	"testing"

	"worktree-care/internal/state"
)

// launchctl keeps to the real one's rule that a job can be loaded only once.
const launchctl = `#!/bin/sh
case $1 in
print) [ -e "$HOME/loaded" ] || exit 113 ;;
bootstrap) [ ! -e "$HOME/loaded" ] && cp "$3" "$HOME/loaded" || exit 5 ;;
*) exit 64 ;;
esac
`

func TestALaunchdAgentCanBeInstalledTwice(t *testing.T) {
	home := t.TempDir()
	if err := os.WriteFile(home+"/launchctl", []byte(launchctl), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", home)
	t.Setenv("PATH", home+":"+os.Getenv("PATH"))
	dirs := state.Dirs{Home: home, Data: home + "/<a & b>", State: home + "/state"}
	for round := range 2 {
		in := &Installer{Dirs: dirs}
		in.installTimer(t.Context(), launchd(dirs))
		if len(in.Problems) > 0 || len(in.Notes) > 0 {
			t.Fatalf("round %d: %v %v", round, in.Problems, in.Notes)
		}
	}

	var plist struct {
		Arguments []string `xml:"dict>array>string"`
	}
	loaded, err := os.ReadFile(home + "/loaded")
	if err == nil {
		err = xml.Unmarshal(loaded, &plist)
	}
	want := []string{scriptPath(dirs, "run"), "clean", "--auto", "--trigger", TimerTrigger}
	if err != nil || !slices.Equal(plist.Arguments, want) {
		t.Fatalf("got %q, %v", plist.Arguments, err)
	}

	dirs.Data += "-moved" // and with it the script that the agent runs
	in := &Installer{Dirs: dirs}
	in.installTimer(t.Context(), launchd(dirs))
	if len(in.Notes) != 1 || !strings.Contains(in.Notes[0], "next login") {
		t.Fatalf("after a change: %v %v", in.Problems, in.Notes)
	}
}

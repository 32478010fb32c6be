package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/config"
)

func page(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile("../../man/" + name + ".md")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestTheManualHasEveryCommandAndFlag(t *testing.T) {
	manual := page(t, "git-worktree-care")
	_, options, _ := strings.Cut(manual, "**--json**")
	var check func(prefix string, commands []*cli.Command)
	check = func(prefix string, commands []*cli.Command) {
		for _, command := range commands {
			if !strings.Contains(command.UsageText, " # ") {
				t.Errorf("%s%s has no example", prefix, command.Name)
			}
			if command.Hidden {
				continue
			}
			entry := ""
			for paragraph := range strings.SplitSeq(options, "\n\n") {
				if strings.HasPrefix(paragraph, "**"+prefix+command.Name+"** ") {
					entry += paragraph
				}
			}
			wanted := append([]string{prefix + command.Name}, command.Aliases...)
			for _, flag := range command.Flags {
				if name := flag.Names()[0]; name != "json" && name != "output" {
					wanted = append(wanted, "--"+name)
				}
			}
			for _, word := range wanted {
				if !strings.Contains(entry, "**"+word+"**") {
					t.Errorf("the manual's entry for %s%s lacks %s", prefix, command.Name, word)
				}
			}
			check(command.Name+" ", command.Subcommands)
		}
	}
	check("", new(app).commands())
}

func TestTheManualHasEveryKey(t *testing.T) {
	manual := page(t, "git-worktree-care-config")
	for _, key := range config.Keys() {
		if !strings.Contains(manual, "**"+config.Section+key+"**") {
			t.Errorf("the manual lacks %s", key)
		}
	}
}

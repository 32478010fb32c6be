package cli

import (
	"os"
	"strings"
	"testing"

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
	var check func(prefix string, commands []*command)
	check = func(prefix string, commands []*command) {
		for _, command := range commands {
			if len(command.examples) == 0 {
				t.Errorf("%s%s has no example", prefix, command.name)
			}
			if command.hidden {
				continue
			}
			entry := ""
			for paragraph := range strings.SplitSeq(options, "\n\n") {
				if strings.HasPrefix(paragraph, "**"+prefix+command.name+"** ") {
					entry += paragraph
				}
			}
			wanted := append([]string{prefix + command.name}, command.aliases...)
			for _, flag := range command.flags {
				wanted = append(wanted, "--"+longName(flag))
			}
			for _, word := range wanted {
				if !strings.Contains(entry, "**"+word+"**") {
					t.Errorf("the manual's entry for %s%s lacks %s", prefix, command.name, word)
				}
			}
			check(command.name+" ", command.subcommands)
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

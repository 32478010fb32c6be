package auto

import (
	"regexp"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

const skill = "skills/git-worktree-care/SKILL.md"

func TestTheSkillGoesInAndComesOut(t *testing.T) {
	for name, c := range map[string]struct{ prepare, install, uninstall string }{
		"alone":         {"true", "cd; care install --skill", "cd; care uninstall --skill"},
		"with the rest": {"true", "care install --skill; care install --agents=claude", "care uninstall"},
		"after a shim":  {"true", "care install --agents=claude; care install --skill", "care uninstall --agents=claude; care uninstall"},
		"one folder":    {"mkdir -p ~/.agents/skills ~/.claude; ln -s ../.agents/skills ~/.claude", "care install --skill", "care uninstall --global"},
	} {
		t.Run(name, func(t *testing.T) {
			w := idle(t)
			w.Sh(c.prepare)
			before := userFiles(w)
			w.Sh(c.install)
			w.Sh("cmp ~/.agents/" + skill + " ~/.claude/" + skill)
			w.Sh(c.uninstall)
			sandbox.Equal(t, "after uninstall", userFiles(w), before)
		})
	}
}

func TestTheCommandsOfTheSkillWork(t *testing.T) {
	w := idle(t)
	topic := w.Add("topic", "")
	w.Clean()
	w.Care("install", "--skill").OK()
	commands := regexp.MustCompile("`(git worktree-care [^`]+)`").FindAllStringSubmatch(w.Sh("cat ~/.agents/"+skill), -1)
	for _, command := range commands {
		w.Sh(strings.ReplaceAll(command[1], "PATH", topic) + " --json")
	}
	sandbox.Equal(t, "restored", w.Exists(topic), true)
}

func TestASkillThatTheUserChangedStays(t *testing.T) {
	w := idle(t)
	w.Care("install", "--skill").OK()
	w.Sh("echo mine >>~/.agents/" + skill)
	w.Care("install", "--skill").Exit(1).Says("was left alone")
	w.Care("uninstall", "--skill").OK().Says("you have changed this skill")
	sandbox.Equal(t, "theirs, ours", []bool{w.Exists(".agents/" + skill), w.Exists(".claude/" + skill)}, []bool{true, false})
}

package config

import (
	"slices"
	"strings"

	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/text"
)

// Unknown returns an error for each setting that looks like one of ours and is not.
func Unknown(c git.Config) (problems []error) {
	names := Keys()
	for _, s := range c {
		section, name, _ := strings.Cut(s.Key, ".")
		isName := func(known string) bool { return strings.EqualFold(known, name) }
		ours := strings.EqualFold(section+".", Section)
		if (ours && slices.ContainsFunc(names, isName)) || (!ours && (section == "worktree" || text.Closest(section+".", []string{Section}) == "")) {
			continue
		}
		hint := "git config --file " + text.Word(s.Origin) + " --unset-all " + text.Word(s.Key)
		if near := text.Closest(name, names); near != "" {
			hint = "did you mean " + Section + near + "? Set that, and: " + hint
		}
		problems = append(problems, fault.Usage("config", "%s in %s is no key of this program, and has no effect", s.Key, text.Tilde(s.Origin)).Next("%s", hint))
	}
	return problems
}

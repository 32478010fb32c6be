package config

import (
	"fmt"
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
		if ours && slices.ContainsFunc(names, isName) {
			continue
		}
		if !ours && !resemblesOurSection(section) {
			continue
		}
		hint := "git config --file " + text.ShellQuote(s.Origin) + " --unset-all " + text.ShellQuote(s.Key)
		if !s.InFile() {
			hint = "drop the -c option or GIT_CONFIG_* variable that sets it"
		}
		code := "config"
		if near := text.Closest(name, names); near != "" {
			code = MisspeltKey
			hint = "did you mean " + Section + near + "? Set that, and: " + hint
		}
		problem := fault.Usage(code, "%s in %s is no key of this program, and has no effect",
			s.Key, text.Tilde(s.Origin))
		problems = append(problems, problem.Next("%s", hint))
	}
	return problems
}

func resemblesOurSection(section string) bool {
	if section == "worktree" { // git's own
		return false
	}
	return text.Closest(section+".", []string{Section}) != ""
}

// MisspeltKey is the code of the error for a key that is nearly one of ours.
const MisspeltKey = "misspelt-key"

// Misspelt returns an error if a key is probably a slip for one of ours. It may have been meant to
// protect something, so it stops automatic passes as a bad value does.
func Misspelt(c git.Config) error {
	for _, problem := range Unknown(c) {
		if fault.Is(problem, MisspeltKey) {
			return fmt.Errorf("automatic passes are off, since %w", problem)
		}
	}
	return nil
}

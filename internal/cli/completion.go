package cli

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"worktree-care/install/completions"
	"worktree-care/internal/config"
	"worktree-care/internal/policy"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) completion() *cli.Command {
	return &cli.Command{
		Name: "completion", ArgsUsage: "bash|zsh|fish", Usage: "Print a shell's completion script",
		Description: "The install script and the packages put these in place already.",
		UsageText:   `completion fish >~/.config/fish/conf.d/git-worktree-care.fish # install it by hand`,
		Action: func(c *cli.Context) error {
			if err := a.prepare(c, arity{1, 1}); err != nil {
				return err
			}
			shell, err := oneOf(c, "the shell", c.Args().First(), "bash", "zsh", "fish")
			if err != nil {
				return err
			}
			script, err := completions.Files.ReadFile(shell)
			if err != nil {
				return err
			}
			return a.report(map[string]string{"shell": shell, "script": string(script)}, func() { _ = a.out.Copy(bytes.NewReader(script)) })
		},
	}
}

// complete is what the completion scripts call, with the words typed so far. The last is the one to complete.
func (a *app) complete() *cli.Command {
	return &cli.Command{
		Name: "complete", Hidden: true, ArgsUsage: takesTail, Usage: "Serve a completion script",
		UsageText: `complete -- restore 2026 # the archives whose id starts so`,
		Action: func(c *cli.Context) error {
			if err := a.prepare(c, arity{}); err != nil || len(a.line.tail) == 0 {
				return err
			}
			typed, partial := a.line.tail[:len(a.line.tail)-1], a.line.tail[len(a.line.tail)-1]
			for _, word := range slices.Compact(slices.Sorted(slices.Values(a.candidates(c, typed, partial)))) {
				if word != "" && strings.HasPrefix(word, partial) && text.Visible(word) == word {
					a.out.Line(ui.Plain, "%s", word)
				}
			}
			return nil
		},
	}
}

// flagValues are the words that a flag takes.
var flagValues = map[string][]string{
	"pressure": spelt(config.Pressures), "output": outputFormats, "o": outputFormats, "mode": spelt(task.Modes), "as": spelt(policy.TaskStates),
}

func spelt[T ~string](values []T) []string {
	return mapped(values, func(value T) string { return string(value) })
}

func (a *app) candidates(c *cli.Context, typed []string, partial string) (words []string) {
	commands := a.commands()
	if slices.Contains(typed, "--") {
		return nil
	}
	if last := len(typed) - 1; last >= 0 && strings.HasPrefix(typed[last], "-") {
		if flag := strings.TrimLeft(typed[last], "-"); takesValue(findFlag(commands, flag)) {
			return flagValues[flag]
		}
	}
	var line commandLine
	line.sort(commands, typed)
	if len(line.words) > 0 && line.words[0] == "help" {
		line.words = line.words[1:]
	}
	named := len(line.words) > 0
	if line.findCommand(commands) != nil {
		return nil
	}
	if named {
		commands = line.command().Subcommands
	}
	if strings.HasPrefix(partial, "-") {
		return append(mapped(line.command().Flags, func(f cli.Flag) string { return "--" + f.Names()[0] }), "--help")
	}
	for _, command := range commands {
		if !command.Hidden {
			words = append(words, command.Name)
		}
	}
	return append(words, a.arguments(c, line.command(), len(line.words))...)
}

// arguments reads a command's usage, such as "WORKTREE adopt|apply|merge", for what may stand at a position.
func (a *app) arguments(c *cli.Context, command *cli.Command, position int) (words []string) {
	places := strings.Fields(strings.TrimSuffix(command.ArgsUsage, takesTail))
	if len(places) == 0 || (position >= len(places) && !strings.Contains(places[len(places)-1], "...")) {
		return nil
	}
	place := places[min(position, len(places)-1)]
	if place == strings.ToLower(place) {
		return strings.Split(place, "|")
	}
	s, err := a.scope(c)
	if err != nil {
		return nil
	}
	if strings.Contains(place, "WORKTREE") {
		words = slices.Collect(maps.Values(s.labels()))
		for _, g := range s.groups {
			for _, w := range g.Worktrees {
				words = append(words, g.Repo.BranchOf(c.Context, w), task.RecordIDOf(w))
			}
		}
	}
	if strings.Contains(place, "ID") || command.Name == "open" {
		for _, found := range a.catalog(c.Context, s).Archives {
			if s.covers(found.Repository) && command.Name != "drop" {
				words = append(words, string(found.Branch))
			}
			if s.covers(found.Repository) {
				words = append(words, found.ID)
			}
		}
	}
	return words
}

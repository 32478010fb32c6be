package cli

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/report"
	"worktree-care/internal/config"
	"worktree-care/internal/lists"
	"worktree-care/internal/policy"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) completion() *command {
	return &command{
		name:      "completion",
		summary:   "Print a shell's completion script",
		details:   "The install script and the packages put these in place already.",
		arguments: []argument{oneOfArgument(shells)},
		examples:  []example{{"completion fish >~/.config/fish/conf.d/git-worktree-care.fish", "install it by hand"}},
		run:       a.runCompletion,
	}
}

func (a *app) runCompletion(c *cli.Context) error {
	shell, err := oneOf(a.line, "the shell", c.Args().First(), shells)
	if err != nil {
		return err
	}
	response, err := completionOf(shell)
	if err != nil {
		return err
	}
	return a.report(response, func() {
		_ = a.out.Copy(strings.NewReader(response.Script)) // a reader may leave early
	})
}

// complete is what the completion scripts call, with the words typed so far. The last is the one to complete.
func (a *app) complete() *command {
	return &command{
		name:      "complete",
		hidden:    true,
		summary:   "Serve a completion script",
		takesTail: true,
		examples:  []example{{"complete -- restore 2026", "the archives whose id starts so"}},
		run:       a.runComplete,
	}
}

func (a *app) runComplete(c *cli.Context) error {
	last := len(a.line.tail) - 1
	if last < 0 {
		return nil
	}
	partial := a.line.tail[last]
	candidates := slices.Clone(a.candidates(c, a.line.tail[:last], partial))
	slices.Sort(candidates)
	for _, word := range slices.Compact(candidates) {
		if word != "" && strings.HasPrefix(word, partial) && text.Visible(word) == word {
			a.out.Line(ui.Plain, "%s", word)
		}
	}
	return nil
}

// flagValues are the words that a flag takes.
var flagValues = map[string][]string{
	"pressure": spelt(config.Pressures),
	"output":   outputFormats,
	"mode":     spelt(task.Modes),
	"as":       spelt(policy.TaskStates),
}

func (a *app) candidates(c *cli.Context, typed []string, partial string) []string {
	commands := a.commands()
	if slices.Contains(typed, "--") {
		return nil
	}
	if last := len(typed) - 1; last >= 0 && strings.HasPrefix(typed[last], "-") {
		if flag := findFlag(commands, strings.TrimLeft(typed[last], "-")); takesValue(flag) {
			return flagValues[longName(flag)]
		}
	}
	var line commandLine
	line.words, _ = splitFlags(commands, typed)
	line.takeWord("help")
	commandIsTyped := len(line.words) > 0
	if line.findCommand(commands) != nil {
		return nil
	}
	if strings.HasPrefix(partial, "-") {
		return append(lists.Map(line.command().allFlags(), func(f cli.Flag) string { return "--" + longName(f) }), "--help")
	}
	if commandIsTyped {
		commands = line.command().subcommands
	}
	var words []string
	for _, next := range commands {
		if !next.hidden {
			words = append(words, next.name)
		}
	}
	arg, _ := line.command().argumentAt(len(line.words))
	words = append(words, arg.choices...)
	if service, err := a.reports(c); err == nil && arg.names != (report.NameKinds{}) {
		words = append(words, service.Names(c.Context, arg.names)...)
	}
	return words
}

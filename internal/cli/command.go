package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/report"
	"worktree-care/internal/lists"
)

// command describes a command once, for the parser, the help and the completion alike.
type command struct {
	name        string
	aliases     []string
	category    string
	hidden      bool
	summary     string
	details     string
	arguments   []argument
	usage       string // in place of the one that the arguments give
	takesTail   bool   // what follows "--" is a command of the user's
	flags       []cli.Flag
	examples    []example
	subcommands []*command
	run         cli.ActionFunc
}

type example struct{ call, meaning string }

// argument is one place among a command's words.
type argument struct {
	name     string           // in the usage line
	optional bool             // it and all after it may be left out
	repeated bool             // only for the last
	choices  []string         // the words that it takes, if it has no name
	names    report.NameKinds // what else it is completed to
}

var (
	worktreeArgument = argument{name: "WORKTREE", names: report.NameKinds{Worktrees: true}}
	archiveArgument  = argument{name: "ID", names: report.NameKinds{ArchiveIDs: true, ArchiveBranches: true}}
)

func oneOfArgument[T ~string](choices []T) argument { return argument{choices: spelt(choices)} }

func (arg argument) orNone() argument {
	arg.optional = true
	return arg
}

func (arg argument) orMore() argument {
	arg.repeated = true
	return arg
}

func (arg argument) String() string {
	usage := cmp.Or(arg.name, strings.Join(arg.choices, "|"))
	if arg.repeated {
		usage += "..."
	}
	if arg.optional {
		usage = "[" + usage + "]"
	}
	return usage
}

func (c *command) names() []string { return append([]string{c.name}, c.aliases...) }

// argumentsUsage is such as "[NAME] [-- CMD...]".
func (c *command) argumentsUsage() string {
	places := lists.Map(c.arguments, argument.String)
	if c.takesTail {
		places = append(places, "[-- CMD...]")
	}
	return cmp.Or(c.usage, strings.Join(places, " "))
}

// argumentAt returns what the word at a position is, counted from 0.
func (c *command) argumentAt(position int) (argument, bool) {
	if position < len(c.arguments) {
		return c.arguments[position], true
	}
	if last := len(c.arguments) - 1; last >= 0 && c.arguments[last].repeated {
		return c.arguments[last], true
	}
	return argument{}, false
}

// allFlags adds those that every command takes, which parse reads itself.
func (c *command) allFlags() []cli.Flag {
	return append(slices.Clip(c.flags),
		&cli.BoolFlag{Name: "json", Usage: "print one JSON document"},
		&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "`FORMAT` is json or table"},
	)
}

// group gives commands their heading in the help.
func group(category string, commands ...*command) []*command {
	for _, c := range commands {
		c.category = category
	}
	return commands
}

// checkArguments counts the words of the running command.
func (a *app) checkArguments(c *cli.Context) error {
	chosen := a.line.command()
	words := a.line.words
	if len(words) < len(chosen.arguments) && !chosen.arguments[len(words)].optional {
		return a.usage("%s needs %s", chosen.name, chosen.argumentsUsage())
	}
	for position, word := range words {
		_, expected := chosen.argumentAt(position)
		switch {
		case !expected && c.IsSet("agents"):
			return a.usage("the names follow an equals sign: --agents=%s", strings.Join(words, ","))
		case !expected:
			return a.usage("%s does not take the argument %q", chosen.name, word)
		}
	}
	if slices.Contains(words, "") {
		return a.usage("an argument is empty")
	}
	return nil
}

func spelt[T ~string](values []T) []string {
	return lists.Map(values, func(value T) string { return string(value) })
}

package cli

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/lookup"
)

func allFlag() cli.Flag {
	return &cli.BoolFlag{Name: "all", Aliases: []string{"a"}, Usage: "cover every known repository"}
}

func pressureFlag() cli.Flag {
	return &cli.StringFlag{
		Name:  "pressure",
		Usage: "judge as if the disk's pressure were `LEVEL`: normal, high or critical",
	}
}

func dryRunFlag() cli.Flag {
	return &cli.BoolFlag{Name: "dry-run", Aliases: []string{"n"}, Usage: "show what would happen, and change nothing"}
}

func forceFlag(usage string) cli.Flag {
	return &cli.BoolFlag{Name: "force", Aliases: []string{"f"}, Usage: usage}
}

// named reads the first argument and --all.
func named(c *cli.Context) lookup.Named {
	return lookup.Named{Worktree: c.Args().First(), All: c.Bool("all")}
}

// choice reads a flag that takes one of a few words. Unset, it is "".
func choice[T ~string](a *app, c *cli.Context, flag string, allowed []T) (T, error) {
	if !c.IsSet(flag) {
		return "", nil
	}
	return oneOf(a.line, "--"+flag, c.String(flag), allowed)
}

// oneOf takes a word in any letter case.
func oneOf[T ~string](line commandLine, what, typed string, allowed []T) (T, error) {
	if word := T(strings.ToLower(strings.TrimSpace(typed))); slices.Contains(allowed, word) {
		return word, nil
	}
	return "", line.usage("%s is one of %s, not %q", what, strings.Join(spelt(allowed), " "), typed)
}

// exclude refuses the other flags beside the first.
func (a *app) exclude(c *cli.Context, flag string, others ...string) error {
	given := func(name string) bool {
		on, isSwitch := c.Value(name).(bool)
		return c.IsSet(name) && (on || !isSwitch)
	}
	if i := slices.IndexFunc(others, given); i >= 0 && given(flag) {
		return a.usage("--%s cannot be used with --%s", flag, others[i])
	}
	return nil
}

func longName(flag cli.Flag) string { return flag.Names()[0] }

func withDashes(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}

func flagNamed(flags []cli.Flag, name string) cli.Flag {
	for _, flag := range flags {
		if slices.Contains(flag.Names(), name) {
			return flag
		}
	}
	return nil
}

// findFlag looks in every command and subcommand. A name means the same kind of flag in all.
func findFlag(commands []*command, name string) cli.Flag {
	for _, c := range commands {
		if flag := flagNamed(c.allFlags(), name); flag != nil {
			return flag
		}
		if flag := findFlag(c.subcommands, name); flag != nil {
			return flag
		}
	}
	return nil
}

// takesValue is false for a GenericFlag, whose value is optional and follows "=".
func takesValue(flag cli.Flag) bool {
	_, optional := flag.(*cli.GenericFlag)
	documented, ok := flag.(cli.DocGenerationFlag)
	return ok && !optional && documented.TakesValue()
}

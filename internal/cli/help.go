package cli

import (
	"cmp"
	"runtime/debug"
	"strings"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

const exitCodes = "Exit codes: 0 done, 1 failed, 2 wrong usage or config, 3 refused by a guard with nothing changed."

func (a *app) help(commands []*cli.Command) {
	if len(a.line.path) > 0 {
		a.commandHelp(a.line.command())
		return
	}
	a.out.Line(ui.Plain, "usage: %s [COMMAND] [FLAGS]", program)
	a.out.Blank()
	a.out.Say(ui.Plain, "Reclaims the disk from idle worktrees. It never touches one that is in use, and every removal can be undone byte for byte.")
	a.out.Blank()
	a.listCommands(commands)
	a.out.Blank()
	a.out.Line(ui.Plain, "Help on one command: %s COMMAND -h", program)
	a.out.Line(ui.Plain, "The manual:          git help worktree-care")
	a.out.Say(ui.Plain, exitCodes)
}

func (a *app) listCommands(commands []*cli.Command) {
	table, category := ui.Table{Columns: make([]ui.Column, 2)}, ""
	for _, command := range commands {
		if command.Hidden {
			continue
		}
		if command.Category != category && len(a.line.path) == 0 {
			category = command.Category
			table.Add(ui.Cell{Text: category, Style: ui.Bold})
		}
		table.Add(ui.Cell{Text: "  " + strings.Join(command.Names(), ", ")}, ui.Cell{Text: command.Usage})
	}
	a.out.Table(table)
}

// commandHelp takes the examples from UsageText: a call and its meaning on each line, parted by " # ".
func (a *app) commandHelp(command *cli.Command) {
	a.out.Say(ui.Plain, "%s", strings.TrimSpace("usage: "+text.Command(a.line.names()...)+" [FLAGS] "+command.ArgsUsage))
	a.out.Blank()
	a.out.Say(ui.Plain, "%s", strings.TrimSpace(command.Usage+". "+command.Description))
	if len(command.Subcommands) > 0 {
		a.heading("Commands")
		a.listCommands(command.Subcommands)
	}
	a.heading("Flags")
	table := ui.Table{Columns: make([]ui.Column, 2)}
	for _, flag := range command.Flags {
		spelling, usage := describeFlag(flag)
		table.Add(ui.Cell{Text: "  " + spelling}, ui.Cell{Text: usage})
	}
	a.out.Table(table)
	a.heading("Examples")
	for line := range strings.Lines(command.UsageText) {
		call, meaning, _ := strings.Cut(strings.TrimSpace(line), " # ")
		a.out.Line(ui.Dim, "  # %s", meaning)
		a.out.Line(ui.Plain, "  %s %s", program, call)
	}
	a.out.Blank()
	a.out.Say(ui.Plain, exitCodes)
}

func (a *app) heading(title string) {
	a.out.Blank()
	a.out.Line(ui.Bold, "%s", title)
}

// describeFlag takes the name of a flag's value from the backquoted word of its usage.
func describeFlag(flag cli.Flag) (spelling, usage string) {
	var names []string
	for _, name := range flag.Names() {
		names = append(names, dashes(name)+name)
	}
	spelling = strings.Join(names, ", ")
	if documented, ok := flag.(cli.DocGenerationFlag); ok {
		usage = documented.GetUsage()
	}
	if parts := strings.Split(usage, "`"); len(parts) == 3 && takesValue(flag) {
		spelling += " " + parts[1]
	} else if len(parts) == 3 {
		spelling += "[=" + parts[1] + "]"
	}
	return spelling, strings.ReplaceAll(usage, "`", "")
}

// Set by the build scripts.
var release, commit = "development", ""

func (a *app) version() error {
	if info, ok := debug.ReadBuildInfo(); ok && commit == "" {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				commit = setting.Value
			}
		}
	}
	return a.report(map[string]any{"version": release, "commit": text.OrNil(commit)}, func() {
		a.out.Line(ui.Plain, "git-worktree-care %s (commit %s)", release, cmp.Or(commit, "unknown"))
	})
}

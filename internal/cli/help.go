package cli

import (
	"strings"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/lists"
	"worktree-care/internal/ui"
)

const exitCodes = "Exit codes: 0 done, 1 failed, 2 wrong usage or config, 3 refused by a guard with nothing changed."

func (a *app) help(commands []*command) {
	if len(a.line.path) > 0 {
		a.commandHelp(a.line.command())
		return
	}
	a.out.Line(ui.Plain, "usage: %s [COMMAND] [FLAGS]", program)
	a.out.Blank()
	a.out.Say(ui.Plain, "Reclaims the disk from idle worktrees. It never touches one that is in use, "+
		"and every removal can be undone byte for byte.")
	a.out.Blank()
	a.listCommands(commands)
	a.out.Blank()
	a.out.Line(ui.Plain, "Help on one command: %s COMMAND -h", program)
	a.out.Line(ui.Plain, "The manual:          git help worktree-care")
	a.out.Say(ui.Plain, exitCodes)
}

func (a *app) listCommands(commands []*command) {
	table := ui.Table{Columns: make([]ui.Column, 2)}
	category := ""
	for _, c := range commands {
		if c.hidden {
			continue
		}
		if c.category != category {
			category = c.category
			table.Add(ui.Cell{Text: category, Style: ui.Bold})
		}
		table.Add(ui.Cell{Text: "  " + strings.Join(c.names(), ", ")}, ui.Cell{Text: c.summary})
	}
	a.out.Table(table)
}

func (a *app) commandHelp(c *command) {
	a.out.Say(ui.Plain, "%s", strings.TrimSpace("usage: "+a.line.spelling()+" [FLAGS] "+c.argumentsUsage()))
	a.out.Blank()
	a.out.Say(ui.Plain, "%s", strings.TrimSpace(c.summary+". "+c.details))
	if len(c.subcommands) > 0 {
		a.heading("Commands")
		a.listCommands(c.subcommands)
	}
	a.heading("Flags")
	table := ui.Table{Columns: make([]ui.Column, 2)}
	for _, flag := range c.allFlags() {
		spelling, usage := describeFlag(flag)
		table.Add(ui.Cell{Text: "  " + spelling}, ui.Cell{Text: usage})
	}
	a.out.Table(table)
	a.heading("Examples")
	for _, e := range c.examples {
		a.out.Line(ui.Dim, "  # %s", e.meaning)
		a.out.Line(ui.Plain, "  %s %s", program, e.call)
	}
	a.out.Blank()
	a.out.Say(ui.Plain, exitCodes)
}

func (a *app) heading(title string) {
	a.out.Blank()
	a.out.Line(ui.Bold, "%s", title)
}

// describeFlag takes the name of a flag's value from the backquoted word of its usage, as the library does.
func describeFlag(flag cli.Flag) (spelling, usage string) {
	spelling = strings.Join(lists.Map(flag.Names(), withDashes), ", ")
	if documented, ok := flag.(cli.DocGenerationFlag); ok {
		usage = documented.GetUsage()
	}
	parts := strings.Split(usage, "`")
	switch {
	case len(parts) == 3 && takesValue(flag):
		spelling += " " + parts[1]
	case len(parts) == 3:
		spelling += "[=" + parts[1] + "]"
	}
	return spelling, strings.ReplaceAll(usage, "`", "")
}

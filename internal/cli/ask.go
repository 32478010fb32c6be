package cli

import (
	"context"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/care"
	"worktree-care/internal/care/machine"
	"worktree-care/internal/care/managed"
	"worktree-care/internal/care/pass"
	"worktree-care/internal/care/reopen"
	"worktree-care/internal/care/report"
	"worktree-care/internal/config"
)

// ask sends a request to a method of the family of commands that open gives.
func ask[Service, Request, Response any](
	c *cli.Context,
	open func(*cli.Context) (Service, error),
	method func(Service, context.Context, Request) (Response, error),
	request Request,
) (Response, error) {
	service, err := open(c)
	if err != nil {
		var none Response
		return none, err
	}
	return method(service, c.Context, request)
}

// commandsFor puts the program together. The trigger is who asked, for the log.
func (a *app) commandsFor(c *cli.Context, trigger string) (care.Commands, error) {
	pressure, err := choice(a, c, "pressure", config.Pressures)
	if err != nil {
		return care.Commands{}, err
	}
	return care.New(care.Options{Trigger: trigger, Pressure: pressure, Observer: a.observer})
}

func (a *app) reports(c *cli.Context) (*report.Service, error) {
	commands, err := a.commandsFor(c, a.line.command().name)
	return commands.Report, err
}

func (a *app) passes(c *cli.Context) (*pass.Service, error) {
	commands, err := a.commandsFor(c, a.line.command().name)
	return commands.Pass, err
}

func (a *app) reopener(c *cli.Context) (*reopen.Service, error) {
	commands, err := a.commandsFor(c, a.line.command().name)
	return commands.Reopen, err
}

func (a *app) tasks(c *cli.Context) (*managed.Service, error) {
	commands, err := a.commandsFor(c, a.line.command().name)
	return commands.Managed, err
}

func (a *app) machine(c *cli.Context) (*machine.Service, error) {
	commands, err := a.commandsFor(c, a.line.command().name)
	return commands.Machine, err
}

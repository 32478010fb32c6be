// Package care puts the program together. Each package beneath it has one family of commands, with a method for each,
// from a request to a response. The responses are the JSON documents; their fields that are tagged "-" are only for
// the text that people read.
package care

import (
	"worktree-care/internal/care/machine"
	"worktree-care/internal/care/managed"
	"worktree-care/internal/care/pass"
	"worktree-care/internal/care/reopen"
	"worktree-care/internal/care/report"
	"worktree-care/internal/catalog"
	"worktree-care/internal/config"
	"worktree-care/internal/invocation"
	"worktree-care/internal/lookup"
	"worktree-care/internal/plan"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/scope"
)

// Options are what every command can be told.
type Options struct {
	Trigger  string          // who asked, for the log
	Pressure config.Pressure // in place of the measured one, if set
	Observer Observer
}

// Commands are the families of commands, ready for one run of the program.
type Commands struct {
	Report  *report.Service
	Pass    *pass.Service
	Reopen  *reopen.Service
	Managed *managed.Service
	Machine *machine.Service
}

// New reads and writes nothing yet.
func New(options Options) (Commands, error) {
	run, err := invocation.New(options.Trigger, options.Pressure, options.Observer)
	if err != nil {
		return Commands{}, err
	}
	scopes := scope.NewReader(run)
	archives := catalog.New(run, scopes, options.Observer)
	finder := lookup.NewFinder(run, scopes, archives)
	planner := plan.NewPlanner(run, archives, finder, options.Observer)
	run.Engine = reclaim.New(run.Dirs, run.Log, planner.Inspector(), run.Warn)

	passes := pass.New(run, scopes, archives, planner, options.Observer)
	reopener := reopen.New(run, scopes, archives, finder, options.Observer)
	return Commands{
		Report:  report.New(run, scopes, archives, finder, planner),
		Pass:    passes,
		Reopen:  reopener,
		Managed: managed.New(run, scopes, archives, finder, planner, passes, reopener),
		Machine: machine.New(run, scopes, archives, planner, passes),
	}, nil
}

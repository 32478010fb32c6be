package cli

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/agent"
	"worktree-care/internal/config"
	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/setup"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) install() *cli.Command {
	return &cli.Command{
		Name: "install", Usage: "Make passes run by themselves, from git hooks",
		Description: "Your own hooks keep working, and no tracked file changes. The first pass comes one interval later.",
		UsageText: `install # for this repository
			install --global --agents # for every repository, and every coding agent that is here
			install --light -n # see what the cheaper hooks would change`,
		Flags: []cli.Flag{
			dryRunFlag(),
			&cli.BoolFlag{Name: "global", Usage: "for every repository"},
			&cli.BoolFlag{Name: "light", Usage: "use post-commit and post-merge in place of reference-transaction, which slows long rebases"},
			agentsFlag("also add session shims, for every agent that is present or for `NAME,...`"),
			&cli.BoolFlag{Name: "timer", Usage: "also add a systemd user timer or launchd agent"},
		},
		Action: a.acting(arity{}, a.runInstall),
	}
}

// optionalList is the value of a flag that may stand alone, or have a list after "=".
type optionalList []string

func (l *optionalList) String() string   { return strings.Join(*l, ",") }
func (l *optionalList) IsBoolFlag() bool { return true }

func (l *optionalList) Set(value string) error {
	if value != "true" {
		*l = append(*l, strings.Fields(strings.ReplaceAll(strings.ToLower(value), ",", " "))...)
	}
	return nil
}

func agentsFlag(usage string) cli.Flag {
	return &cli.GenericFlag{Name: "agents", Value: new(optionalList), Usage: usage}
}

// plan reads the flags that install and uninstall share. Usual says which agents --agents alone means.
func (a *app) plan(c *cli.Context, usual func(agent.Agent) bool) (p setup.Plan, current string, err error) {
	p = setup.Plan{Global: c.Bool("global"), Timer: c.Bool("timer")}
	if c.IsSet("light") {
		p.Light = new(c.Bool("light"))
	}
	names, _ := c.Generic("agents").(*optionalList)
	for _, name := range *names {
		i := slices.IndexFunc(agent.Installable(), func(tool agent.Agent) bool { return tool.Name == name || slices.Contains(tool.Aliases, name) })
		if i < 0 {
			_, err = oneOf(c, "an agent", name, mapped(agent.Installable(), func(tool agent.Agent) string { return tool.Name })...)
			return p, "", err
		}
		p.Agents = append(p.Agents, agent.Installable()[i])
	}
	if c.IsSet("agents") && len(*names) == 0 {
		p.Agents = slices.DeleteFunc(agent.Installable(), func(tool agent.Agent) bool { return !usual(tool) })
	}
	current, err = git.LocateCurrent(c.Context)
	if errors.Is(err, git.ErrNoRepository) {
		if err = nil; !p.Global && !p.Timer && !c.IsSet("agents") {
			err = fault.Usage("usage", "this is not a git repository").Next("run this inside one, or for all: %s", text.Command(c.Command.Name, "--global"))
		}
	}
	return p, current, err
}

func (a *app) installer(c *cli.Context) *setup.Installer {
	return &setup.Installer{Dirs: a.engine.Dirs, Git: a.git, DryRun: c.Bool("dry-run")}
}

func (a *app) runInstall(c *cli.Context) error {
	p, current, err := a.plan(c, func(tool agent.Agent) bool { return tool.Present(a.engine.Dirs) })
	if err != nil {
		return err
	}
	a.engine.AgentFolders, a.engine.Unasked = p.Global, true
	known, problems, err := a.engine.Known(c.Context, current)
	if err != nil {
		return err
	}
	for _, g := range known {
		if p.Global || g.Repo.GitDir == current {
			p.Repos = append(p.Repos, g.Repo.Repo)
		}
	}
	if current != "" && !slices.ContainsFunc(p.Repos, func(r *git.Repo) bool { return r.GitDir == current }) {
		_, err := inventory.Open(c.Context, current)
		return err
	}
	in := a.installer(c)
	if err := in.Install(c.Context, p); err != nil {
		return err
	}
	for _, problem := range problems {
		a.warn(problem)
	}
	if !in.DryRun {
		global, _ := config.Global(c.Context) // which Known has just read
		a.engine.StartIntervals(slices.DeleteFunc(slices.Clone(known), func(g inventory.Group) bool { return a.engine.Dirs.Passed(g.Repo.GitDir).IsSet() }))
		settings := mapped(known, func(g inventory.Group) config.Settings { return g.Repo.Settings })
		a.engine.Schedule(len(problems) == 0, append(settings, global)...)
	}
	if c.IsSet("agents") && len(p.Agents) == 0 {
		in.Notes = append(in.Notes, "No agent was found. To add a shim all the same, name it: --agents=claude")
	}
	items, err := a.scan(c.Context, known, policy.Pass, nil)
	if err != nil {
		return err
	}
	results := mapped(slices.DeleteFunc(items, func(it reclaim.Item) bool { return !it.Settings.AutoCleanup || !it.Repo.Settings.AutoCleanup }), reclaim.Planned)
	return a.reportSetup(in, results, func() {
		a.heading("What a pass would do now")
		r := a.newReporter(scope{groups: known}, true)
		for _, result := range results {
			r.result(result, false)
		}
		if r.summary(results); !in.DryRun {
			a.sayWhatFollows(p, known)
		}
	})
}

func (a *app) sayWhatFollows(p setup.Plan, known []inventory.Group) {
	undo := text.Command("uninstall")
	if p.Global || len(p.Repos) == 0 {
		undo += " --global"
	}
	if len(known) > 0 && !slices.ContainsFunc(known, func(g inventory.Group) bool { return g.Repo.Settings.AutoCleanup }) {
		a.out.Say(ui.Yellow, "Config turns automatic passes off; `%s` says where.", text.Command("doctor"))
	} else {
		a.out.Say(ui.Plain, "The first automatic pass comes one interval (worktreeCare.passInterval) from now.")
	}
	a.out.Line(ui.Plain, "To undo this: %s", undo)
}

type changeJSON struct {
	Path   text.Raw     `json:"path"`
	Action setup.Action `json:"action"`
	Detail text.Raw     `json:"detail"`
}

func (a *app) reportSetup(in *setup.Installer, results []reclaim.Result, more func()) error {
	problem := a.lastOf(in.Problems)
	document := struct {
		Changes []changeJSON `json:"changes"`
		Notes   []text.Raw   `json:"notes"`
		Results []resultJSON `json:"results"`
		DryRun  bool         `json:"dry_run"`
		outcome
	}{
		mapped(in.Changes, func(c setup.Change) changeJSON { return changeJSON{text.Raw(c.Path), c.Action, text.Raw(c.Detail)} }),
		text.Raws(in.Notes), mapped(results, resultOf), in.DryRun, outcomeOf(problem),
	}
	return cmp.Or(a.report(document, func() {
		r := reporter{app: a, dryRun: in.DryRun}
		verbs := map[setup.Action]string{
			setup.Create: r.verb("Created", "Would create"), setup.Edit: r.verb("Changed", "Would change"),
			setup.Delete: r.verb("Deleted", "Would delete"), setup.Unchanged: "Already there:", setup.ByHand: "Left alone",
		}
		for _, change := range in.Changes {
			a.out.Line(map[setup.Action]ui.Style{setup.ByHand: ui.Yellow, setup.Unchanged: ui.Dim}[change.Action],
				"%s %s: %s", verbs[change.Action], text.Tilde(change.Path), change.Detail)
		}
		for _, note := range in.Notes {
			a.out.Say(ui.Yellow, "%s", note)
		}
		more()
	}), problem)
}

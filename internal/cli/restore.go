package cli

import (
	"cmp"
	"strings"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/archive"
	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/pathname"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) restore() *cli.Command {
	return &cli.Command{
		Name: "restore", ArgsUsage: "ID|PATH|BRANCH", Usage: "Bring a worktree back from its newest archive",
		Description: "It never overwrites anything, and needs no network. Build output does not come back.",
		UsageText: `restore fix-login # put it back where it was
			restore fix-login --to ../look # put it somewhere else
			restore fix-login --file .env # take out one file
			restore 20261225-4f9a01bc --repo ~/code/app # into a new clone`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "to", Usage: "restore to `PATH`, which must be empty or not there"},
			&cli.StringFlag{Name: "file", Usage: "take out only the file at `PATH` in the worktree, into the current folder or --to (- for stdout)"},
			&cli.StringFlag{Name: "repo", Usage: "make it a worktree of `CLONE`, if the repository was moved or cloned anew"},
		},
		Action: a.acting(arity{1, 1}, a.runRestore),
	}
}

func (a *app) runRestore(c *cli.Context) error {
	if c.String("to") == "-" && (a.line.json || !c.IsSet("file")) {
		return usage(c, "--to - prints one file, so it needs --file and cannot go with --json")
	}
	d, s, err := a.namedArchive(c)
	if fault.Is(err, archive.NotFound) {
		if t, _ := a.find(c.Context, s, c.Args().First()); t.repo != nil && fileio.Exists(t.Path) {
			return fault.Refused("occupied", "%s is there, and has no archive", text.Tilde(t.Path)).Next("cd %s", text.ShellQuote(t.Path))
		}
	}
	if err != nil {
		return err
	}
	var to reclaim.Destination
	to.Repo, err = reclaim.RepositoryFor(c.Context, d.Archive, c.String("repo"), s.current)
	if c.IsSet("file") && (err == nil || !c.IsSet("repo")) {
		return a.restoreFile(c, d.Archive, to.Repo)
	} else if err != nil {
		return err
	}
	d.FollowTo(c.Context, to.Repo)
	to.Path = pathname.Real(cmp.Or(c.String("to"), string(d.Path)))
	stop := a.busy("Restoring", to.Path)
	restored, err := a.engine.Restore(c.Context, d.Archive, to)
	if stop(); err != nil {
		return err
	}
	return a.report(restoredOf(restored), func() { sayRestored(a.out, restored) })
}

type restoredJSON struct {
	ID       string     `json:"id"`
	Path     text.Raw   `json:"path"`
	Branch   *text.Raw  `json:"branch"`
	Detached bool       `json:"detached"`
	Notes    []text.Raw `json:"notes"`
}

func restoredOf(r reclaim.Restored) restoredJSON {
	out := restoredJSON{ID: r.Archive.ID, Path: text.Raw(r.Path), Detached: r.Detached, Notes: text.Raws(r.Notes)}
	if !r.Detached {
		out.Branch = &r.Archive.Branch
	}
	return out
}

func sayRestored(out *ui.Output, r reclaim.Restored) {
	where := "on " + string(r.Archive.Branch)
	if r.Detached {
		where = "detached at " + r.Archive.Head.Short()
	}
	out.Line(ui.Green, "Restored %s, %s.", text.Tilde(r.Path), where)
	for _, note := range r.Notes {
		out.Say(ui.Yellow, "Note: %s.", note)
	}
	if dropped := text.Strings(r.Archive.Dropped); len(dropped) > 0 {
		out.Say(ui.Plain, "Build output was not archived, and needs building again: %s", strings.Join(dropped[:min(len(dropped), 5)], ", "))
	}
}

package cli

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/reopen"
	"worktree-care/internal/lists"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) restore() *command {
	return &command{
		name:    "restore",
		summary: "Bring back a worktree, or what a trim took from it",
		details: "It never overwrites anything, and needs no network. " +
			"Dependency folders come back; compiler output does not.",
		arguments: []argument{{name: "ID|PATH|BRANCH", names: archiveArgument.names, optional: true}},
		flags: []cli.Flag{
			&cli.StringFlag{Name: "to", Usage: "restore to `PATH`, which must be empty or not there"},
			&cli.StringFlag{
				Name:  "file",
				Usage: "take out only the file at `PATH` in the worktree, into the current folder or --to (- for stdout)",
			},
			&cli.StringFlag{Name: "repo", Usage: "make it a worktree of `CLONE`, if the repository was moved or cloned anew"},
			&cli.BoolFlag{Name: "no-dependencies", Usage: "leave out the dependency folders"},
			&cli.BoolFlag{Name: "dry-run", Aliases: []string{"n"}, Usage: "say what would come back, and whether it fits"},
			&cli.BoolFlag{Name: "last", Usage: "undo every removal and trim of the last command or pass in this repository"},
			&cli.BoolFlag{Name: "all", Aliases: []string{"a"}, Usage: "with --last, of the last one in any repository"},
		},
		examples: []example{
			{"restore fix-login", "put it back where it was"},
			{"restore --last", "undo the last clean, trim or remove"},
			{"restore fix-login --to ../look", "put it somewhere else"},
			{"restore fix-login --file .env", "take out one file"},
			{"restore 20261225-4f9a01bc --repo ~/code/app", "into a new clone"},
		},
		run: a.runRestoreOrLast,
	}
}

func (a *app) runRestore(c *cli.Context) error {
	request := reopen.RestoreRequest{Name: c.Args().First(), To: c.String("to"), Repository: c.String("repo")}
	request.NoDependencies = c.Bool("no-dependencies")
	request.DryRun = c.Bool("dry-run")
	if err := a.exclude(c, "dry-run", "file"); err != nil {
		return err
	}
	if request.To == "-" && (a.line.json || !c.IsSet("file")) {
		return a.usage("--to - prints one file, so it needs --file and cannot go with --json")
	}
	if c.IsSet("file") {
		return a.restoreFile(c, reopen.RestoreFileRequest{RestoreRequest: request, File: c.String("file")})
	}
	restored, err := ask(c, a.reopener, (*reopen.Service).Restore, request)
	if err != nil {
		return err
	}
	return a.reportOutcome(restored, restored.Outcome, func() { sayRestored(a.out, *restored) })
}

func (a *app) restoreFile(c *cli.Context, request reopen.RestoreFileRequest) error {
	service, err := a.reopener(c)
	if err != nil {
		return err
	}
	if request.To == "-" {
		return service.ReadArchivedFile(c.Context, request, a.out.Copy)
	}
	response, err := service.RestoreFile(c.Context, request)
	if err != nil {
		return err
	}
	return a.report(response, func() { a.out.Line(ui.Green, "Wrote %s.", tilde(response.Path)) })
}

func sayRestored(out *ui.Output, r reopen.Restored) {
	where := "on " + orEmpty(r.Branch)
	if r.Detached {
		where = "detached at " + r.Head.Short()
	}
	folders := someFolders(text.Strings(r.Dependencies))
	verb := "Restored"
	if r.DryRun {
		verb = "Would restore"
	}
	switch {
	case r.Stray:
		out.Line(ui.Green, "%s %s as it was: a stray, which git does not know.", verb, tilde(r.Path))
	case r.WasThere && folders == "" && len(r.Notes)+len(r.NoRoom) > 0:
		out.Line(ui.Plain, "%s stays as it is.", tilde(r.Path))
	case r.WasThere && folders == "":
		out.Line(ui.Plain, "%s is there, and the store has nothing for it.", tilde(r.Path))
	case r.WasThere:
		out.Line(ui.Green, "%s %s in %s.", verb, folders, tilde(r.Path))
	case folders != "":
		out.Line(ui.Green, "%s %s, %s, with %s.", verb, tilde(r.Path), where, folders)
	default:
		out.Line(ui.Green, "%s %s, %s.", verb, tilde(r.Path), where)
	}
	if r.Bytes != nil && *r.Bytes > 0 {
		out.Line(ui.Plain, "That takes about %s, and fits.", text.Size(*r.Bytes))
	}
	sayNotes(out, r.Notes)
	sayMissing(out, r.Missing)
}

func sayNotes(out *ui.Output, notes []text.Raw) {
	for _, note := range notes {
		out.Say(ui.Yellow, "Note: %s.", note)
	}
}

func sayMissing(out *ui.Output, missing reopen.Missing) {
	if len(missing.Folders) == 0 {
		return
	}
	folders := lists.Map(missing.Folders, func(f reopen.MissingFolder) string {
		if f.Bytes == 0 { // an old archive does not say
			return string(f.Path)
		}
		return fmt.Sprintf("%s (%s)", f.Path, text.Size(f.Bytes))
	})
	out.Say(ui.Plain, "Still missing, for a build or an installer to make again: %s", someFolders(folders))
	for _, command := range missing.Commands {
		out.Line(ui.Bold, "    %s", command)
	}
}

func someFolders(paths []string) string {
	const most = 5
	if len(paths) <= most {
		return strings.Join(paths, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(paths[:most], ", "), len(paths)-most)
}

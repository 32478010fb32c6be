package cli

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/report"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) archivesShow() *command {
	return &command{
		name:      "show",
		summary:   "Show what an archive holds",
		details:   "A path or a branch may stand for the id of its newest archive.",
		arguments: []argument{archiveArgument},
		flags: []cli.Flag{&cli.BoolFlag{
			Name:    "patch",
			Aliases: []string{"p"},
			Usage:   "add the diff of its commits and of its edits to tracked files",
		}},
		examples: []example{{"archives show fix-login", "its commits and files"}},
		run:      a.runArchivesShow,
	}
}

func (a *app) runArchivesShow(c *cli.Context) error {
	request := report.ShowArchiveRequest{Name: c.Args().First(), Patch: c.Bool("patch")}
	response, err := ask(c, a.reports, (*report.Service).ShowArchive, request)
	if err != nil {
		return err
	}
	return a.report(response, func() { a.drawArchive(response) })
}

// describeOnlyCopy gives a line for each thing that only the archive has.
func describeOnlyCopy(only *report.OnlyCopy) (lines []string) {
	if only == nil {
		only = &report.OnlyCopy{}
	}
	if only.Commits {
		lines = append(lines, "commits")
	}
	if only.Edits {
		lines = append(lines, "edits to tracked files")
	}
	lines = append(lines, text.Strings(only.Files)...)
	if only.MoreFiles > 0 {
		lines = append(lines, "and "+text.Count(only.MoreFiles, "more file"))
	}
	if len(lines) == 0 {
		return []string{"it holds the only copy of something"}
	}
	return lines
}

func (a *app) drawArchive(shown *report.ShowArchiveResponse) {
	var f ui.Fields
	f.Add("Archive", shown.ID+", "+text.Size(shown.Bytes)+", in "+tilde(shown.Dir))
	f.Add("Worktree", tilde(shown.Path))
	f.Add("Repository", tilde(shown.Repository))
	if !shown.Stray {
		f.Add("Branch", describeCheckout(orEmpty(shown.Branch), shown.Head))
	}
	f.Add("Made", localTime(shown.Created.Time)+", "+string(shown.Reason)+": "+string(shown.Summary))
	f.Add("Expires", describeExpiry(shown.Description))
	if shown.Stray {
		f.Add("Only copy", "perhaps of any file, since git could not say")
	} else if shown.SoleCopy {
		f.Add("Only copy", describeOnlyCopy(shown.OnlyCopy)...)
	}
	f.Add("Commits", text.Strings(shown.Commits)...)
	f.Add("Files", text.Strings(shown.Files)...)
	f.Add("Whole", text.Strings(shown.Dependencies)...)
	f.Add("Dropped", text.Strings(shown.Dropped)...)
	for _, folder := range shown.ByInstaller {
		const note = "%s comes back by %s; only the files that %s lacks are stored, for `restore --file`"
		f.Add("", fmt.Sprintf(note, folder.Path, folder.Installer, folder.Installer))
	}
	a.out.Fields(f)
	a.out.Blank()
	a.out.Line(ui.Plain, "To bring it back: %s", text.Command("restore", shown.ID))
	a.sayPatch(shown.Patch)
}

func (a *app) sayPatch(patch *text.Raw) {
	if patch != nil {
		a.out.Blank()
		a.out.Patch(string(*patch))
	}
}

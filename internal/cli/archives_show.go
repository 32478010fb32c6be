package cli

import (
	"cmp"
	"io"
	"strings"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/fault"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) archivesShow() *cli.Command {
	return &cli.Command{
		Name: "show", ArgsUsage: "ID", Usage: "Show what an archive holds",
		Description: "A path or a branch may stand for the id of its newest archive.",
		UsageText:   `archives show fix-login # its commits and files`,
		Flags:       []cli.Flag{&cli.BoolFlag{Name: "patch", Aliases: []string{"p"}, Usage: "add the diff of its commits and of its edits to tracked files"}},
		Action:      a.looking(arity{1, 1}, a.runArchivesShow),
	}
}

func (a *app) runArchivesShow(c *cli.Context) error {
	d, _, err := a.namedArchive(c)
	if err != nil {
		return err
	}
	files, err := d.Holdings(c.Context, d.Repo)
	if err != nil {
		return err
	}
	var patch strings.Builder
	if c.Bool("patch") && d.Repo == nil {
		return fault.Failed("repository-gone", "the diff needs the repository %s", d.Repository).Next("restore it into a clone: %s --repo CLONE", text.Command("restore", d.ID))
	} else if c.Bool("patch") {
		err := d.Patch(c.Context, d.Repo, func(r io.Reader) error {
			_, err := io.Copy(&patch, r)
			return err
		})
		if err != nil {
			return err
		}
	}
	document := struct {
		archiveJSON
		Commits []text.Raw `json:"commits"`
		Files   []text.Raw `json:"files"`
		Dropped []text.Raw `json:"dropped"`
		Patch   *text.Raw  `json:"patch"`
	}{archiveOf(d), append([]text.Raw{}, d.Subjects...), text.Raws(files), append([]text.Raw{}, d.Dropped...), text.OrNil(patch.String())}
	return a.report(document, func() {
		var f ui.Fields
		f.Add("Archive", d.ID+", "+text.Size(d.Bytes())+", in "+text.Tilde(d.Dir))
		f.Add("Worktree", text.Tilde(string(d.Path)))
		f.Add("Repository", text.Tilde(string(d.Repository)))
		f.Add("Branch", cmp.Or(string(d.Branch), "none (detached)")+" at "+d.Head.Short())
		f.Add("Made", when(d.Created)+", "+string(d.Reason)+": "+string(d.Summary))
		f.Add("Expires", expiry(d))
		if d.Sole {
			f.Add("", "it holds the only copy of something")
		}
		f.Add("Commits", text.Strings(d.Subjects)...)
		f.Add("Files", files...)
		f.Add("Dropped", text.Strings(d.Dropped)...)
		a.out.Fields(f)
		a.out.Blank()
		a.out.Line(ui.Plain, "To bring it back: %s", text.Command("restore", d.ID))
		if patch.Len() > 0 {
			a.out.Blank()
			_ = a.out.Copy(strings.NewReader(patch.String())) // a reader may leave early
		}
	})
}

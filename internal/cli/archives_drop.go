package cli

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/archive"
	"worktree-care/internal/fault"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) archivesDrop() *cli.Command {
	return &cli.Command{
		Name: "drop", ArgsUsage: "ID...", Usage: "Delete archives for good",
		Description: "This cannot be undone, so only an id will do.",
		UsageText:   `archives drop 20261225-4f9a01bc # delete one before it expires`,
		Action:      a.acting(arity{1, many}, a.runArchivesDrop),
	}
}

func (a *app) runArchivesDrop(c *cli.Context) error {
	s, err := a.scope(c)
	if err != nil {
		return err
	}
	catalog := a.catalog(c.Context, s)
	var doomed []*archive.Archive
	for _, id := range c.Args().Slice() {
		found, err := catalog.Find(id, s.current)
		if dir, _ := catalog.UnreadableByID(id); dir != "" && fault.Is(err, archive.Damaged) {
			// With no manifest to say where its refs are, the current repository is the best guess.
			found, err = &archive.Archive{Dir: dir, Manifest: archive.Manifest{ID: filepath.Base(dir), GitDir: text.Raw(s.current)}}, nil
		}
		if err != nil {
			return err
		}
		if !strings.EqualFold(found.ID, strings.TrimSpace(id)) {
			return fault.Usage("usage", "dropping an archive cannot be undone, so name it by its id").Next("%s", text.Command("archives", "drop", found.ID))
		}
		if !slices.Contains(doomed, found) {
			doomed = append(doomed, found)
		}
	}
	for _, found := range doomed {
		if err := a.engine.Drop(c.Context, found, state.Dropped); err != nil {
			return err
		}
	}
	return a.report(map[string]any{"dropped": mapped(doomed, func(a *archive.Archive) string { return a.ID })}, func() {
		for _, found := range doomed {
			a.out.Line(ui.Plain, "Dropped archive %s (%s).", found.ID, text.Size(found.Bytes()))
		}
	})
}

package cli

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/archive"
	"worktree-care/internal/fault"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/pathname"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

// restoreFile takes one file out of an archive: into the current folder, to --to, or with "-" to stdout.
func (a *app) restoreFile(c *cli.Context, from *archive.Archive, repo *git.Repo) error {
	rel := filepath.Clean(pathname.ExpandHome(c.String("file")))
	if filepath.IsAbs(rel) {
		rel = strings.TrimPrefix(pathname.Real(rel), string(from.Path)+"/")
	}
	if c.String("to") == "-" {
		return from.TakeOut(c.Context, repo, rel, func(e folder.Entry, content io.Reader) error {
			return a.out.Copy(io.MultiReader(strings.NewReader(e.Target), content))
		})
	}
	path := pathname.Real(cmp.Or(c.String("to"), "."))
	if info, err := os.Stat(path); (err == nil && info.IsDir()) || strings.HasSuffix(c.String("to"), "/") {
		path = filepath.Join(path, filepath.Base(rel))
	}
	written := false
	err := from.TakeOut(c.Context, repo, rel, func(e folder.Entry, content io.Reader) error {
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		b, err := folder.NewExactBuilder(filepath.Dir(path))
		if err != nil {
			return err
		}
		e.Path = filepath.Base(path)
		err = errors.Join(b.Add(e, content), b.Close())
		written = err == nil
		return err
	})
	switch {
	case errors.Is(err, fs.ErrExist):
		return fault.Refused("occupied", "%s is there already", text.Tilde(path)).Next("name another place with --to PATH, or print it with --to -")
	case err != nil && written: // the blob did not match its name
		return errors.Join(err, os.Remove(path))
	case err != nil:
		return err
	}
	return a.report(map[string]any{"id": from.ID, "file": text.Raw(rel), "path": text.Raw(path)}, func() {
		a.out.Line(ui.Green, "Wrote %s.", text.Tilde(path))
	})
}

package inventory

import (
	"context"
	"path"
	"path/filepath"
	"slices"

	"worktree-care/internal/folder"
	"worktree-care/internal/inventory/known"
	"worktree-care/internal/text"
	"worktree-care/internal/trimnote"
)

// awaitsItsInstall reports whether the folder at rel only holds the place of one that a trim took. Taking it as a
// dependency folder would replace the real one in the worktree's note.
func (s *classifier) awaitsItsInstall(rel string, dir *folder.Node) bool {
	var names []string
	for i := range dir.Children {
		names = append(names, dir.Children[i].Name)
	}
	if !known.IsNoInstall(dir.Name, names) {
		return false
	}
	note, err := trimnote.Read(s.w.Admin)
	return err != nil || slices.ContainsFunc(note.Folders, func(f trimnote.Folder) bool { return string(f.Path) == rel })
}

// DescribeGone tells from the rules what makes the folders again that the worktree at dir lacks.
// It is for archives of format 1, which have only their paths.
func DescribeGone(ctx context.Context, dir string, paths []text.Raw) ([]trimnote.Folder, error) {
	root, err := folder.Walk(ctx, dir)
	if err != nil {
		return nil, err
	}
	p := prover{dir: dir, root: root}
	var gone []trimnote.Folder
	for _, rel := range text.Strings(paths) {
		f := trimnote.Folder{Path: text.Raw(rel)}
		if filepath.IsLocal(rel) && p.folderAt(path.Dir(rel)) != nil {
			if r := p.ruleFor(rel, &folder.Node{Name: path.Base(rel)}); r != nil {
				f.Command, f.CommandDir = p.commandFor(r, rel)
				f.Dependencies = r.Class == Dependencies
			}
		}
		gone = append(gone, f)
	}
	return gone, nil
}

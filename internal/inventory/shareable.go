package inventory

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"worktree-care/internal/folder"
)

// WalkShareable reads those files of a checkout that may share blocks with others. Checkouts are all of its
// repository's, of which some may lie in it. After an error, the tree has what could be read, or is nil.
func WalkShareable(ctx context.Context, checkout string, checkouts []string) (*folder.Node, error) {
	root, err := folder.Walk(ctx, checkout)
	if root == nil {
		return nil, err
	}
	root.Visit("", func(rel string, n *folder.Node) bool {
		if rel == "" || !n.IsDir() {
			return rel == ""
		}
		isOursOrGits := n.Name == ".git" || strings.HasPrefix(n.Name, folder.TempPrefix)
		isAnother := n.Child(".git") != nil && slices.Contains(checkouts, filepath.Join(checkout, rel))
		if isOursOrGits || isAnother {
			n.Children = nil
		}
		return true
	})
	return root, err
}

// ShareableBytes guesses, from the samples of a Scan, what sharing would free among the checkouts of the
// worktrees' repositories. It errs low, since it compares only files that have the same path.
func ShareableBytes(ctx context.Context, worktrees []*Worktree) int64 {
	seen := sightings{layouts: map[likeness]map[uint64]bool{}, askedMain: map[string]bool{}}
	var gain int64
	for _, w := range worktrees {
		if !folder.CanShare(w.Path) {
			continue
		}
		withMain := !w.Repo.Bare() && folder.CanClone(w.Repo.Path, w.Path)
		var probes []CloneSample
		for _, part := range w.Footprint.Parts() {
			probes = append(probes, part.Probes...)
		}
		for _, probe := range probes {
			inMain := filepath.Join(w.Repo.Path, probe.Path)
			if withMain && !seen.askedMain[inMain] {
				seen.askedMain[inMain] = true
				seen.add(ctx, w, w.Repo.Path, probe.Path)
			}
			if seen.add(ctx, w, w.Path, probe.Path) {
				gain += probe.Bytes
			}
		}
	}
	return gain
}

// likeness is the same for files that could probably share their blocks.
type likeness struct {
	gitDir, mount, rel string
	content            uint64
}

// sightings has the layouts of blocks in which each sampled file was seen.
type sightings struct {
	layouts   map[likeness]map[uint64]bool
	askedMain map[string]bool
}

// add looks at a file in a checkout on the worktree's disk. It reports whether that has other blocks than its
// twins which were seen before.
func (s sightings) add(ctx context.Context, w *Worktree, checkout, rel string) bool {
	glance, err := folder.GlanceAt(ctx, filepath.Join(checkout, rel))
	if err != nil {
		return false
	}
	like := likeness{gitDir: w.Repo.GitDir, mount: w.Disk.Mount, rel: rel, content: glance.Content}
	layouts, hasTwin := s.layouts[like]
	if !hasTwin {
		layouts = map[uint64]bool{}
		s.layouts[like] = layouts
	}
	isSharedAlready := glance.Layout != 0 && layouts[glance.Layout]
	layouts[glance.Layout] = true
	return hasTwin && !isSharedAlready
}

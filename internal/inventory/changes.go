package inventory

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory/known"
)

// checkout is what git says of a worktree or of one of its submodules, corrected to what is on disk.
type checkout struct {
	git    git.Client
	root   *folder.Node
	index  []git.Entry
	status git.Status
}

func readCheckout(ctx context.Context, c git.Client, root *folder.Node) (co checkout, err error) {
	co = checkout{git: c, root: root}
	if co.status, err = c.Status(ctx); err != nil {
		return co, err
	}
	co.status.Untracked = slices.DeleteFunc(co.status.Untracked, func(rel string) bool {
		return known.IsDesktopLitter(path.Base(rel))
	})
	if co.index, err = c.Index(ctx); err != nil {
		return co, err
	}
	if err = co.dropFilterEffects(ctx); err != nil {
		return co, err
	}
	err = co.addHiddenEdits(ctx)
	return co, err
}

// addHiddenEdits finds the edits that assume-unchanged and skip-worktree hide from status.
func (co *checkout) addHiddenEdits(ctx context.Context) error {
	_, sparse := co.git.SparsePatterns()
	var edited, files []string
	var wanted []git.OID
	for _, e := range co.index {
		if (!e.AssumeUnchanged && !e.SkipWorktree) || e.Mode == git.ModeSubmodule {
			continue
		}
		n := co.root.Find(strings.TrimSuffix(e.Path, "/"))
		switch {
		case e.Mode == git.ModeTree:
			// A sparse index stands for a whole folder with one entry, and git may not look inside.
			if n != nil && len(n.Children) > 0 {
				edited = append(edited, e.Path)
			}
		case n == nil && e.SkipWorktree && sparse: // left out on purpose
		case n == nil || DiskMode(co.git, n, e.Mode) != e.Mode || !n.Readable():
			edited = append(edited, e.Path)
		case n.IsSymlink():
			target, _ := os.Readlink(co.git.WorkTree + "/" + e.Path)
			if co.git.ObjectFormat().BlobID(target) != e.ID {
				edited = append(edited, e.Path)
			}
		default:
			files = append(files, e.Path)
			wanted = append(wanted, e.ID)
		}
	}
	ids, err := co.git.HashFiles(ctx, files, false)
	if err != nil {
		return err
	}
	var differing []string
	for i, id := range ids {
		if id != wanted[i] {
			differing = append(differing, files[i])
		}
	}
	unedited, err := co.onlyFiltered(ctx, differing)
	listed := map[string]int{}
	for i, change := range co.status.Changes {
		listed[change.Path] = i
	}
	for _, path := range append(edited, differing...) {
		if i, staged := listed[path]; staged {
			co.status.Changes[i].Unstaged = 'M'
		} else if !unedited[path] {
			co.status.Changes = append(co.status.Changes, git.Change{Path: path, Staged: '.', Unstaged: 'M'})
		}
	}
	return err
}

// DiskMode returns the mode that `git add` would give the entry n, which the index has as indexed, or 0 if none.
func DiskMode(c git.Client, n *folder.Node, indexed git.Mode) git.Mode {
	switch {
	case n.IsSymlink():
		return git.ModeSymlink
	case !n.IsFile():
		return 0
	case indexed == git.ModeSymlink && !c.Config.Bool("core.symlinks", true):
		return indexed
	case indexed&^0o777 == git.ModeFile&^0o777 && !c.Config.Bool("core.fileMode", true):
		return indexed
	case n.Mode&0o100 != 0:
		return git.ModeExecutable
	}
	return git.ModeFile
}

// dropFilterEffects takes out the files that look modified only because we run no filter.
func (co *checkout) dropFilterEffects(ctx context.Context) error {
	var suspects []string
	for _, change := range co.status.Changes {
		if change.Staged == '.' && change.Unstaged == 'M' && !change.ModeChanged {
			suspects = append(suspects, change.Path)
		}
	}
	unedited, err := co.onlyFiltered(ctx, suspects)
	co.status.Changes = slices.DeleteFunc(co.status.Changes, func(c git.Change) bool { return unedited[c.Path] })
	return err
}

// onlyFiltered picks the filtered files that are as git wrote them, or that match their LFS pointer.
func (co *checkout) onlyFiltered(ctx context.Context, paths []string) (map[string]bool, error) {
	if !co.git.HasFilters() {
		return nil, nil
	}
	filtered, err := co.git.Filtered(ctx, paths)
	if err != nil || len(filtered) == 0 {
		return nil, err
	}
	stamps, err := co.git.Stamps(ctx)
	if err != nil {
		return nil, err
	}
	unedited := map[string]bool{}
	var touched []string
	var pointers []git.OID
	for _, e := range co.index {
		n := co.root.Find(e.Path)
		if !filtered[e.Path] || n == nil || !n.IsFile() {
			continue
		}
		stamp := stamps[e.Path]
		if stamp.Size == uint32(n.Size) && stamp.Modified.Equal(n.ModTime()) && stamp.Changed.UnixNano() == n.Changed {
			unedited[e.Path] = true
		} else {
			touched = append(touched, e.Path)
			pointers = append(pointers, e.ID)
		}
	}
	// A pointer that cannot be read leaves its file counted as edited.
	_ = co.git.ReadBlobs(ctx, pointers, func(i int, _ int64, blob io.Reader) error {
		pointer, err := io.ReadAll(io.LimitReader(blob, 1024))
		rel := touched[i]
		unedited[rel] = matchesPointer(string(pointer), co.git.WorkTree+"/"+rel, co.root.Find(rel).Size)
		return err
	})
	return unedited, ctx.Err()
}

// matchesPointer reports whether the file at path is the one that an LFS pointer describes.
func matchesPointer(pointer, path string, size int64) bool {
	sizeLine := fmt.Sprintf("\nsize %d\n", size)
	if !strings.HasPrefix(pointer, "version https://git-lfs") || !strings.Contains(pointer, sizeLine) {
		return false
	}
	f, err := folder.OpenUnnoticed(path)
	if err != nil {
		return false
	}
	defer f.Close()
	h := sha256.New()
	_, err = io.Copy(h, f)
	return err == nil && strings.Contains(pointer, fmt.Sprintf("\noid sha256:%x\n", h.Sum(nil)))
}

package task

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/pathname"
)

const (
	includeFile = ".worktreeinclude"
	maxInclude  = 1 << 20
)

// Sources returns the checkouts that a new worktree gets ignored files from: the current one, and then the main one.
func Sources(ctx context.Context, repo *inventory.Repository, current git.Client) ([]git.Client, error) {
	var sources []git.Client
	if current.WorkTree != "" {
		sources = append(sources, current)
	}
	main := repo.MainCheckout()
	if main == "" || main == current.WorkTree || !git.IsCheckout(main) {
		return sources, nil
	}
	client, err := repo.In(ctx, git.Worktree{Path: main, Admin: repo.GitDir})
	if err != nil {
		return sources, err
	}
	return append(sources, client), nil
}

// CopyIncluded copies into the worktree at dir the ignored files that the first .worktreeinclude among the sources
// names, each from the first source that has it. It overwrites nothing, and goes on after a file that fails.
// The notes say which folders it left out, although they were named.
func CopyIncluded(
	ctx context.Context, repo *inventory.Repository, sources []git.Client, dir string,
) (notes []string, err error) {
	for _, source := range sources {
		patterns, err := fileio.ReadFile(filepath.Join(source.WorkTree, includeFile), maxInclude)
		if err == nil {
			return copyNamed(ctx, repo, sources, dir, fileio.DecodeText(patterns))
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return nil, nil
}

// CopyHooks copies the ignored files in a folder of hooks that lies in each checkout, such as husky's .husky/_.
// Without them git runs no hook there, and does not say so.
func CopyHooks(ctx context.Context, repo *inventory.Repository, sources []git.Client, dir string) error {
	hooks := repo.HooksPath()
	if !filepath.IsLocal(hooks) || filepath.Clean(hooks) == "." {
		return nil
	}
	for _, source := range sources {
		paths, err := listMatching(ctx, source, []byte("/"+filepath.Clean(hooks)+"/"))
		if err == nil {
			err = copyAll(source.WorkTree, dir, paths)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func copyNamed(
	ctx context.Context, repo *inventory.Repository, sources []git.Client, dir string, patterns []byte,
) (notes []string, err error) {
	var problems []error
	for _, source := range sources {
		paths, err := listMatching(ctx, source, patterns)
		if err != nil {
			return notes, err
		}
		paths, leftOut, err := repo.Includable(ctx, source.WorkTree, paths)
		if err != nil {
			return notes, err
		}
		notes = append(notes, leftOut...)
		problems = append(problems, copyAll(source.WorkTree, dir, paths))
	}
	return slices.Compact(slices.Sorted(slices.Values(notes))), errors.Join(problems...)
}

func listMatching(ctx context.Context, source git.Client, patterns []byte) (paths []string, err error) {
	err = folder.WithTemp(ctx, func(temp string) (err error) {
		file := filepath.Join(temp, "patterns")
		if err := os.WriteFile(file, patterns, 0o600); err != nil {
			return err
		}
		paths, err = source.IgnoredMatching(ctx, file)
		return err
	})
	// Git names another repository with a slash at its end, and does not go in.
	return slices.DeleteFunc(paths, func(rel string) bool { return strings.HasSuffix(rel, "/") }), err
}

func copyAll(from, to string, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	b, err := folder.NewBuilder(to)
	if err != nil {
		return err
	}
	c := copier{builder: b, from: from, to: to, paths: paths}
	for _, rel := range paths {
		if failure := c.copyEntry(rel); !errors.Is(failure, fs.ErrExist) {
			err = errors.Join(err, failure)
		}
	}
	closeErr := b.Close()
	return errors.Join(err, closeErr, fileio.Barrier(to))
}

// copier copies some paths from one checkout to another.
type copier struct {
	builder  *folder.Builder
	from, to string
	paths    []string
}

// linkTarget returns what the copy of the symlink at rel must say to lead somewhere. That is the same as before,
// if the new worktree gets its own of that.
func (c copier) linkTarget(rel string) string {
	target, _ := os.Readlink(filepath.Join(c.from, rel)) // "" for what is no symlink
	if target == "" || filepath.IsAbs(target) {
		return target
	}
	inner := path.Join(path.Dir(rel), target)
	isCopied := slices.ContainsFunc(c.paths, func(other string) bool { return pathname.Within("/"+other, "/"+inner) })
	if filepath.IsLocal(inner) && (isCopied || fileio.Exists(filepath.Join(c.to, inner))) {
		return target
	}
	if resolved, err := filepath.EvalSymlinks(filepath.Join(c.from, rel)); err == nil {
		return resolved
	}
	return target
}

// copyEntry copies one entry, and first the folders above it that are not there yet.
func (c copier) copyEntry(rel string) error {
	if parent := path.Dir(rel); parent != "." && !fileio.Exists(filepath.Join(c.to, parent)) {
		if err := c.copyEntry(parent); err != nil {
			return err
		}
	}
	source := filepath.Join(c.from, rel)
	info, err := os.Lstat(source)
	if err != nil {
		return err
	}
	raw, _ := info.Sys().(*syscall.Stat_t)
	e := folder.Entry{Path: rel, Mode: uint32(raw.Mode), UID: -1, GID: -1, Modified: info.ModTime()}
	if !info.Mode().IsRegular() {
		e.Target = c.linkTarget(rel)
		return c.builder.Add(e, nil)
	}
	f, err := os.Open(source)
	if err != nil {
		return err
	}
	defer f.Close()
	return c.builder.Add(e, f)
}

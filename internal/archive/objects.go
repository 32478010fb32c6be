package archive

import (
	"context"
	"maps"
	"slices"

	"worktree-care/internal/fault"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/text"
)

func missingObjects(ctx context.Context, c git.Client, ids []git.OID) (missing []string, err error) {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = string(id)
	}
	objects, err := c.Lookup(ctx, names)
	for i, object := range objects {
		if object.ID == "" {
			missing = append(missing, names[i])
		}
	}
	return missing, err
}

// wrongRepository is the code of the error for a repository that cannot take an archive's objects.
const wrongRepository = "wrong-repository"

// checkRepository returns an error unless the archive's objects can go into the repository.
func (a *Archive) checkRepository(ctx context.Context, repo *git.Repo) error {
	if repo.ObjectFormat() != a.ObjectFormat {
		const message = "archive %s names objects by %s, and %s by %s"
		return fault.Failed(wrongRepository, message, a.ID, a.ObjectFormat, repo.Path, repo.ObjectFormat()).
			Next("name a clone of %s with --repo", a.Repository)
	}
	missing, err := missingObjects(ctx, repo.Client, a.Needs)
	if err != nil {
		return err
	}
	if len(missing) > 0 {
		return fault.Failed(wrongRepository, "%s lacks commits that archive %s builds on", repo.Path, a.ID).
			Naming(missing).
			Next("run `git -C %s fetch`, or name a full clone of %s with --repo",
				text.ShellQuote(repo.Path), a.Repository)
	}
	return nil
}

// unbundle stores the bundle's objects with the client, which is the repository or a scratch one on top of it.
func (a *Archive) unbundle(ctx context.Context, repo *git.Repo, into git.Client) error {
	if err := a.checkRepository(ctx, repo); err != nil {
		return err
	}
	if a.Bundle == nil {
		return nil
	}
	if err := a.checkBundle(); err != nil {
		return err
	}
	if err := a.writeStagedBlobs(ctx, into); err != nil {
		return err
	}
	return into.Unbundle(ctx, a.file(bundleName))
}

// isWholeIn reports whether the bundle has nothing to give the repository.
func (a *Archive) isWholeIn(ctx context.Context, repo *git.Repo) bool {
	return a.refsIntact(ctx, repo) && (a.Bundle == nil || a.hasObjectsIn(ctx, repo))
}

func (a *Archive) hasObjectsIn(ctx context.Context, repo *git.Repo) bool {
	whole, _ := repo.Whole(ctx, git.Range{From: slices.Collect(maps.Values(refMap(a.Refs))), Not: a.Needs})
	return whole
}

// withObjects calls use with a client that can read the archive's objects, and leaves the repository as it is.
func (a *Archive) withObjects(ctx context.Context, repo *git.Repo, use func(git.Client) error) error {
	if a.isWholeIn(ctx, repo) {
		return use(repo.Client)
	}
	return folder.WithTemp(ctx, func(dir string) error {
		scratch, err := repo.Scratch(dir)
		if err != nil {
			return err
		}
		if err := a.unbundle(ctx, repo, scratch); err != nil {
			return err
		}
		return use(scratch)
	})
}

// ensureObjects gives the repository the archive's objects, and refs that keep gc from them.
func (a *Archive) ensureObjects(ctx context.Context, repo *git.Repo) error {
	if a.isWholeIn(ctx, repo) {
		return nil
	}
	err := a.unbundle(ctx, repo, repo.Client)
	if fault.Is(err, Damaged) && a.hasObjectsIn(ctx, repo) { // they may have outlived their refs
		err = nil
	}
	refs := refMap(a.Refs)
	if err != nil {
		return err
	}
	if a.Bundle == nil { // formats 1 and 2 made a commit even then, which nothing has kept
		refs[a.Ref()] = a.Head
	}
	return repo.SetRefs(ctx, refs)
}

// Belongs reports whether the repository is evidently the archive's own, moved or cloned anew.
func (a *Archive) Belongs(ctx context.Context, repo *git.Repo) bool {
	return a.refsIntact(ctx, repo) || (len(a.Needs) > 0 && a.checkRepository(ctx, repo) == nil)
}

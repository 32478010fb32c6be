package archive

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"worktree-care/internal/fileio"
	"worktree-care/internal/git"
)

// An archive's refs have one level below refs/, as refs/stash has, since no push sends those.
const (
	refPrefix  = "refs/worktree-care-"
	mainPrefix = refPrefix + "archive-"
	keepPrefix = refPrefix + "keep-"
)

// Ref keeps the archive's HEAD alive. It is a commit shaped like a stash if there were edits to tracked files.
func (a *Archive) Ref() string { return mainPrefix + a.ID }

func (a *Archive) hasStash() bool { return git.OID(a.Refs[0].Value) != a.Head }

// keepRef names the nth of the refs that keep other objects alive.
func (a *Archive) keepRef(n int) string { return fmt.Sprintf("%s%s+%d", keepPrefix, a.ID, n) }

func (a *Archive) refNames() []string { return slices.Sorted(maps.Keys(refMap(a.Refs))) }

func refMap(pairs []Pair) map[string]git.OID {
	refs := map[string]git.OID{}
	for _, ref := range pairs {
		refs[string(ref.Name)] = git.OID(ref.Value)
	}
	return refs
}

// OwnerOf returns the id of the archive that a ref belongs to, or "".
func OwnerOf(ref string) string {
	for _, prefix := range []string{mainPrefix, keepPrefix} {
		rest, found := strings.CutPrefix(currentRefName(ref), prefix)
		id, _, _ := strings.Cut(rest, "+")
		if found && IsID(id) && !strings.Contains(rest, "/") {
			return id
		}
	}
	return ""
}

// AllRefs lists the refs of every archive in a repository, by the names that they have there.
func AllRefs(ctx context.Context, repo *git.Repo) (git.Refs, error) {
	return repo.Refs(ctx, refPrefix+"*", earlierRefPrefix)
}

// refsOf lists the refs of the archive with that id, by the names that they have in the repository.
func refsOf(ctx context.Context, repo *git.Repo, id string) (git.Refs, error) {
	return repo.Refs(ctx, refPrefix+"*-"+id+"*", earlierRefPrefix+"*/"+id+"*")
}

// byCurrentName gives refs the names that a manifest has for them.
func byCurrentName(refs git.Refs) map[string]git.OID {
	values := map[string]git.OID{}
	for name, ref := range refs {
		values[currentRefName(name)] = ref.Commit
	}
	return values
}

// RefValueIn returns what Ref points at in a repository, or "" if that lacks it.
func (a *Archive) RefValueIn(ctx context.Context, repo *git.Repo) (git.OID, error) {
	refs, err := refsOf(ctx, repo, a.ID)
	return byCurrentName(refs)[a.Ref()], err
}

// refsIntact reports whether the repository still has the archive's refs as they were written.
func (a *Archive) refsIntact(ctx context.Context, repo *git.Repo) bool {
	refs, err := refsOf(ctx, repo, a.ID) // it fails if the object of one is gone
	return err == nil && maps.Equal(byCurrentName(refs), refMap(a.Refs))
}

// DropRefs deletes the refs of the archive with that id from a repository.
func DropRefs(ctx context.Context, repo *git.Repo, id string) error {
	// A lock on one of these refs was left by a git of ours that was killed, and would block the deletion.
	locks, _ := fileio.List(filepath.Join(repo.GitDir, "refs"), git.LockSuffix)
	for _, lock := range locks {
		if OwnerOf("refs/"+strings.TrimSuffix(filepath.Base(lock), git.LockSuffix)) == id {
			_ = fileio.Remove(lock)
		}
	}
	refs, err := refsOf(ctx, repo, id)
	if err != nil || len(refs) == 0 {
		return err
	}
	return repo.DeleteRefs(ctx, slices.Collect(maps.Keys(refs)))
}

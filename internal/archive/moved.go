package archive

import (
	"context"
	"path/filepath"

	"worktree-care/internal/fileio"
	"worktree-care/internal/git"
	"worktree-care/internal/pathname"
	"worktree-care/internal/text"
)

// Move is a folder that has another path now. The zero Move changes no path.
type Move struct{ From, To string }

func (m Move) apply(path text.Raw) text.Raw {
	if m.From == "" || !pathname.Within(string(path), m.From) {
		return path
	}
	return text.Raw(filepath.Join(m.To, string(path[len(m.From):])))
}

// widestMove guesses which folder was moved, given a git folder's old and new paths. It goes up
// both for as long as their last names agree and the old parent is gone.
func widestMove(from, to string) Move {
	move := Move{From: from, To: to}
	for filepath.Base(move.From) == filepath.Base(move.To) {
		above := Move{From: filepath.Dir(move.From), To: filepath.Dir(move.To)}
		if fileio.Exists(above.From) {
			break
		}
		move = above
	}
	return move
}

// WrittenPath is the worktree's path as the manifest has it, before any move.
func (a *Archive) WrittenPath() string {
	if a.written == nil {
		return string(a.Path)
	}
	return string(a.written.Path)
}

// relocate changes, in memory only, where the archive's worktree and repository are.
func (a *Archive) relocate(path, gitDir text.Raw) {
	if path == a.Path && gitDir == a.GitDir {
		return
	}
	if a.written == nil {
		a.written = new(a.Manifest)
	}
	a.Path = path
	a.GitDir = gitDir
	a.Repository = text.Raw(git.PathOf(string(gitDir)))
}

// FollowTo points an archive whose repository has left its path at repo, if that has the archive's ref.
// The worktree's path follows if it was in a folder that moved too.
func (a *Archive) FollowTo(ctx context.Context, repo *git.Repo) {
	if git.IsGitDir(string(a.GitDir)) {
		return
	}
	id, _ := a.RefValueIn(ctx, repo)
	if id != "" {
		a.moveTo(repo.GitDir)
	}
}

func (a *Archive) moveTo(gitDir string) {
	move := widestMove(string(a.GitDir), gitDir)
	a.relocate(move.apply(a.Path), text.Raw(gitDir))
}

// Follow points the archives at where their worktrees and repositories are now. Homes are the known
// moves of the home folder. Given a git folder that is gone, candidates returns those it may have become.
func (c Catalog) Follow(ctx context.Context, homes []Move, candidates func(gitDir string) []string) {
	// Thousands of archives may name the same few folders.
	isGitDir := memoized(git.IsGitDir)
	realPath := memoized(pathname.Real)
	strays := map[string][]*Archive{}
	for _, a := range c.All() {
		for _, home := range homes {
			if !isGitDir(string(a.GitDir)) || home.apply(a.GitDir) == a.GitDir {
				a.relocate(home.apply(a.Path), home.apply(a.GitDir))
			}
		}
		// A move may have left a symlink in its place.
		parent, name := filepath.Split(string(a.Path))
		path := filepath.Join(realPath(parent), name)
		a.relocate(text.Raw(path), text.Raw(realPath(string(a.GitDir))))
		if gitDir := string(a.GitDir); !isGitDir(gitDir) {
			strays[gitDir] = append(strays[gitDir], a)
		}
	}
	refsIn := map[string]map[string]git.OID{}
	for gitDir, archives := range strays {
		for _, candidate := range candidates(gitDir) {
			if _, asked := refsIn[candidate]; !asked {
				refsIn[candidate] = archiveRefs(ctx, candidate)
			}
			var left []*Archive
			for _, a := range archives {
				_, found := refsIn[candidate][a.Ref()]
				if a.IsTrim() {
					_, found = a.trimmedWorktreeIn(candidate)
				}
				if found {
					a.moveTo(candidate)
				} else {
					left = append(left, a)
				}
			}
			archives = left
		}
	}
}

// memoized asks about each path only once.
func memoized[T any](ask func(path string) T) func(path string) T {
	answers := map[string]T{}
	return func(path string) T {
		answer, asked := answers[path]
		if !asked {
			answer = ask(path)
			answers[path] = answer
		}
		return answer
	}
}

// archiveRefs returns the refs of the archives in a repository, or none if it cannot be read.
func archiveRefs(ctx context.Context, gitDir string) map[string]git.OID {
	repo, err := git.Open(ctx, gitDir)
	if err != nil {
		return nil
	}
	refs, _ := AllRefs(ctx, repo)
	return byCurrentName(refs)
}

package review

import (
	"context"
	"fmt"
	"path/filepath"

	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/pathname"
	"worktree-care/internal/text"
)

// landedRefPrefix starts the refs that keep commits alive in the target's copy of a submodule. No push sends them.
const landedRefPrefix = "refs/worktree-care-landed-"

// bringSubmoduleCommits sees to it that the target never names a commit that only this worktree has.
func (p *Plan) bringSubmoduleCommits(ctx context.Context) error {
	gitDirs := []string{p.Repo.GitDir}
	holder, held, err := p.Repo.CheckedOut(ctx, p.Target, "")
	if err != nil {
		return err
	}
	if held && holder.Admin != p.Repo.GitDir {
		gitDirs = append(gitDirs, holder.Admin)
	}
	changed := p.changedSubmodules()
	for _, s := range changed {
		if err := p.bringSubmoduleCommit(ctx, s, gitDirs); err != nil {
			return err
		}
	}
	if len(changed) > 0 && held {
		update := text.ShellJoin("git", "-C", holder.Path, "submodule", "update", "--init", "--recursive")
		p.Notes = append(p.Notes, "the files of a submodule follow only with `"+update+"`")
	}
	return nil
}

// changedSubmodule is one whose commit the plan changes, and of which the worktree has a repository.
type changedSubmodule struct {
	inventory.Submodule
	source   string // that repository
	revision string
}

func (p *Plan) changedSubmodules() (changed []changedSubmodule) {
	for _, change := range p.Changes {
		if change.Gitlink() == "" {
			continue
		}
		before := len(changed)
		for _, s := range p.Submodules { // the worktree is clean, so the candidate names the HEAD of each
			if pathname.Within("/"+s.Path, "/"+change.Path) {
				changed = append(changed, changedSubmodule{s, filepath.Join(p.Admin, s.GitDir), git.HeadName})
			}
		}
		// It may hold its own repository, or no longer be checked out.
		s := inventory.Submodule{Path: change.Path, GitDir: filepath.Join(git.ModulesName, change.Path)}
		for _, source := range []string{filepath.Join(p.Path, s.Path, ".git"), filepath.Join(p.Admin, s.GitDir)} {
			if len(changed) == before && git.IsGitDir(source) {
				changed = append(changed, changedSubmodule{s, source, string(change.Gitlink())})
			}
		}
	}
	return changed
}

// bringSubmoduleCommit gives the commit to the copies of the submodule in those git folders.
func (p *Plan) bringSubmoduleCommit(ctx context.Context, s changedSubmodule, gitDirs []string) error {
	own := git.Client{GitDir: s.source, Timeout: p.Repo.Timeout}.WithoutFiles()
	commit, err := own.Resolve(ctx, s.revision+"^{commit}")
	if err != nil || commit == "" { // then it came from elsewhere
		return err
	}
	unpushed, err := own.CommitIDs(ctx, git.Range{From: []git.OID{commit}, NotRemote: true})
	if err != nil || len(unpushed) == 0 {
		return err
	}
	var copies []string
	for _, gitDir := range gitDirs {
		if dir := filepath.Join(gitDir, s.GitDir); git.IsGitDir(dir) {
			copies = append(copies, dir)
		}
	}
	if len(copies) == 0 {
		const message = "the submodule %s is at %s, which is on no remote, and %s has no copy of it to take that commit"
		return fault.Refused("submodule-unpushed", message, s.Path, commit.Short(), p.Target).
			Next("push that commit from %s, and run the command again", text.Tilde(filepath.Join(p.Path, s.Path)))
	}
	for _, dir := range copies {
		theirs := git.Client{GitDir: dir, Timeout: p.Repo.Timeout}.WithoutFiles()
		if err := theirs.FetchCommit(ctx, own.GitDir, commit, landedRefPrefix+string(commit)); err != nil {
			return err
		}
	}
	const note = "the submodule %s is at %s, which is on no remote; push it before you push %s"
	p.Notes = append(p.Notes, fmt.Sprintf(note, s.Path, commit.Short(), p.Target))
	return nil
}

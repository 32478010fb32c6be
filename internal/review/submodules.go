package review

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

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
	changed := false
	for _, s := range p.Submodules {
		isAffected := func(c git.FileChange) bool { return pathname.Within("/"+s.Path, "/"+c.Path) }
		if !slices.ContainsFunc(p.Changes, isAffected) {
			continue
		}
		changed = true
		if err := p.bringSubmoduleCommit(ctx, s, gitDirs); err != nil {
			return err
		}
	}
	if changed && held {
		update := text.ShellJoin("git", "-C", holder.Path, "submodule", "update", "--init", "--recursive")
		p.Notes = append(p.Notes, "the files of a submodule follow only with `"+update+"`")
	}
	return nil
}

// bringSubmoduleCommit gives the commit to the copies of the submodule in those git folders.
func (p *Plan) bringSubmoduleCommit(ctx context.Context, s inventory.Submodule, gitDirs []string) error {
	own := git.Client{GitDir: filepath.Join(p.Admin, s.GitDir), Timeout: p.Repo.Timeout}.WithoutFiles()
	commit, err := own.Resolve(ctx, "HEAD") // the worktree is clean, so the candidate names it
	if err != nil {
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
		if err := theirs.FetchHeadOf(ctx, own.GitDir, landedRefPrefix+string(commit)); err != nil {
			return err
		}
	}
	const note = "the submodule %s is at %s, which is on no remote; push it before you push %s"
	p.Notes = append(p.Notes, fmt.Sprintf(note, s.Path, commit.Short(), p.Target))
	return nil
}

package archive

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/inventory/merged"
	"worktree-care/internal/text"
	"worktree-care/internal/trimnote"
)

// maxSubjects bounds the commit subjects in a manifest, and maxSubjectLength each of them.
const (
	maxSubjects      = 200
	maxSubjectLength = 1000
)

// sourceOf returns the archive that the worktree was restored from, or nil.
func sourceOf(r Request) *Archive {
	ids := trimnote.RestoredFrom(r.Worktree.Admin)
	if len(ids) == 0 || !IsID(ids[0]) {
		return nil
	}
	source, err := Load(filepath.Join(filepath.Dir(r.Dir), ids[0]))
	if err != nil {
		return nil
	}
	return source
}

// creationTime is now, or just after the archive that the worktree came from if the clock has been set back since.
func creationTime(source *Archive) time.Time {
	now := time.Now().UTC()
	if source == nil || now.After(source.Created) {
		return now
	}
	return source.Created.Add(time.Nanosecond)
}

// describe fills in as much of the manifest as is known before anything is written.
func describe(r Request) Manifest {
	w := r.Worktree
	hasOwnConfig := w.Files.Admin.Child(git.WorktreeConfigName) != nil
	source := sourceOf(r)
	m := Manifest{
		ID:             filepath.Base(r.Dir),
		Created:        creationTime(source),
		Sessions:       sessionsOf(r, source),
		RestoredFrom:   slices.DeleteFunc(trimnote.RestoredFrom(w.Admin), func(id string) bool { return !IsID(id) }),
		Reason:         r.Reason,
		RecordID:       r.RecordID,
		Record:         text.Raw(r.Record),
		Repository:     text.Raw(w.Repo.Path),
		GitDir:         text.Raw(w.Repo.GitDir),
		ObjectFormat:   w.Repo.ObjectFormat(),
		RefFormat:      w.Repo.RefFormat(),
		Path:           text.Raw(w.Path),
		AdminName:      text.Raw(filepath.Base(w.Admin)),
		FolderMissing:  w.Files.Root == nil,
		Branch:         text.Raw(w.Head.Branch),
		Head:           w.Head.Commit,
		Work:           w.Facts.Work,
		Summary:        text.Raw(w.Facts.WorkDetail),
		Expiry:         w.Settings.ArchiveExpiry,
		SoleCopyExpiry: w.Settings.SoleCopyExpiry,
		WorktreeConfig: hasOwnConfig && w.Repo.Config.Bool("extensions.worktreeConfig", false),
	}
	m.describeDisks(w)
	for _, missing := range slices.Concat(w.OutputAsTrimmed(), w.Trimmed()) {
		if missing.Archive == "" {
			m.addMissing(missing)
		}
	}
	for _, s := range w.Submodules {
		m.Submodules = append(m.Submodules, Submodule{text.Raw(s.Path), text.Raw(s.GitDir)})
	}
	for _, s := range w.Repo.Config.Section("branch."+w.Head.Branch, string(w.Repo.ConfigFile())) {
		if s.NoValue {
			s.Value = "true"
		}
		name := s.Key[strings.LastIndexByte(s.Key, '.')+1:]
		m.BranchConfig = append(m.BranchConfig, Pair{text.Raw(name), text.Raw(s.Value)})
	}
	return m
}

// describeDisks fills in where the worktree is, and how much room a restore needs.
func (m *Manifest) describeDisks(w *inventory.Worktree) {
	m.Mount = text.Raw(w.Disk.Mount)
	m.GitMount = text.Raw(folder.MountOf(w.Repo.GitDir))
	output := map[*folder.Node]bool{}
	for _, d := range w.Files.Dependencies {
		output[d.Node] = true
	}
	for _, n := range w.Files.Droppable {
		output[n] = true
	}
	var tally folder.Tally
	for _, root := range []*folder.Node{w.Files.Root, w.Files.Admin} {
		if root == nil || m.Kind == OfTrim {
			continue
		}
		root.Visit("", func(_ string, n *folder.Node) bool {
			if output[n] {
				return false
			}
			tally.Add(n)
			m.DiskEntries++
			return true
		})
	}
	m.DiskBytes = tally.Bytes
}

// describeHistory fills in the worktree's own refs and commits, and whether the archive is their only copy.
func (a *Archive) describeHistory(ctx context.Context, c *committer, x extras, unedited bool) error {
	own, err := c.Git.OwnRefs(ctx)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(own)) {
		a.WorktreeRefs = append(a.WorktreeRefs, Pair{text.Raw(name), text.Raw(own[name].Commit)})
	}
	if err := a.describeOnlyCopy(ctx, c, x, unedited); err != nil {
		return err
	}
	if c.Landed == merged.ByMerge {
		return nil
	}
	bases := c.Branches.Tips(merged.AnyBase)
	commits, err := c.Repo.Commits(ctx, git.Range{From: []git.OID{a.Head}, Not: bases})
	if err != nil {
		return err
	}
	for _, commit := range commits[max(len(commits)-maxSubjects, 0):] {
		subject := commit.Subject[:min(len(commit.Subject), maxSubjectLength)]
		a.Subjects = append(a.Subjects, text.Raw(subject))
	}
	if len(commits) == 0 || len(commits[0].Parents) == 0 {
		return nil
	}
	isMerge := func(commit git.Commit) bool { return len(commit.Parents) > 1 }
	if slices.ContainsFunc(commits, isMerge) {
		a.Fork, err = c.Repo.ForkPoint(ctx, a.Head, bases...)
		return err
	}
	a.Fork = commits[0].Parents[0]
	return nil
}

package reopen

import (
	"cmp"
	"path/filepath"
	"slices"

	"worktree-care/internal/git"
	"worktree-care/internal/lists"
	"worktree-care/internal/text"
	"worktree-care/internal/trimnote"
)

// Missing is what a worktree lacks that only a build or an installer brings back.
type Missing struct {
	Folders  []MissingFolder `json:"missing"`  // the largest first
	Commands []text.Raw      `json:"commands"` // for a shell; they usually make those again
}

// MissingFolder is one of those folders.
type MissingFolder struct {
	Path  text.Raw `json:"path"`
	Bytes int64    `json:"bytes"`
}

// lackingIn returns what trims and removals took from the worktree at path, and it still lacks, the largest first.
func lackingIn(path string) []trimnote.Folder {
	admin, err := git.DirOf(path)
	if err != nil { // it is no linked worktree
		return nil
	}
	note, _ := trimnote.Read(admin) // whoever puts its folders back reports what is wrong with it
	lacking := lists.Filter(note.Lacking(path).Folders, func(f trimnote.Folder) bool { return !f.RefillsItself() })
	slices.SortStableFunc(lacking, func(a, b trimnote.Folder) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return lacking
}

// missingIn is for a worktree that has got all that the store could give it, but for the folders that wait for room.
func missingIn(path string, noRoom ...MissingFolder) Missing {
	waiting := map[text.Raw]bool{}
	for _, f := range noRoom {
		waiting[f.Path] = true
	}
	lacking := lists.Filter(lackingIn(path), func(f trimnote.Folder) bool { return !waiting[f.Path] })
	missing := Missing{
		Folders: lists.Map(lacking, func(f trimnote.Folder) MissingFolder {
			return MissingFolder{Path: f.Path, Bytes: f.Bytes}
		}),
		Commands: []text.Raw{},
	}
	// A build needs what the installers bring.
	installed := lists.Filter(lacking, func(f trimnote.Folder) bool { return f.Dependencies })
	for _, f := range slices.Concat(installed, lacking) {
		command := text.Raw(text.CommandIn(filepath.Join(path, string(f.CommandDir)), f.Command))
		if f.Command != "" && !slices.Contains(missing.Commands, command) {
			missing.Commands = append(missing.Commands, command)
		}
	}
	return missing
}

package cli

import (
	"strings"

	"worktree-care/internal/care/pass"
	"worktree-care/internal/document"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

// matters reports whether some bytes are worth a word beside those that are freed.
func matters(bytes, freed int64) bool { return bytes >= 1<<20 && bytes >= freed/10 }

// whyLessIsFreed names what an estimate leaves out of all that would go, or is "" if that is little.
func whyLessIsFreed(b document.Bytes) string {
	var causes []string
	if matters(b.Stored, b.Reclaimable) {
		causes = append(causes, text.Size(b.Stored)+" would be archived")
	}
	if matters(b.Shared, b.Reclaimable) {
		causes = append(causes, text.Size(b.Shared)+" has hard links or clones that stay")
	}
	return strings.Join(causes, ", and ")
}

func (a *app) sayWhyLessIsFreed(b document.Bytes) {
	if why := whyLessIsFreed(b); why != "" {
		a.out.Say(ui.Plain, "Not all that goes is freed: %s.", why)
	}
	if matters(b.InSnapshot, b.Reclaimable) {
		a.out.Say(ui.Plain, "Snapshots hold %s of what can be freed; the disk gains that when they go.",
			text.Size(b.InSnapshot))
	}
}

// afterArchive is to follow a figure of freed bytes. It is "" if the archive took little.
func afterArchive(space pass.Space) string {
	if !matters(space.Stored, space.Freed) {
		return ""
	}
	return ", net of " + text.Size(space.Stored) + " archived"
}

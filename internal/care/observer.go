package care

// Observer is told what a command meets while it works. Warn and the functions that Scanning and
// Reclaiming return may be called from any goroutine.
type Observer interface {
	// Warn is for trouble that does not stop the work.
	Warn(problem error)
	Note(message string)
	// UseColor passes on git's color.ui, once the config is read.
	UseColor(setting string)

	// Scanning comes before worktrees are read. Those given have only their names and paths yet.
	Scanning(pending []Worktree, manyRepositories bool) (scanned func(Worktree), end func())
	// Expired is for an archive that a pass has deleted or, in a dry run, would.
	Expired(archive Archive)
	// Reclaiming comes before a pass acts on that many worktrees.
	Reclaiming(total int) (finished func(Result), end func())
	// Busy is for one long piece of work, such as "Restoring".
	Busy(doing, path string) (end func())
	// Reopened is for a worktree that had to be restored before the command could go on.
	Reopened(worktree Restored)
	// Warmed is for a worktree that was given its dependencies on the way.
	Warmed(worktree Warmed)
	// Lacking is for one that needed no restore, but needs a build.
	Lacking(missing Missing)
}

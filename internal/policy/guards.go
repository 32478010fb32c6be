package policy

// Step is something that can be done to a worktree, and that a finding can block.
type Step uint8

// The steps. They are bits, so that a guard can name several.
const (
	Trimming   Step = 1 << iota
	Removing        // archiving it and deleting its folder
	Forgetting      // archiving and deleting the admin folder of one whose folder is gone
	Archiving       // writing an archive of one that stays
	Reviewing       // compare, validate, integrate and rebase

	changing = Trimming | Removing | Forgetting
)

// guard says which steps a finding blocks.
type guard struct {
	reason Reason
	blocks Step
	// lifted, if set, says when the finding does not count.
	lifted func(Mode, Facts) bool
}

// guards is the only place that says which finding blocks which step. The first that fits gives the reason.
var guards = []guard{
	{reason: Missing, blocks: Trimming | Removing | Archiving | Reviewing},
	{reason: Broken, blocks: Trimming | Removing | Archiving | Reviewing},
	{reason: Unreadable, blocks: changing | Archiving | Reviewing},
	{reason: OtherUser, blocks: changing, lifted: askedForInOwnRepository},
	{reason: Locked, blocks: changing},
	{reason: Kept, blocks: changing},
	{reason: Base, blocks: Trimming | Removing},
	{reason: Operation, blocks: Trimming | Removing | Archiving},
	{reason: Session, blocks: changing, lifted: waitingForRestore},
	{reason: Process, blocks: changing, lifted: stoppedFirst},
	{reason: Nested, blocks: Removing | Archiving},
	{reason: Submodule, blocks: Removing | Forgetting | Archiving},
	{reason: Mount, blocks: Removing | Forgetting | Archiving},
	{reason: Unborn, blocks: Removing | Forgetting | Archiving | Reviewing},
	{reason: TooLarge, blocks: Removing, lifted: forced},
	{reason: Undeletable, blocks: Removing},
}

func askedForInOwnRepository(mode Mode, f Facts) bool { return mode.AskedFor() && !f.OthersRepository }

// waitingForRestore is true of the sessions of a missing worktree that a restore replaces.
func waitingForRestore(mode Mode, _ Facts) bool { return mode == ForRestore }

func forced(mode Mode, _ Facts) bool { return mode == Forced }

// Blocker returns the verdict of the first finding that blocks the step, if any does.
func Blocker(step Step, mode Mode, f Facts) (Verdict, bool) {
	for _, g := range guards {
		finding, found := f.Findings[g.reason]
		if !found || g.blocks&step == 0 {
			continue
		}
		if g.lifted == nil || !g.lifted(mode, f) {
			return KeepBecause(g.reason, finding), true
		}
	}
	return Verdict{}, false
}

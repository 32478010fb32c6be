package policy

import "worktree-care/internal/text"

// Linked is the dependency folders of which most bytes are hard links or clones of files that stay. Deleting one would
// free little, and it would come back as full copies. So it stays on a trim, and a removal moves it as it is.
type Linked struct {
	Folders []string
	// AreAllOutput is set if a trim has nothing else to take.
	AreAllOutput bool
}

// withoutLinked says what a trim leaves, and turns one that would take nothing into a keep.
func withoutLinked(f Facts, verdict Verdict) Verdict {
	if verdict.Action != Trim || len(f.Linked.Folders) == 0 {
		return verdict
	}
	why := "a trim leaves " + text.SomeOf(f.Linked.Folders, 3) + ", whose files are links or clones of files that stay"
	if f.Linked.AreAllOutput && verdict.Reason == Requested {
		return KeepBecause(NoGain, Finding{Detail: why, Next: "taking it would free next to nothing"})
	}
	if f.Linked.AreAllOutput {
		verdict.Action = Keep
	}
	verdict.Detail += "; " + why
	return verdict
}

package policy

import "worktree-care/internal/text"

// MaxLoss is how much fuller the work on one worktree may leave the disk, in a pass.
const MaxLoss = 1 << 20

// Loss is how many bytes fuller some work would leave the disk, with the worktrees that share its archive's pieces.
type Loss struct {
	ByRemoval      int64
	ByDependencies int64 // by trimming only them
	// HasCompilerOutput is set if a trim has something to take beside the dependencies.
	HasCompilerOutput bool
}

// withoutLoss takes out of a verdict what would free nothing and, in a pass, what would fill the disk.
func (r Rules) withoutLoss(f Facts, verdict Verdict) Verdict {
	if verdict.Action == Remove && f.Loss.ByRemoval > MaxLoss && !r.Mode.AskedFor() {
		verdict = r.trimOrKeep(f, keepAsNoGain("removing it", f.Loss.ByRemoval))
	}
	verdict = withoutLinked(f, verdict)
	if verdict.Action != Trim || r.Mode.AskedFor() || f.Loss.ByDependencies <= MaxLoss {
		return verdict
	}
	if f.Loss.HasCompilerOutput {
		verdict.KeepsDependencies = true
		verdict.Detail += "; its dependencies stay, since storing them frees nothing"
		return verdict
	}
	if verdict.Reason == NoGain {
		verdict.Action = Keep
		return verdict
	}
	kept := keepAsNoGain("trimming it", f.Loss.ByDependencies)
	kept.Due = verdict.Due
	return kept
}

func keepAsNoGain(work string, loss int64) Verdict {
	return KeepBecause(NoGain, Finding{
		Detail: work + " would leave the disk " + text.Size(loss) + " fuller",
		Next:   "its archive would take more than it frees; to do it all the same, name it to trim or remove",
	})
}

package policy

import "worktree-care/internal/text"

// decideTrim is for `trim`, once no guard of use stands in the way.
func (r Rules) decideTrim(f Facts) Verdict {
	if !f.HasBuildOutput {
		return KeepBecause(NoOutput, Finding{Detail: "it has no build output"})
	}
	idle := "idle " + text.FormatDuration(r.Now.Sub(f.LastActivity))
	return Verdict{Action: Trim, Reason: Requested, Finding: Finding{Detail: idle}}
}

package policy

// decideStray is for a folder that git no longer knows. Nothing can be told of its work, so only
// `remove --force` takes it.
func (r Rules) decideStray(f Facts) Verdict {
	if r.Mode != Forced {
		return KeepBecause(Stray, f.Findings[Stray])
	}
	if verdict, blocked := Blocker(Removing, r.Mode, f); blocked {
		return verdict
	}
	return Verdict{Action: Remove, Reason: Stray, Finding: Finding{Detail: f.WorkDetail}}
}

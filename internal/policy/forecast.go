package policy

import "time"

// Forecast is where the waits of a worktree lead, if nothing changes.
type Forecast struct {
	Removal time.Time // when a pass will remove it; zero if none will
	StaysAs Reason    // what keeps it in the end, if none will
}

// Forecast lets each wait end in turn.
func (r Rules) Forecast(f Facts) Forecast {
	if f.Has(Missing) && !f.PruneBefore.IsZero() && f.LastActivity.After(f.PruneBefore) {
		r.Now = r.Now.Add(f.LastActivity.Sub(f.PruneBefore))
		f.PruneBefore = f.LastActivity.Add(time.Nanosecond)
	}
	for {
		verdict := r.Decide(f)
		if verdict.Action == Remove {
			return Forecast{Removal: r.Now}
		}
		if !verdict.Due.After(r.Now) {
			return Forecast{StaysAs: verdict.Reason}
		}
		r.Now = verdict.Due
	}
}

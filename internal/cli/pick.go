package cli

import (
	"cmp"
	"context"
	"slices"

	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/ui"
)

// pick lets the user change the policy's choices. It returns the items with the verdicts that
// they chose, or nil if they gave up.
func (a *app) pick(ctx context.Context, s scope, items []reclaim.Item, mode policy.Mode) ([]reclaim.Item, error) {
	names := s.labels()
	choices, offers := make([]ui.Choice, len(items)), make([][]reclaim.Item, len(items))
	for i, it := range items {
		offers[i] = offersFor(it, mode)
		choices[i] = ui.Choice{
			Name: cmp.Or(names[it.Path], it.Path), Why: it.Verdict.Detail, Size: it.Bytes.Total,
			Options: mapped(offers[i], func(offer reclaim.Item) ui.Option {
				return ui.Option{Name: string(offer.Verdict.Action), Bytes: offer.Reclaimable()}
			}),
			Picked: slices.IndexFunc(offers[i], func(offer reclaim.Item) bool { return offer.Verdict.Action == it.Verdict.Action }),
		}
	}
	if confirmed, err := a.errs.Pick(ctx, choices); !confirmed {
		return nil, err
	}
	var picked []reclaim.Item
	for i, choice := range choices {
		if it := items[i]; choice.Picked != ui.None {
			it = offers[i][choice.Picked]
			it.Ticked = true
			picked = append(picked, it)
		} else {
			picked = append(picked, reclaim.Declined(it))
		}
	}
	return picked, nil
}

// offersFor lists what may be done with a worktree: what the policy allows, and what only a wait stands in the way of.
func offersFor(it reclaim.Item, mode policy.Mode) (offers []reclaim.Item) {
	if trim := it.Judged(policy.TrimOnly, it.Pressure); trim.Verdict.Action == policy.Trim {
		offers = append(offers, trim)
	}
	byHand := it.Judged(policy.ByHand, it.Pressure)
	if byHand.Verdict.Reason == policy.Reason(policy.Local) {
		byHand = it.Judged(policy.Forced, it.Pressure)
	}
	switch {
	case it.Verdict.Action == policy.Remove:
		offers = append(offers, it)
	case byHand.Verdict.Action == policy.Remove && mode == policy.Pass:
		offers = append(offers, byHand)
	}
	return offers
}

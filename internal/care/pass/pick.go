package pass

import (
	"worktree-care/internal/lookup"
	"worktree-care/internal/plan"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/scope"
)

// Picker lets the user change the Picked of each choice, and reports whether they went ahead.
type Picker func(choices []Choice) (confirmed bool, err error)

// Choice is a worktree in the picker. One with no offers must stay.
type Choice struct {
	Name, Why string
	Size      int64
	Offers    []Offer
	Picked    int // an index of Offers, or NothingPicked
}

// NothingPicked is the Picked of a worktree that stays.
const NothingPicked = -1

// Offer is one thing that can be done with a worktree.
type Offer struct {
	Action policy.Action
	Frees  int64
}

// pick returns the survey with the verdicts that the user chose.
func pick(picker Picker, found plan.Survey, names scope.ShortNames) (picked plan.Survey, confirmed bool, err error) {
	var choices []Choice
	offered := make([][]reclaim.Assessment, len(found.Linked))
	for i, a := range found.Linked {
		for _, mode := range a.Rules().Offers(a.Worktree.Facts) {
			offered[i] = append(offered[i], a.Under(mode, a.Pressure))
		}
		choices = append(choices, choiceOf(a, offered[i], names))
	}
	for _, lost := range found.Lost {
		choices = append(choices, Choice{Name: lookup.PathOfRecord(lost.Record), Why: lost.Verdict.Detail,
			Picked: NothingPicked})
	}
	confirmed, err = picker(choices)
	if !confirmed {
		return plan.Survey{}, false, err
	}

	picked.Lost = found.Lost
	for i, a := range found.Linked {
		if choices[i].Picked == NothingPicked {
			a.Verdict = policy.KeepAsUnticked()
			a.Expected = reclaim.Estimate{}
		} else {
			a = offered[i][choices[i].Picked]
			a.Picked = true
		}
		picked.Linked = append(picked.Linked, a)
	}
	return picked, true, nil
}

// choiceOf ticks what the policy would do.
func choiceOf(a reclaim.Assessment, offered []reclaim.Assessment, names scope.ShortNames) Choice {
	choice := Choice{
		Name:   names.Of(a.Worktree.Path),
		Why:    a.Verdict.Detail,
		Size:   a.Worktree.Bytes.Total,
		Picked: NothingPicked,
	}
	for i, offer := range offered {
		choice.Offers = append(choice.Offers, Offer{Action: offer.Verdict.Action, Frees: offer.Reclaimable()})
		if offer.Verdict.Action == a.Verdict.Action {
			choice.Picked = i
		}
	}
	return choice
}

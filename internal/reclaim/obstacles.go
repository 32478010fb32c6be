package reclaim

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"worktree-care/internal/config"
	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// watch collects what an automatic pass meets, and how far it came: an obstacle is over only once a
// pass has been to its place and not met it.
type watch struct {
	lock sync.Mutex
	met  []state.Obstacle

	listed  bool              // the known repositories were read
	worked  bool              // something was due
	visited []inventory.Group // whose worktrees were judged and acted on
	resting []string          // the paths of those that were used too recently to try
}

func (w *watch) add(o state.Obstacle) {
	w.lock.Lock()
	defer w.lock.Unlock()
	if !slices.ContainsFunc(w.met, o.Same) {
		w.met = append(w.met, o)
	}
}

func (w *watch) addError(reach state.Reach, err error) {
	if err != nil {
		f := fault.From(err)
		w.add(state.Obstacle{Reach: reach, Code: f.Code, Detail: text.Raw(err.Error()), Fix: text.Raw(f.Hint)})
	}
}

func (w *watch) addResult(r Result) {
	if o, found := ObstacleOf(r); found {
		w.add(o)
	}
	if r.Verdict.Reason == policy.Recent {
		w.resting = append(w.resting, r.Path)
	}
}

// passedBy reports whether the pass would have met the obstacle, had it still been there.
func (w *watch) passedBy(o state.Obstacle) bool {
	switch o.Reach {
	case state.Repository:
		return w.listed
	case state.SideWork:
		return w.worked
	case state.OneWorktree:
		if !fileio.Exists(string(o.Repository)) {
			return true
		}
		// A preRemove that writes and then fails makes its worktree recent.
		if o.Code == string(PreRemoveFailed) && slices.Contains(w.resting, string(o.Path)) {
			return false
		}
		return slices.ContainsFunc(w.visited, func(g inventory.Group) bool { return g.Repo.Path == string(o.Repository) })
	default:
		return true
	}
}

// ObstacleOf returns what keeps passes from a worktree, if that is trouble and not the policy.
func ObstacleOf(r Result) (state.Obstacle, bool) {
	o := state.Obstacle{
		Reach:      state.OneWorktree,
		Repository: text.Raw(r.Repo.Path),
		Path:       text.Raw(r.Path),
		Branch:     text.Raw(r.Head.Branch),
		Settings:   removalSettings(r.Settings),
	}
	trouble := []policy.Reason{policy.Unreadable, policy.Broken, policy.Undeletable, PreRemoveFailed}
	switch {
	case r.Failure != nil:
		f := fault.From(r.Failure)
		o.Code = f.Code
		o.Detail = text.Raw(r.Failure.Error())
		o.Fix = text.Raw(f.Hint)
	case slices.Contains(trouble, r.Verdict.Reason):
		o.Code = string(r.Verdict.Reason)
		o.Detail = text.Raw(r.Verdict.Detail)
		o.Fix = text.Raw(r.Verdict.Next)
	default:
		return o, false
	}
	return o, true
}

func removalSettings(s config.Settings) string {
	return state.Key(s.PreRemove + "\x00" + s.ArchiveDir)
}

// misspeltIn is for a worktree that has config of its own.
func misspeltIn(it Item) error {
	slip := config.Misspelt(it.Git.Config)
	if slip == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", text.Tilde(it.Path), slip)
}

// Hindered returns the obstacles in the way of surveyed worktrees now: those that the survey shows,
// and those among the remembered ones that only acting shows, where a pass would try the same again.
func Hindered(items []Item, remembered []state.Obstacle) []state.Obstacle {
	var standing []state.Obstacle
	for _, it := range items {
		seen := Result{Item: it}
		if config.Misspelt(it.Repo.Config) == nil { // or it is not this worktree's own
			seen.Failure = misspeltIn(it)
		}
		if o, found := ObstacleOf(seen); found {
			standing = append(standing, o)
			continue
		}
		for _, o := range remembered {
			if string(o.Path) == it.Path && wouldMeetAgain(it, o) {
				standing = append(standing, o)
			}
		}
	}
	return standing
}

func wouldMeetAgain(it Item, o state.Obstacle) bool {
	surveyShows := []string{
		string(policy.Unreadable), string(policy.Broken), string(policy.Undeletable), config.MisspeltKey,
	}
	switch {
	case slices.Contains(surveyShows, o.Code), o.Settings != removalSettings(it.Settings):
		return false
	case o.Code == string(PreRemoveFailed) && it.Verdict.Reason == policy.Recent:
		return true
	}
	return it.Verdict.Action != policy.Keep || it.Verdict.Reason == policy.Missing
}

// remember logs the obstacles that are new, and forgets those that are over.
func (e *Engine) remember(ctx context.Context, w *watch) {
	before, readErr := e.Dirs.Obstacles()
	if fault.Is(readErr, state.NewerFormat) {
		e.Warn(readErr)
		return
	}
	var standing []state.Obstacle
	for _, o := range w.met {
		if i := slices.IndexFunc(before, o.Same); i >= 0 {
			o.Since = before[i].Since
		} else {
			o.Since = time.Now().UTC()
			e.logObstacle(ctx, o)
		}
		standing = append(standing, o)
	}
	for _, o := range before {
		if !slices.ContainsFunc(w.met, o.Same) && !w.passedBy(o) {
			standing = append(standing, o)
		}
	}
	if readErr == nil && slices.Equal(standing, before) {
		return
	}
	if err := e.Dirs.SetObstacles(standing); err != nil {
		e.Warn(err)
	}
}

func (e *Engine) logObstacle(ctx context.Context, o state.Obstacle) {
	e.log(ctx, state.Event{
		Action:     state.Failure,
		Path:       text.OrNil(string(o.Path)),
		Repository: text.OrNil(string(o.Repository)),
		Branch:     text.OrNil(string(o.Branch)),
		Reason:     o.Code,
		Detail:     o.Detail,
	})
}

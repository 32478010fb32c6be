package pass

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
	"worktree-care/internal/reclaim"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// obstacleWatch collects what an automatic pass meets, and how far it came: an obstacle is over only once a
// pass has been to its place and not met it.
type obstacleWatch struct {
	lock sync.Mutex
	met  []state.Obstacle

	listed  bool              // the known repositories were read
	worked  bool              // something was due
	visited []inventory.Group // whose worktrees were judged and acted on
	resting []string          // the paths of those that were used too recently to try
}

func (w *obstacleWatch) add(o state.Obstacle) {
	w.lock.Lock()
	defer w.lock.Unlock()
	if !slices.ContainsFunc(w.met, o.Same) {
		w.met = append(w.met, o)
	}
}

func (w *obstacleWatch) addError(reach state.Reach, err error) {
	if err != nil {
		f := fault.From(err)
		w.add(state.Obstacle{Reach: reach, Code: f.Code, Detail: text.Raw(err.Error()), Fix: text.Raw(f.Hint)})
	}
}

func (w *obstacleWatch) addWorktree(worktree *inventory.Worktree, verdict policy.Verdict, failure error) {
	if o, found := obstacleOf(worktree, verdict, failure); found {
		w.add(o)
	}
	if verdict.Reason == policy.Recent {
		w.resting = append(w.resting, worktree.Path)
	}
}

// addSlips returns the errors for the misspelt keys in worktrees' own config.
func (w *obstacleWatch) addSlips(assessed []reclaim.Assessment) (slips []error) {
	for _, a := range assessed {
		if slip := misspeltIn(a.Worktree); slip != nil {
			slips = append(slips, slip)
			w.addWorktree(a.Worktree, a.Verdict, slip)
		}
	}
	return slips
}

// passedBy reports whether the pass would have met the obstacle, had it still been there.
func (w *obstacleWatch) passedBy(o state.Obstacle) bool {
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
		if o.Code == string(policy.PreRemoveFailed) && slices.Contains(w.resting, string(o.Path)) {
			return false
		}
		return slices.ContainsFunc(w.visited, func(g inventory.Group) bool { return g.Repo.Path == string(o.Repository) })
	default:
		return true
	}
}

// obstacleOf returns what keeps passes from a worktree, if that is trouble and not the policy.
func obstacleOf(w *inventory.Worktree, verdict policy.Verdict, failure error) (state.Obstacle, bool) {
	o := state.Obstacle{
		Reach:      state.OneWorktree,
		Repository: text.Raw(w.Repo.Path),
		Path:       text.Raw(w.Path),
		Branch:     text.Raw(w.Head.Branch),
		Settings:   removalSettings(w.Settings),
	}
	switch {
	case failure != nil:
		f := fault.From(failure)
		o.Code = f.Code
		o.Detail = text.Raw(failure.Error())
		o.Fix = text.Raw(f.Hint)
	case verdict.Reason.IsTrouble():
		o.Code = string(verdict.Reason)
		o.Detail = text.Raw(verdict.Detail)
		o.Fix = text.Raw(verdict.Next)
	default:
		return o, false
	}
	return o, true
}

func removalSettings(s config.Settings) string {
	return state.Key(s.PreRemove + "\x00" + s.ArchiveDir)
}

// misspeltIn returns the error for a misspelt key that only the worktree's own config has.
func misspeltIn(w *inventory.Worktree) error {
	if w.Settings.Misspelt == nil || w.Repo.Settings.Misspelt != nil {
		return nil
	}
	return fmt.Errorf("%s: %w", text.Tilde(w.Path), w.Settings.Misspelt)
}

// ObstaclesNow returns what is in the way of surveyed worktrees: what the survey shows, and those of the
// remembered obstacles that only acting shows, where a pass would try the same again.
func ObstaclesNow(assessed []reclaim.Assessment, remembered []state.Obstacle) []state.Obstacle {
	var standing []state.Obstacle
	for _, a := range assessed {
		if o, found := obstacleOf(a.Worktree, a.Verdict, misspeltIn(a.Worktree)); found {
			standing = append(standing, o)
			continue
		}
		for _, o := range remembered {
			if string(o.Path) == a.Worktree.Path && wouldMeetAgain(a, o) {
				standing = append(standing, o)
			}
		}
	}
	return standing
}

func wouldMeetAgain(a reclaim.Assessment, o state.Obstacle) bool {
	reason := policy.Reason(o.Code)
	switch {
	case o.Settings != removalSettings(a.Worktree.Settings):
		return false
	case reason == policy.PreRemoveFailed:
		return a.Verdict.Action != policy.Keep || a.Verdict.Reason == policy.Recent
	case reason.IsTrouble(), o.Code == config.MisspeltKey: // the survey would have shown it
		return false
	}
	return a.Verdict.Action != policy.Keep
}

// rememberObstacles logs the obstacles that are new, and forgets those that are over.
func (s *Service) rememberObstacles(ctx context.Context, w *obstacleWatch) {
	before, readErr := s.run.Dirs.Obstacles()
	if fault.Is(readErr, state.NewerFormat) {
		s.run.Warn(readErr)
		return
	}
	var standing []state.Obstacle
	for _, o := range w.met {
		if i := slices.IndexFunc(before, o.Same); i >= 0 {
			o.Since = before[i].Since
		} else {
			o.Since = time.Now().UTC()
			s.logObstacle(ctx, o)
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
	if err := s.run.Dirs.SetObstacles(standing); err != nil {
		s.run.Warn(err)
	}
}

func (s *Service) logObstacle(ctx context.Context, o state.Obstacle) {
	s.run.Log.Write(ctx, state.Event{
		Action:     state.Failure,
		Path:       text.OrNil(string(o.Path)),
		Repository: text.OrNil(string(o.Repository)),
		Branch:     text.OrNil(string(o.Branch)),
		Reason:     o.Code,
		Detail:     o.Detail,
	})
}

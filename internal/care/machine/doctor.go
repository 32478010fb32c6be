package machine

import (
	"context"
	"errors"

	"worktree-care/internal/care/pass"
	"worktree-care/internal/document"
	"worktree-care/internal/fault"
	"worktree-care/internal/inuse"
	"worktree-care/internal/lists"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/scope"
	"worktree-care/internal/setup"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// DoctorResponse has a problem in its Outcome if something that was set up does not work.
type DoctorResponse struct {
	Findings []Diagnosis `json:"findings"`
	document.Outcome
}

// Diagnosis is the outcome of one check.
type Diagnosis struct {
	Check   string      `json:"check"`
	Level   setup.Level `json:"level"`
	Message text.Raw    `json:"message"`
	Fix     *text.Raw   `json:"fix"`
}

// Doctor checks the whole set-up, and changes nothing.
func (s *Service) Doctor(ctx context.Context, all bool) *DoctorResponse {
	doctor := &setup.Doctor{Dirs: s.run.Dirs}
	if doctor.CheckGit(ctx) {
		s.examine(ctx, doctor, all)
	}
	return doctorResponseOf(doctor.Findings)
}

func doctorResponseOf(findings []setup.Finding) *DoctorResponse {
	response := &DoctorResponse{Findings: lists.Map(findings, func(f setup.Finding) Diagnosis {
		return Diagnosis{Check: f.Check, Level: f.Level, Message: text.Raw(f.Message), Fix: text.OrNil(f.Fix)}
	})}
	problems := lists.Filter(findings, func(f setup.Finding) bool { return f.Level == setup.Problem })
	if len(problems) > 0 {
		failure := fault.Failed("doctor", "found %s", text.Count(len(problems), "problem"))
		response.Outcome = document.OutcomeOf(failure.Next("each is shown with its fix"))
	}
	return response
}

func (s *Service) examine(ctx context.Context, doctor *setup.Doctor, all bool) {
	sc, err := s.scopes.Read(ctx, all)
	doctor.Failed("config", err)
	for _, problem := range sc.Problems {
		doctor.Failed("config", problem)
	}
	covered, unreached, _ := s.scopes.KnownRepositories(ctx, "", scope.ByPasses) // the scope has met any other error
	doctor.Covered = covered
	if !sc.All {
		doctor.CheckUnreached(unreached)
	}
	doctor.CheckRepositories(ctx, sc.Groups)
	doctor.CheckShims()
	s.checkObstacles(ctx, doctor, sc)
	unfinished := map[string]error{}
	for _, path := range s.run.Engine.Unfinished() {
		unfinished[path] = s.run.Engine.CheckReach(path)
	}
	doctor.CheckPasses(s.isPassRunning(), unfinished)
	doctor.CheckArchives(ctx, s.archives.List(ctx, sc), s.archives.Roots(s.scopes.SettingsOf(ctx, sc)...), sc.Groups)
}

// checkObstacles surveys the worktrees as a pass would, so that what was mended is no longer shown.
func (s *Service) checkObstacles(ctx context.Context, doctor *setup.Doctor, sc scope.Scope) {
	remembered, err := s.run.Dirs.Obstacles()
	doctor.Failed("passes", err)
	assessed, err := s.planner.AssessAll(ctx, sc.Groups, policy.Pass, nil)
	doctor.Failed("worktrees", err)
	// The check of sessions has that cause once, and not for each worktree.
	assessed = lists.Filter(assessed, func(a reclaim.Assessment) bool { return !fault.Is(a.Worktree.Err, inuse.Unknown) })
	doctor.CheckObstacles(remembered, pass.ObstaclesNow(assessed, remembered))
}

func (s *Service) isPassRunning() bool {
	if !s.run.Dirs.Running().IsSet() {
		return false
	}
	lock, err := s.run.Dirs.TryLock(pass.AutoLock)
	lock.Release()
	return errors.Is(err, state.ErrBusy)
}

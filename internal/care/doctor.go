package care

import (
	"context"
	"errors"

	"worktree-care/internal/fault"
	"worktree-care/internal/inuse"
	"worktree-care/internal/lists"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/setup"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// DoctorResponse has a problem in its Outcome if something that was set up does not work.
type DoctorResponse struct {
	Findings []Diagnosis `json:"findings"`
	Outcome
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
	doctor := &setup.Doctor{Dirs: s.dirs}
	if doctor.CheckGit(ctx) {
		s.examine(ctx, doctor, all)
	}
	return doctorResponseOf(doctor.Findings)
}

func doctorResponseOf(findings []setup.Finding) *DoctorResponse {
	response := &DoctorResponse{Findings: lists.Map(findings, func(f setup.Finding) Diagnosis {
		return Diagnosis{Check: f.Check, Level: f.Level, Message: text.Raw(f.Message), Fix: text.OrNil(f.Fix)}
	})}
	if problems := lists.Filter(findings, func(f setup.Finding) bool { return f.Level == setup.Problem }); len(problems) > 0 {
		failure := fault.Failed("doctor", "found %s", text.Count(len(problems), "problem"))
		response.Outcome = OutcomeOf(failure.Next("each is shown with its fix"))
	}
	return response
}

func (s *Service) examine(ctx context.Context, doctor *setup.Doctor, all bool) {
	sc, err := s.readScope(ctx, all)
	doctor.Failed("config", err)
	for _, problem := range sc.problems {
		doctor.Failed("config", problem)
	}
	covered, unreached, _ := s.knownRepositories(ctx, "", byPasses) // the scope has met any other error
	doctor.Covered = covered
	if !sc.all {
		doctor.CheckUnreached(unreached)
	}
	doctor.CheckRepositories(ctx, sc.groups)
	doctor.CheckShims()
	s.checkObstacles(ctx, doctor, sc)
	unfinished := map[string]error{}
	for _, path := range s.engine.Unfinished() {
		unfinished[path] = s.engine.CheckReach(path)
	}
	doctor.CheckPasses(s.isPassRunning(), unfinished)
	doctor.CheckArchives(ctx, s.catalogOf(ctx, sc), s.archiveFolders(s.settingsOf(ctx, sc)...), sc.groups)
}

// checkObstacles surveys the worktrees as a pass would, so that what was mended is no longer shown.
func (s *Service) checkObstacles(ctx context.Context, doctor *setup.Doctor, sc scope) {
	remembered, err := s.dirs.Obstacles()
	doctor.Failed("passes", err)
	assessed, err := s.assessAll(ctx, sc.groups, policy.Pass, nil)
	doctor.Failed("worktrees", err)
	// The check of sessions has that cause once, and not for each worktree.
	assessed = lists.Filter(assessed, func(a reclaim.Assessment) bool { return !fault.Is(a.Worktree.Err, inuse.Unknown) })
	doctor.CheckObstacles(remembered, obstaclesNow(assessed, remembered))
}

func (s *Service) isPassRunning() bool {
	if !s.dirs.Running().IsSet() {
		return false
	}
	lock, err := s.dirs.TryLock(autoLock)
	lock.Release()
	return errors.Is(err, state.ErrBusy)
}

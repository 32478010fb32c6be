package reopen

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"worktree-care/internal/archive"
	"worktree-care/internal/document"
	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory/known"
	"worktree-care/internal/lists"
	"worktree-care/internal/scope"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
	"worktree-care/internal/trimnote"
)

// RestoreLastRequest asks to undo the last command or pass that took something from the scope.
type RestoreLastRequest struct {
	All            bool
	NoDependencies bool
	DryRun         bool
}

// RestoreLastResponse has each worktree of that command or pass in one of its lists, or among its problems.
type RestoreLastResponse struct {
	Time     document.Time `json:"time"`
	Trigger  text.Raw      `json:"trigger"`
	Restored []Restored    `json:"restored"`
	Skipped  []Skipped     `json:"skipped"`
	DryRun   bool          `json:"dry_run"`
	document.Outcome
}

// Skipped is a worktree for which there was nothing to put back.
type Skipped struct {
	Path   text.Raw `json:"path"`
	Detail text.Raw `json:"detail"`
}

// RestoreLast undoes every removal and trim of one run, in whichever repositories it worked. A second call
// takes up what the first could not do, and never goes further back.
func (s *Service) RestoreLast(ctx context.Context, request RestoreLastRequest) (*RestoreLastResponse, error) {
	if err := s.run.BeginActingUnless(ctx, request.DryRun); err != nil {
		return nil, err
	}
	sc, err := s.scopes.Open(ctx, request.All)
	if err != nil {
		return nil, err
	}
	events, err := s.run.Dirs.Events()
	if err != nil { // the last run may be in a line that cannot be read
		return nil, err
	}
	taken, err := lastRun(events, sc)
	if err != nil {
		return nil, err
	}
	response := &RestoreLastResponse{
		Time:     document.Time{Time: taken[0].Time},
		Trigger:  taken[len(taken)-1].Trigger,
		Restored: []Restored{},
		Skipped:  []Skipped{},
		DryRun:   request.DryRun,
	}
	var problems []*fault.Error
	archives := s.archives.List(ctx, sc).All()
	room := folder.Room{}
	for _, event := range taken {
		if why := nothingToRestore(event, events, archives, request); why != "" {
			response.Skipped = append(response.Skipped, Skipped{Path: *event.Path, Detail: text.Raw(why)})
			continue
		}
		one := RestoreRequest{Name: string(*event.Archive), NoDependencies: request.NoDependencies, DryRun: request.DryRun}
		restored, err := s.restoreIn(ctx, sc, one, room)
		if err != nil {
			problems = append(problems, notUndone(event, err))
		} else {
			response.Restored = append(response.Restored, *restored)
			problems = append(problems, lists.Map(restored.Problems, fault.From)...)
		}
		if ctx.Err() != nil {
			break
		}
	}
	response.Outcome = document.OutcomeOf(lists.Map(problems, func(problem *fault.Error) error {
		if len(response.Restored) > 0 { // exit code 3 says that nothing changed
			problem.Kind = fault.KindFailed
		}
		return problem
	})...)
	return response, nil
}

// lastRun returns the last removal or trim of each worktree in the run, the newest first. So a worktree comes
// back before those that lay inside it.
func lastRun(events []state.Event, sc scope.Scope) ([]state.Event, error) {
	taken := lists.Filter(events, func(e state.Event) bool {
		return (e.Action == state.Removed || e.Action == state.Trimmed) && e.Path != nil
	})
	slices.Reverse(taken)
	last := slices.IndexFunc(taken, sc.CoversEvent)
	switch {
	case len(taken) == 0:
		return nil, fault.Usage(archive.NotFound, "the log has no removal or trim to undo").
			Next("see what is stored: %s", text.Command("archives", "--all"))
	case last < 0:
		return nil, fault.Usage(archive.NotFound, "the log has no removal or trim in this repository").
			Next("undo the last one anywhere: %s", text.Command("restore", "--last", "--all"))
	case taken[last].Run == "":
		return nil, fault.Refused("old-log", "an older release did the last work, and did not log what belongs together").
			Next("restore each archive that `%s` names", text.Command("log"))
	}
	var run []state.Event
	for _, e := range taken {
		samePath := func(other state.Event) bool { return *other.Path == *e.Path }
		if e.Run == taken[last].Run && !slices.ContainsFunc(run, samePath) {
			run = append(run, e)
		}
	}
	return run, nil
}

// nothingToRestore says why an event needs no restore, or returns "".
func nothingToRestore(
	taken state.Event, log []state.Event, archives []*archive.Archive, request RestoreLastRequest,
) string {
	if taken.Action == state.Trimmed {
		return nothingToUntrim(taken, archives, request)
	}
	if taken.Archive == nil {
		return "only a record was removed, and it had no worktree"
	}
	cameBack := slices.ContainsFunc(log, func(e state.Event) bool {
		return e.Action == state.Restored && e.Archive != nil && *e.Archive == *taken.Archive &&
			e.Path != nil && *e.Path == *taken.Path
	})
	if cameBack && fileio.Exists(string(*taken.Path)) {
		return "it is back already"
	}
	return ""
}

func nothingToUntrim(taken state.Event, archives []*archive.Archive, request RestoreLastRequest) string {
	if taken.Archive == nil {
		return "only compiler output was taken, which a build makes again"
	}
	if request.NoDependencies {
		return "its dependency folders were left out"
	}
	path := string(*taken.Path)
	admin, err := git.DirOf(path)
	if err != nil { // the restore says what has become of the worktree
		return ""
	}
	note, err := trimnote.Read(admin)
	lacking := lists.Filter(note.Lacking(path).Folders, func(f trimnote.Folder) bool {
		return f.Archive == string(*taken.Archive)
	})
	switch {
	case err != nil, slices.ContainsFunc(lacking, trimnote.Folder.ComesBack):
		return ""
	case len(lacking) > 0:
		return fmt.Sprintf("%s comes back by its installer: %s", lacking[0].Path, lacking[0].Command)
	}
	// A worktree that was made anew at that path has no note of the trim.
	i := slices.IndexFunc(archives, func(a *archive.Archive) bool { return a.ID == string(*taken.Archive) })
	isThere := func(d archive.Dependency) bool { return !known.LacksInstall(filepath.Join(path, string(d.Path))) }
	if i >= 0 && !slices.ContainsFunc(archives[i].Dependencies, isThere) {
		return ""
	}
	return "it has its dependency folders again"
}

func notUndone(taken state.Event, err error) *fault.Error {
	path := text.Tilde(string(*taken.Path))
	if fault.Is(err, archive.NotFound) {
		return fault.Failed(archive.NotFound, "%s cannot come back, since its archive %s is gone", path, *taken.Archive).
			Next("see what happened: %s", text.Command("log", "--all"))
	}
	return fault.From(fmt.Errorf("%s: %w", path, err))
}

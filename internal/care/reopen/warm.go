package reopen

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"worktree-care/internal/config"
	"worktree-care/internal/document"
	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/inventory/known"
	"worktree-care/internal/inventory/search"
	"worktree-care/internal/lookup"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// Warmed says which dependency folders a worktree got, and which it still lacks.
type Warmed struct {
	Path    text.Raw       `json:"path"`
	Folders []WarmedFolder `json:"folders"`
	Present []text.Raw     `json:"present"` // those that it had
	Skipped []ColdFolder   `json:"skipped"`
}

// WarmResponse is Warmed, with an error if the worktree got none of what it lacks.
type WarmResponse struct {
	Warmed
	document.Outcome
}

// WarmedFolder is a folder that came from another checkout, or from an archive of one.
type WarmedFolder struct {
	Path    text.Raw       `json:"path"`
	Method  reclaim.Method `json:"method"`
	From    text.Raw       `json:"from"`
	Archive *string        `json:"archive"`
	Bytes   int64          `json:"bytes"`
	LeftOut []text.Raw     `json:"left_out"`
}

// ColdFolder is a folder that the worktree still lacks.
type ColdFolder struct {
	Path    text.Raw   `json:"path"`
	Reason  text.Raw   `json:"reason"`
	Donors  []text.Raw `json:"donors"` // why each that has such a folder could not give it
	Command text.Raw   `json:"command"`
	Dir     text.Raw   `json:"dir"` // where the command runs
}

// Warm gives a worktree the dependency folders that it lacks, with no install.
func (s *Service) Warm(ctx context.Context, named lookup.Named) (*WarmResponse, error) {
	if err := s.run.BeginActing(ctx); err != nil {
		return nil, err
	}
	t, err := s.finder.FindLinked(ctx, named)
	if err != nil {
		return nil, err
	}
	if t.Repo.CheckLinks(t.Worktree) != nil {
		return nil, fault.Refused("missing", "%s is not a sound worktree", text.Tilde(t.Path())).
			Next("see why: %s", text.Command("status", t.Path()))
	}
	warmed, err := s.warm(ctx, t.Repo, t.Worktree, false)
	if err != nil {
		return nil, err
	}
	response := &WarmResponse{Warmed: *warmed}
	if len(warmed.Skipped) > 0 && len(warmed.Folders) == 0 && len(warmed.Present) == 0 {
		first := warmed.Skipped[0]
		failure := fault.Failed("no-donor", "%s could be given nothing", text.Tilde(t.Path())).
			Next("run this in %s: %s", text.Tilde(string(first.Dir)), first.Command)
		response.Outcome = document.OutcomeOf(failure)
	}
	return response, nil
}

// WarmIfWanted is for a worktree that `new` has made, or that a session starts in. Asked is nil to go by the
// config. It returns nil if it did not try, and never fails the command.
func (s *Service) WarmIfWanted(ctx context.Context, dir string, asked *bool) *Warmed {
	path := git.CheckoutOf(dir)
	admin, _ := git.DirOf(path) // "" if it is no linked worktree
	if admin == "" || (asked != nil && !*asked) {
		return nil
	}
	w := git.Worktree{Path: path, Admin: admin}
	repo, err := inventory.Open(ctx, search.GitDirAt(path))
	if err != nil || repo.CheckLinks(w) != nil || (asked == nil && !warmsUnasked(ctx, repo, w)) {
		return nil
	}
	warmed, err := s.warm(ctx, repo, w, asked == nil)
	if err != nil {
		s.run.Warn(fmt.Errorf("%s could not be warmed: %w", text.Tilde(path), err))
		return nil
	}
	s.observer.Warmed(*warmed)
	return warmed
}

// warmsUnasked goes by the config that holds in the worktree.
func warmsUnasked(ctx context.Context, repo *inventory.Repository, w git.Worktree) bool {
	client, err := repo.In(ctx, w)
	if err != nil {
		return false
	}
	settings, err := config.Parse(client.Config)
	return err == nil && settings.Warm
}

func (s *Service) warm(ctx context.Context, repo *inventory.Repository, w git.Worktree, unasked bool) (*Warmed, error) {
	defer s.run.Observer.Busy("Warming", w.Path)()
	client, err := repo.In(ctx, w)
	if err != nil {
		return nil, err
	}
	donors, err := s.donorsFor(ctx, repo, w)
	if err != nil {
		return nil, err
	}
	needs, err := inventory.FindNeeds(ctx, client, donors.checkouts)
	if err != nil {
		return nil, err
	}
	warmed := &Warmed{Path: text.Raw(w.Path), Folders: []WarmedFolder{}, Present: []text.Raw{}, Skipped: []ColdFolder{}}
	for _, need := range needs {
		cold := ColdFolder{
			Path:    text.Raw(need.Folder),
			Donors:  []text.Raw{},
			Command: text.Raw(need.Command),
			Dir:     text.Raw(filepath.Join(w.Path, need.Dir)),
		}
		var given []WarmedFolder
		switch {
		case need.Project == nil:
			err = need.Problem
		case !known.LacksInstall(filepath.Join(w.Path, need.Folder)):
			err = reclaim.ErrInstalled
		case donors.prefersOwnTrim(need.Folder, unasked):
			err = errors.New("a trim has stored its own, which may differ from any other")
			cold.Command = text.Raw(text.Command("restore", w.Path))
		default:
			given, cold.Donors, err = donors.give(ctx, need.Project)
		}
		switch {
		case ctx.Err() != nil || errors.Is(err, reclaim.ErrGone):
			return nil, errors.Join(ctx.Err(), err)
		case err == nil:
			warmed.Folders = slices.Concat(warmed.Folders, given)
		case errors.Is(err, reclaim.ErrInstalled):
			warmed.Present = append(warmed.Present, cold.Path)
		case !need.Inner || len(cold.Donors) > 0:
			cold.Reason = text.Raw(err.Error())
			warmed.Skipped = append(warmed.Skipped, cold)
		}
	}
	if len(warmed.Folders) > 0 { // the install would have made them
		sources, err := task.Sources(ctx, repo, repo.Client)
		s.run.Warn(errors.Join(err, task.CopyHooks(ctx, repo, sources, w.Path)))
	}
	return warmed, nil
}

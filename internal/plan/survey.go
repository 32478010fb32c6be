package plan

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"worktree-care/internal/config"
	"worktree-care/internal/document"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/lists"
	"worktree-care/internal/lookup"
	"worktree-care/internal/pathname"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/scope"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// Survey is worktrees with their verdicts.
type Survey struct {
	Linked []reclaim.Assessment // the biggest gain first
	Lost   []LostRecord
}

// Size counts the worktrees and the lost records.
func (v Survey) Size() int { return len(v.Linked) + len(v.Lost) }

// LostRecord is the record of a managed worktree that git does not list.
type LostRecord struct {
	Repo     *inventory.Repository
	Record   *task.Managed
	Facts    policy.Facts
	Pressure config.Pressure
	Verdict  policy.Verdict
}

// AssessRecord asks the policy about a record that has no worktree.
func (s *Planner) AssessRecord(repo *inventory.Repository, record *task.Managed, mode policy.Mode) LostRecord {
	lost := LostRecord{Repo: repo, Record: record, Facts: record.FactsAlone(),
		Pressure: cmp.Or(s.run.Pressure, config.Normal)}
	rules := policy.Rules{Settings: repo.Settings, Pressure: lost.Pressure, Mode: mode, Now: time.Now()}
	lost.Verdict = rules.DecideRecord(lost.Facts)
	return lost
}

// Assess is the one place where the facts of a worktree are completed and put to the policy.
func (s *Planner) Assess(
	ctx context.Context, w *inventory.Worktree, record *task.Managed, mode policy.Mode,
) reclaim.Assessment {
	pinnedByOthers := w.Has(policy.Process) && w.Facts.Findings[policy.Process].Stoppable == nil
	if s.run.Cwd != "" && pathname.Reaches(s.run.Cwd, w.Path) && !pinnedByOthers {
		here := policy.Finding{Detail: "this command runs in it", Next: "cd " + text.ShellQuote(w.Repo.Path)}
		w = w.WithFacts(w.Facts.With(policy.Process, here))
	}
	if w.IsStray() {
		return reclaim.Assess(w, nil, mode, s.PressureOn(w.Disk, w.Settings))
	}
	tracker := &s.tracker
	if !mode.Waits() { // no answer could change the verdict
		tracker = nil
	}
	w, record = task.Join(ctx, s.run.Dirs, w, record, tracker)
	return reclaim.Assess(w, record, mode, s.PressureOn(w.Disk, w.Settings))
}

// PressureOn gives the pressure that was asked for, or else the measured one.
func (s *Planner) PressureOn(disk folder.Disk, settings config.Settings) config.Pressure {
	fill := config.Fill{UsedPercent: disk.UsedPercent, Free: disk.Free, InodesUsedPercent: disk.InodesUsedPercent}
	return cmp.Or(s.run.Pressure, settings.PressureAt(fill))
}

// AssessAll reads worktrees in parallel, and changes nothing. Seen, if set, gets each as it is ready.
func (s *Planner) AssessAll(
	ctx context.Context, groups []inventory.Group, mode policy.Mode, seen func(reclaim.Assessment),
) ([]reclaim.Assessment, error) {
	records := map[string]*task.Managed{}
	wanted := map[git.Worktree]bool{}
	for _, g := range groups {
		for _, w := range g.Worktrees {
			wanted[w] = true
		}
		// A group may be only some of the worktrees. What cannot be read here stops the removal itself.
		all, _ := g.Repo.Worktrees()
		matched, _, err := task.StoreOf(g.Repo).Match(all)
		s.run.Warn(err)
		maps.Copy(records, matched)
	}
	var assessed []reclaim.Assessment
	var lock sync.Mutex
	scanner := inventory.Scanner{Dirs: s.run.Dirs}
	scanner.Done = func(w *inventory.Worktree) {
		a := s.Assess(ctx, w, records[w.Admin], mode)
		lock.Lock()
		defer lock.Unlock()
		assessed = append(assessed, a)
		if seen != nil && wanted[w.Worktree] {
			seen(a)
		}
	}
	scanner.Scan(ctx, withBudgetSiblings(groups, mode))
	assessed = FitBudgets(assessed, groups, mode)
	assessed = lists.Filter(assessed, func(a reclaim.Assessment) bool { return wanted[a.Worktree.Worktree] })
	reclaim.Weigh(assessed)
	slices.SortFunc(assessed, BiggestGainFirst)
	return assessed, ctx.Err()
}

// BiggestGainFirst is the order of a survey.
func BiggestGainFirst(a, b reclaim.Assessment) int {
	return cmp.Or(
		cmp.Compare(b.Reclaimable(), a.Reclaimable()),
		cmp.Compare(b.Worktree.Bytes.Total, a.Worktree.Bytes.Total),
		cmp.Compare(a.Worktree.Path, b.Worktree.Path),
	)
}

// Scan is assessAll in sight of the observer.
func (s *Planner) Scan(
	ctx context.Context, sc scope.Scope, groups []inventory.Group, mode policy.Mode,
) ([]reclaim.Assessment, error) {
	names := scope.ShortNamesOf(sc.Groups)
	var pending []document.Worktree
	for _, g := range groups {
		for _, w := range g.Worktrees {
			pending = append(
				pending,
				document.Worktree{Path: text.Raw(w.Path), Repository: text.Raw(g.Repo.Path), Name: names.Of(w.Path)},
			)
		}
	}
	scanned, end := s.observer.Scanning(pending, sc.All)
	defer end()
	return s.AssessAll(ctx, groups, mode, func(a reclaim.Assessment) { scanned(document.WorktreeOf(a, names)) })
}

// SurveySelected takes in the records whose worktree is lost too.
func (s *Planner) SurveySelected(
	ctx context.Context, sc scope.Scope, wanted Selection, mode policy.Mode,
) (Survey, error) {
	var found Survey
	groups := slices.Clone(sc.Groups)
	for i, g := range groups {
		records, unmatched, err := task.StoreOf(g.Repo).Match(g.Worktrees)
		if err != nil && wanted.byRecord() {
			return Survey{}, err
		}
		groups[i].Worktrees = lists.Filter(g.Worktrees, func(w git.Worktree) bool { return wanted.picks(records[w.Admin]) })
		groups[i].Thorough = g.Thorough || wanted.OlderThan != nil // any write in the build output counts
		for _, record := range unmatched {
			if record.Inconsistent() && wanted.picks(record) && !wanted.UsesFacts() {
				found.Lost = append(found.Lost, s.AssessRecord(g.Repo, record, mode))
			}
		}
	}
	var err error
	found.Linked, err = s.Scan(ctx, sc, groups, mode)
	if wanted.UsesFacts() {
		found.Linked = lists.Filter(found.Linked, wanted.PicksByFacts)
		reclaim.Weigh(found.Linked)
	}
	return found, err
}

// SurveyNamed fails on any bad name, before anything is done.
func (s *Planner) SurveyNamed(ctx context.Context, sc scope.Scope, names []string, mode policy.Mode) (Survey, error) {
	var targets []lookup.Target
	for _, name := range names {
		t, err := s.finder.Find(ctx, sc, name)
		if err != nil {
			return Survey{}, err
		}
		targets = append(targets, t)
	}
	return s.SurveyTargets(ctx, mode, targets...)
}

// SurveyTargets reads the given worktrees thoroughly.
func (s *Planner) SurveyTargets(ctx context.Context, mode policy.Mode, targets ...lookup.Target) (Survey, error) {
	var found Survey
	var groups []inventory.Group
	for _, t := range targets {
		i := slices.IndexFunc(groups, func(g inventory.Group) bool { return g.Repo.GitDir == t.Repo.GitDir })
		switch {
		case t.Lost != nil:
			found.Lost = append(found.Lost, s.AssessRecord(t.Repo, t.Lost, mode))
		case i < 0:
			group := inventory.Group{Repo: t.Repo, Worktrees: []git.Worktree{t.Worktree}, Thorough: true}
			groups = append(groups, group)
		case !slices.Contains(groups[i].Worktrees, t.Worktree):
			groups[i].Worktrees = append(groups[i].Worktrees, t.Worktree)
		}
	}
	var err error
	found.Linked, err = s.Scan(ctx, scope.Scope{}, groups, mode)
	return found, err
}

// WeighWithSiblings gives a worktree the verdict and the figures that it has in `list`. Reading the others
// is worth it only if it shares much, or would lose.
func (s *Planner) WeighWithSiblings(
	ctx context.Context, repo *inventory.Repository, alone reclaim.Assessment,
) (reclaim.Assessment, error) {
	if alone.Worktree.Facts.Loss == (policy.Loss{}) && alone.Expected.Shared <= policy.MaxLoss {
		return alone, nil
	}
	worktrees, err := repo.Worktrees()
	if err != nil {
		return alone, err
	}
	all, err := s.Scan(ctx, scope.Scope{}, []inventory.Group{{Repo: repo, Worktrees: worktrees}}, alone.Mode)
	for _, a := range all {
		if a.Worktree.Admin == alone.Worktree.Admin {
			return a, err
		}
	}
	return alone, err
}

// Workspaces lists those that the records name, each once.
func (v Survey) Workspaces() []string {
	records := lists.Map(v.Linked, func(a reclaim.Assessment) *task.Managed { return a.Record })
	records = append(records, lists.Map(v.Lost, func(lost LostRecord) *task.Managed { return lost.Record })...)
	var names []string
	for _, record := range records {
		if record == nil {
			continue
		}
		if name := cmp.Or(string(record.Workspace), "(none)"); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

package care

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"worktree-care/internal/config"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/lists"
	"worktree-care/internal/pathname"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// survey is worktrees with their verdicts.
type survey struct {
	linked []reclaim.Assessment // the biggest gain first
	lost   []lostRecord
}

func (v survey) size() int { return len(v.linked) + len(v.lost) }

// lostRecord is the record of a managed worktree that git does not list.
type lostRecord struct {
	repo     *inventory.Repository
	record   *task.Managed
	facts    policy.Facts
	pressure config.Pressure
	verdict  policy.Verdict
}

func (s *Service) assessRecord(repo *inventory.Repository, record *task.Managed, mode policy.Mode) lostRecord {
	lost := lostRecord{repo: repo, record: record, facts: record.FactsAlone(), pressure: cmp.Or(s.pressure, config.Normal)}
	rules := policy.Rules{Settings: repo.Settings, Pressure: lost.pressure, Mode: mode, Now: time.Now()}
	lost.verdict = rules.DecideRecord(lost.facts)
	return lost
}

// assess is the one place where the facts of a worktree are completed and put to the policy.
func (s *Service) assess(
	ctx context.Context, w *inventory.Worktree, record *task.Managed, mode policy.Mode,
) reclaim.Assessment {
	pinnedByOthers := w.Has(policy.Process) && w.Facts.Findings[policy.Process].Stoppable == nil
	if s.cwd != "" && pathname.Reaches(s.cwd, w.Path) && !pinnedByOthers {
		here := policy.Finding{Detail: "this command runs in it", Next: "cd " + text.ShellQuote(w.Repo.Path)}
		w = w.WithFacts(w.Facts.With(policy.Process, here))
	}
	if w.IsStray() {
		return reclaim.Assess(w, nil, mode, s.pressureOn(w.Disk, w.Settings))
	}
	tracker := &s.tracker
	if !mode.Waits() { // no answer could change the verdict
		tracker = nil
	}
	w, record = task.Join(ctx, s.dirs, w, record, tracker)
	return reclaim.Assess(w, record, mode, s.pressureOn(w.Disk, w.Settings))
}

func (s *Service) pressureOn(disk folder.Disk, settings config.Settings) config.Pressure {
	fill := config.Fill{UsedPercent: disk.UsedPercent, Free: disk.Free, InodesUsedPercent: disk.InodesUsedPercent}
	return cmp.Or(s.pressure, settings.PressureAt(fill))
}

// assessAll reads worktrees in parallel, and changes nothing. Seen, if set, gets each as it is ready.
func (s *Service) assessAll(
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
		s.warn(err)
		maps.Copy(records, matched)
	}
	var assessed []reclaim.Assessment
	var lock sync.Mutex
	scanner := inventory.Scanner{Dirs: s.dirs}
	scanner.Done = func(w *inventory.Worktree) {
		a := s.assess(ctx, w, records[w.Admin], mode)
		lock.Lock()
		defer lock.Unlock()
		assessed = append(assessed, a)
		if seen != nil && wanted[w.Worktree] {
			seen(a)
		}
	}
	scanner.Scan(ctx, withBudgetSiblings(groups, mode))
	assessed = fitBudgets(assessed, groups, mode)
	assessed = lists.Filter(assessed, func(a reclaim.Assessment) bool { return wanted[a.Worktree.Worktree] })
	reclaim.Weigh(assessed)
	slices.SortFunc(assessed, biggestGainFirst)
	return assessed, ctx.Err()
}

func biggestGainFirst(a, b reclaim.Assessment) int {
	return cmp.Or(
		cmp.Compare(b.Reclaimable(), a.Reclaimable()),
		cmp.Compare(b.Worktree.Bytes.Total, a.Worktree.Bytes.Total),
		cmp.Compare(a.Worktree.Path, b.Worktree.Path),
	)
}

// scan is assessAll in sight of the observer.
func (s *Service) scan(
	ctx context.Context, sc scope, groups []inventory.Group, mode policy.Mode,
) ([]reclaim.Assessment, error) {
	names := shortNamesOf(sc.groups)
	var pending []Worktree
	for _, g := range groups {
		for _, w := range g.Worktrees {
			pending = append(
				pending,
				Worktree{Path: text.Raw(w.Path), Repository: text.Raw(g.Repo.Path), Name: names.of(w.Path)},
			)
		}
	}
	scanned, end := s.observer.Scanning(pending, sc.all)
	defer end()
	return s.assessAll(ctx, groups, mode, func(a reclaim.Assessment) { scanned(worktreeOf(a, names)) })
}

// surveySelected takes in the records whose worktree is lost too.
func (s *Service) surveySelected(ctx context.Context, sc scope, wanted Selection, mode policy.Mode) (survey, error) {
	var found survey
	groups := slices.Clone(sc.groups)
	for i, g := range groups {
		records, unmatched, err := task.StoreOf(g.Repo).Match(g.Worktrees)
		if err != nil && wanted.byRecord() {
			return survey{}, err
		}
		groups[i].Worktrees = lists.Filter(g.Worktrees, func(w git.Worktree) bool { return wanted.picks(records[w.Admin]) })
		groups[i].Thorough = g.Thorough || wanted.OlderThan != nil // any write in the build output counts
		for _, record := range unmatched {
			if record.Inconsistent() && wanted.picks(record) && !wanted.byFacts() {
				found.lost = append(found.lost, s.assessRecord(g.Repo, record, mode))
			}
		}
	}
	var err error
	found.linked, err = s.scan(ctx, sc, groups, mode)
	if wanted.byFacts() {
		found.linked = lists.Filter(found.linked, wanted.picksByFacts)
		reclaim.Weigh(found.linked)
	}
	return found, err
}

// surveyNamed fails on any bad name, before anything is done.
func (s *Service) surveyNamed(ctx context.Context, sc scope, names []string, mode policy.Mode) (survey, error) {
	var targets []target
	for _, name := range names {
		t, err := s.find(ctx, sc, name)
		if err != nil {
			return survey{}, err
		}
		targets = append(targets, t)
	}
	return s.surveyTargets(ctx, mode, targets...)
}

func (s *Service) surveyTargets(ctx context.Context, mode policy.Mode, targets ...target) (survey, error) {
	var found survey
	var groups []inventory.Group
	for _, t := range targets {
		i := slices.IndexFunc(groups, func(g inventory.Group) bool { return g.Repo.GitDir == t.repo.GitDir })
		switch {
		case t.lost != nil:
			found.lost = append(found.lost, s.assessRecord(t.repo, t.lost, mode))
		case i < 0:
			group := inventory.Group{Repo: t.repo, Worktrees: []git.Worktree{t.worktree}, Thorough: true}
			groups = append(groups, group)
		case !slices.Contains(groups[i].Worktrees, t.worktree):
			groups[i].Worktrees = append(groups[i].Worktrees, t.worktree)
		}
	}
	var err error
	found.linked, err = s.scan(ctx, scope{}, groups, mode)
	return found, err
}

// weighWithSiblings gives a worktree the verdict and the figures that it has in `list`. Reading the others
// is worth it only if it shares much, or would lose.
func (s *Service) weighWithSiblings(
	ctx context.Context, repo *inventory.Repository, alone reclaim.Assessment,
) (reclaim.Assessment, error) {
	if alone.Worktree.Facts.Loss == (policy.Loss{}) && alone.Expected.Shared <= policy.MaxLoss {
		return alone, nil
	}
	worktrees, err := repo.Worktrees()
	if err != nil {
		return alone, err
	}
	all, err := s.scan(ctx, scope{}, []inventory.Group{{Repo: repo, Worktrees: worktrees}}, alone.Mode)
	for _, a := range all {
		if a.Worktree.Admin == alone.Worktree.Admin {
			return a, err
		}
	}
	return alone, err
}

func (v survey) workspaces() []string {
	records := lists.Map(v.linked, func(a reclaim.Assessment) *task.Managed { return a.Record })
	records = append(records, lists.Map(v.lost, func(lost lostRecord) *task.Managed { return lost.record })...)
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

package managed

import (
	"context"
	"slices"
	"strings"
	"sync"

	"worktree-care/internal/care/reopen"
	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
	"worktree-care/internal/inventory"
	"worktree-care/internal/inventory/search"
	"worktree-care/internal/invocation"
	"worktree-care/internal/lookup"
	"worktree-care/internal/scope"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// NewRequest asks for a managed worktree.
type NewRequest struct {
	Name         string
	Base, Target string
	Checkout     string // a branch that exists, here or on a remote
	Mode         task.Mode
	AllowShared  bool
	Attach       string // an existing worktree to take under management
	Labels       task.Labels
	Roots        []string // NAME=PATH
	Warm         *bool    // nil to go by the config
	Command      reopen.Command
}

// NewResponse says where the worktree is.
type NewResponse struct {
	Base   git.OID   `json:"base"`
	Branch *text.Raw `json:"branch"`
	reopen.CommandResult
	ID     string         `json:"id"`
	Path   text.Raw       `json:"path"`
	Warmed *reopen.Warmed `json:"warmed"`
}

// origin is the checkout that `new` starts from.
type origin struct {
	repo *inventory.Repository
	git  git.Client // its WorkTree is "" in a bare repository
}

// NewWorktree makes a managed worktree, or uses the one of that name, and runs the command there.
func (s *Service) NewWorktree(ctx context.Context, request NewRequest) (*NewResponse, error) {
	if err := s.run.BeginActing(ctx); err != nil {
		return nil, err
	}
	from, wanted, err := s.readNewRequest(ctx, request)
	if err != nil {
		return nil, err
	}
	record, err := wanted.Record(ctx, s.run.Dirs, from.repo, from.git)
	if err != nil {
		return nil, err
	}
	existing, err := s.reusableRecord(ctx, from.repo, wanted, record, request.Command)
	if err != nil {
		return nil, err
	}
	if existing != nil {
		record = existing.Record
	}
	// From before it exists, so that no pass takes it and no other writer gets in first.
	lease, err := s.leaseForNew(ctx, record, request.Command)
	if err != nil {
		return nil, err
	}
	defer s.reopener.EndLease(ctx, lease)
	// A worktree that is made here is warmed before its postCreate, and any other afterwards.
	warm := sync.OnceValue(func() *reopen.Warmed {
		return s.reopener.WarmIfWanted(ctx, string(record.Path), request.Warm)
	})
	if existing == nil {
		if err := s.createOrAttach(ctx, from, record, wanted, warm); err != nil {
			return nil, err
		}
	}
	response := &NewResponse{
		Base:   record.Base,
		Branch: text.OrNil(string(record.Branch)),
		ID:     record.ID,
		Path:   record.Path,
		Warmed: warm(),
	}
	if request.Command.IsGiven() {
		response.CommandResult = s.runTask(ctx, from.repo, record, lease, request.Command)
	}
	return response, nil
}

func (s *Service) readNewRequest(ctx context.Context, request NewRequest) (origin, task.Request, error) {
	wanted := task.Request{
		Name:   strings.TrimRight(request.Name, "/"),
		Base:   request.Base,
		Target: request.Target,
		Mode:   request.Mode,
		Labels: request.Labels,
		Roots:  request.Roots,
	}
	sc, err := s.scopes.Open(ctx, false)
	if err != nil {
		return origin{}, wanted, err
	}
	from, err := s.originIn(ctx, sc)
	if err != nil {
		return from, wanted, err
	}
	shared := request.Mode == task.Shared
	switch {
	case request.Checkout != "" && (shared || request.Attach != "" || request.Base != ""):
		return from, wanted, invocation.Usage("new", "--checkout cannot go with --base, --attach or --mode shared")
	case request.Checkout != "":
		wanted.Checkout, err = task.FindCheckout(ctx, from.repo, request.Checkout)
		return from, wanted, err
	case shared && !request.AllowShared:
		return from, wanted, fault.Usage("usage", "--mode shared works in the current checkout, with no isolation").
			Next("add --allow-shared if you mean that")
	case shared && (request.Attach != "" || request.Base != "" || from.git.WorkTree == ""):
		return from, wanted, invocation.Usage("new",
			"--mode shared needs a current checkout, and takes no --attach or --base")
	case shared:
		wanted.Existing = git.Worktree{Path: from.git.WorkTree, Admin: from.git.GitDir}
	case request.Attach != "":
		t, err := s.findSound(ctx, sc, request.Attach)
		if err != nil {
			return from, wanted, err
		}
		wanted.Existing = t.Worktree
		if t.Repo.GitDir != from.repo.GitDir {
			from = origin{repo: t.Repo, git: t.Repo.Client}
		}
	}
	return from, wanted, nil
}

func (s *Service) originIn(ctx context.Context, sc scope.Scope) (origin, error) {
	if sc.Current == "" {
		return origin{}, fault.Usage("usage", "this is not a git repository").
			Next("run this inside the one that the worktree is for")
	}
	repo := sc.Groups[0].Repo
	here := git.Worktree{Path: git.CheckoutOf(s.run.Cwd), Admin: repo.GitDir}
	linked := sc.Groups[0].Worktrees
	if i := slices.IndexFunc(linked, func(w git.Worktree) bool { return w.Path == here.Path }); i >= 0 {
		here = linked[i]
	} else if repo.Bare() || search.GitDirAt(here.Path) != repo.GitDir {
		return origin{repo: repo, git: repo.Client}, nil
	}
	client, err := repo.In(ctx, here)
	return origin{repo: repo, git: client}, err
}

// findSound refuses a worktree whose folder is gone, or whose links are wrong.
func (s *Service) findSound(ctx context.Context, sc scope.Scope, name string) (lookup.Target, error) {
	t, err := s.finder.Find(ctx, sc, name)
	if err == nil && (t.Lost != nil || t.Repo.CheckLinks(t.Worktree) != nil) {
		return t, fault.Refused("missing", "%s is not a sound worktree", text.Tilde(t.Path())).
			Next("see why: %s", text.Command("status", t.Path()))
	}
	return t, err
}

// reusableRecord returns the record that a command may run under again, or nil. It refuses any other at that path.
func (s *Service) reusableRecord(
	ctx context.Context, repo *inventory.Repository, wanted task.Request, fresh task.Record, command reopen.Command,
) (*task.Managed, error) {
	records, err := task.StoreOf(repo).All()
	i := slices.IndexFunc(records, func(m *task.Managed) bool {
		return m.Path == fresh.Path && m.Mode != task.Shared && !m.Adopted
	})
	if err != nil || i < 0 || fresh.Mode == task.Shared {
		return nil, err
	}
	old := records[i]
	path := string(old.Path)
	name := func() string { return s.finder.NameOf(ctx, false, path, wanted.Name, string(old.Branch)) }
	switch {
	case !command.IsGiven() || !wanted.MetBy(old.Record, fresh):
		return nil, fault.Refused("exists", "%s is already managed, as %s", text.Tilde(path), old.ID).
			Next("choose another name, or go there: %s", text.Command("open", name()))
	case !git.IsCheckout(path):
		return nil, fault.Refused("missing", "the folder of %s is gone", old.ID).
			Next("rebuild it: %s", text.Command("recover", name()))
	case repo.BranchAt(ctx, path) != string(old.Branch):
		return nil, fault.Refused("drifted", "%s is not on the branch that it was made for", old.ID).
			Next("see how to repair it: %s", text.Command("recover", name()))
	}
	return old, nil
}

func (s *Service) leaseForNew(ctx context.Context, record task.Record, command reopen.Command) (inuse.Lease, error) {
	if command.IsGiven() {
		return s.reopener.LeaseForCommand(ctx, "new", record)
	}
	lease := reopen.OwnLease("new", string(record.Path))
	return lease, s.run.Leases.Renew(lease)
}

package task

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"worktree-care/internal/config"
	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/pathname"
	"worktree-care/internal/policy"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// Managed is a record as it was read, with its State brought up to date.
type Managed struct {
	Record
	File    string
	Text    []byte
	Err     error  // why it is Corrupt
	Trouble string // in plain words, what is amiss
	Repair  string // and what to do about it
}

// Unusable is the refusal for a record whose state stands in the way.
func (m *Managed) Unusable() *fault.Error {
	if fault.Is(m.Err, state.NewerFormat) {
		return fault.From(m.Err)
	}
	repair := cmp.Or(m.Repair, "mend that file, or delete it and take the worktree on again with `new --attach`")
	return fault.Refused(string(m.State), "%s is %s: %s", m.ID, m.State, m.Trouble).Next("%s", repair)
}

// Inconsistent reports whether git and the record disagree.
func (m *Managed) Inconsistent() bool {
	return m != nil && (m.State == Missing || m.State == Drifted || m.State == Corrupt)
}

// Match pairs records with linked worktrees, by admin folder, and returns the records that have none.
func (s Store) Match(worktrees []git.Worktree) (matched map[string]*Managed, lost []*Managed, err error) {
	lost, err = s.All()
	if matched = map[string]*Managed{}; len(lost) == 0 {
		return matched, nil, err
	}
	marks := map[string]string{}
	for _, w := range worktrees {
		marks[w.Admin] = RecordIDOf(w)
	}
	for _, fits := range []func(git.Worktree, *Managed) bool{
		func(w git.Worktree, m *Managed) bool { return marks[w.Admin] == m.ID && string(m.Path) == w.Path },
		func(w git.Worktree, m *Managed) bool { return marks[w.Admin] == m.ID },
		func(w git.Worktree, m *Managed) bool { return m.Mode != Shared && string(m.Path) == w.Path },
	} {
		for _, w := range worktrees {
			if i := slices.IndexFunc(lost, func(m *Managed) bool { return matched[w.Admin] == nil && fits(w, m) }); i >= 0 {
				matched[w.Admin] = lost[i]
				lost = slices.Delete(lost, i, i+1)
			}
		}
	}
	for _, m := range lost {
		if m.Err == nil && (m.Mode != Shared || !fileio.Exists(string(m.Path))) {
			m.setMissing()
		}
	}
	return matched, lost, err
}

// Of returns the record of one linked worktree, or nil.
func Of(repo *git.Repo, w git.Worktree) (*Managed, error) {
	s := Store{repo.GitDir}
	if m := s.Get(RecordIDOf(w)); m != nil && string(m.Path) == w.Path {
		return m, nil
	}
	if !fileio.Exists(s.dir()) {
		return nil, nil
	}
	worktrees, err := repo.Worktrees()
	if err != nil {
		return nil, err
	}
	matched, _, err := s.Match(worktrees)
	return matched[w.Admin], err
}

func (m *Managed) setMissing() {
	m.State, m.Trouble, m.Repair = Missing, "its folder is gone", "rebuild it: "+text.Command("recover", m.ID)
	if fileio.Exists(string(m.Path)) {
		m.Trouble = "its folder is no longer a worktree"
	}
}

// Reconcile sets the state by what git says of the worktree, which holds the given branch.
func (m *Managed) Reconcile(w *inventory.Worktree, branch string) {
	in := "git -C " + text.ShellQuote(w.Path)
	switch {
	case m.Err != nil:
	case w.Has(policy.Missing):
		m.setMissing()
	case string(m.Path) != w.Path:
		m.drift("it was moved from "+string(m.Path), in+" worktree move . "+text.ShellQuote(string(m.Path)))
	case w.Has(policy.Broken):
		m.drift(w.Facts.Findings[policy.Broken].Detail, w.Facts.Findings[policy.Broken].Next)
	case branch != string(m.Branch) && m.Branch == "":
		m.drift("it is on the branch "+branch+", and should be detached", in+" switch --detach")
	case branch != string(m.Branch) && branch != "" && w.Branches.Refs[git.BranchPrefix+string(m.Branch)].Commit == "":
		m.drift(fmt.Sprintf("it is on %s, and %s is gone", branch, m.Branch), in+" branch --move "+text.ShellQuote(string(m.Branch)))
	case branch != string(m.Branch):
		m.drift(fmt.Sprintf("it is on %s, not on %s", cmp.Or(branch, "no branch"), m.Branch), in+" switch "+text.ShellQuote(string(m.Branch)))
	case m.State == Conflict && !w.Has(policy.Operation), m.State != Conflict && m.StateHead != w.Head.Commit:
		m.State, m.Conflicts = Active, nil
	}
	for _, root := range m.Roots {
		if !m.Inconsistent() && inventory.GitDirAt(string(root.Path)) != string(root.GitDir) {
			m.drift(fmt.Sprintf("its root %s is no longer the repository at %s", root.Name, root.Path), "put that repository back, or edit "+m.File)
		}
	}
	if changed := w.Changed + w.Untracked; m.Mode == ReadOnly && !m.Inconsistent() && (changed > 0 || w.Head.Commit != m.Base) {
		m.Trouble = "it is read-only, but was changed"
	}
}

func (m *Managed) drift(trouble, repair string) {
	m.State, m.Trouble, m.Repair = Drifted, trouble, repair
}

// AddFacts tells the policy what the record, which may be nil, means for the worktree.
func (m *Managed) AddFacts(w *inventory.Worktree, dirs state.Dirs) {
	facts := &w.Facts
	if m == nil {
		facts.Task.Orphan = pathname.Within(w.Path, Home(dirs, w.Settings))
		return
	}
	facts.Task = policy.TaskFacts{State: m.TaskState, Ended: m.Ended}
	switch {
	case fault.Is(m.Err, state.NewerFormat):
		facts.Findings[policy.Unreadable] = policy.Finding{Detail: m.Trouble, Next: fault.From(m.Err).Hint}
	case m.Inconsistent():
		facts.Findings[policy.Task] = policy.Finding{
			Detail: string(m.State) + ": " + m.Trouble,
			Next:   "see how to repair it with `" + text.Command("recover", m.ID) + "`, or archive and remove it: " + text.Command("remove", "--force", m.ID),
		}
	case !m.Owned:
		facts.Findings[policy.Attached] = policy.Finding{
			Detail: "only attached, so not ours to remove",
			Next:   "keep a copy with `" + text.Command("archive", m.ID) + "`, or archive and remove it: " + text.Command("remove", "--force", m.ID),
		}
	}
	if m.State == Missing {
		facts.Findings[policy.Missing] = policy.Finding{Detail: m.Trouble, Next: "if it was moved, run `git worktree repair` in it; else " + m.Repair + "; or forget it: " + text.Command("remove", m.ID)}
	} else if m.Trouble != "" && !m.Inconsistent() {
		facts.WorkDetail = "read-only, but changed: " + facts.WorkDetail
	}
}

// Home is the folder that managed worktrees go under.
func Home(dirs state.Dirs, s config.Settings) string {
	return cmp.Or(s.WorktreeDir, filepath.Join(dirs.Data, "worktrees"))
}

// Folder is where the managed worktrees of one repository go.
func Folder(dirs state.Dirs, repo *inventory.Repository) string {
	name := strings.TrimLeft(strings.TrimSuffix(filepath.Base(repo.Path), ".git"), ".")
	return filepath.Join(Home(dirs, repo.Settings), name+"-"+state.Key(repo.GitDir)[:8])
}

// Strays lists what is in the repository's Folder and is no worktree. It is never deleted.
func Strays(dirs state.Dirs, g inventory.Group) []string {
	paths, _ := fileio.List(Folder(dirs, g.Repo), "")
	return slices.DeleteFunc(paths, func(path string) bool {
		return strings.HasPrefix(filepath.Base(path), ".") || slices.ContainsFunc(g.Worktrees, func(w git.Worktree) bool { return pathname.Within(w.Path, path) })
	})
}

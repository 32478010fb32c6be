package task

import (
	"cmp"
	"fmt"
	"slices"

	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/inventory/search"
	"worktree-care/internal/policy"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// Managed is a record as it was read. After Match or Join, its State is what git says too.
type Managed struct {
	Record
	File    string
	Text    []byte
	Err     error  // why it is Corrupt
	Trouble string // in plain words, what is wrong
	Repair  string // and what to do about it
	// UnsavedAnswer is what the tracker has just said, if that changed the task's state.
	UnsavedAnswer policy.TaskState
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
func (s Store) Match(worktrees []git.Worktree) (matched map[string]*Managed, unmatched []*Managed, err error) {
	matched = map[string]*Managed{}
	unmatched, err = s.All()
	if len(unmatched) == 0 {
		return matched, nil, err
	}
	ids := map[string]string{}
	for _, w := range worktrees {
		ids[w.Admin] = RecordIDOf(w)
	}
	// The surest sign first.
	signs := []func(git.Worktree, *Managed) bool{
		func(w git.Worktree, m *Managed) bool { return ids[w.Admin] == m.ID && string(m.Path) == w.Path },
		func(w git.Worktree, m *Managed) bool { return ids[w.Admin] == m.ID },
		func(w git.Worktree, m *Managed) bool {
			return m.Mode != Shared && !m.Adopted && string(m.Path) == w.Path
		},
	}
	for _, fits := range signs {
		for _, w := range worktrees {
			i := slices.IndexFunc(unmatched, func(m *Managed) bool { return fits(w, m) })
			if i >= 0 && matched[w.Admin] == nil {
				matched[w.Admin] = unmatched[i]
				unmatched = slices.Delete(unmatched, i, i+1)
			}
		}
	}
	unmatched = slices.DeleteFunc(unmatched, func(m *Managed) bool { return m.Adopted })
	for _, m := range unmatched {
		if m.Err == nil && (m.Mode != Shared || !fileio.Exists(string(m.Path))) {
			m.setMissing()
		}
	}
	return matched, unmatched, err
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
	m.State = Missing
	m.Trouble = "its folder is gone"
	m.Repair = "rebuild it: " + text.Command("recover", m.ID)
	if fileio.Exists(string(m.Path)) {
		m.Trouble = "its folder is no longer a worktree"
	}
}

// reconcile sets the state by what git says of the worktree, which holds the given branch.
func (m *Managed) reconcile(w *inventory.Worktree, branch string) {
	if m.Adopted {
		m.Path = text.Raw(w.Path)
		m.Branch = text.Raw(branch)
	}
	gitThere := "git -C " + text.ShellQuote(w.Path)
	wanted := string(m.Branch)
	switch {
	case m.Err != nil:
	case m.Adopted && (w.Has(policy.Missing) || w.Has(policy.Broken)): // as for a worktree with no record
	case w.Has(policy.Missing):
		m.setMissing()
	case string(m.Path) != w.Path:
		m.setDrifted("it was moved from "+string(m.Path), gitThere+" worktree move . "+text.ShellQuote(string(m.Path)))
	case w.Has(policy.Broken):
		broken := w.Facts.Findings[policy.Broken]
		m.setDrifted(broken.Detail, broken.Next)
	case branch != wanted && wanted == "":
		m.setDrifted("it is on the branch "+branch+", and should be detached", gitThere+" switch --detach")
	case branch != wanted && branch != "" && w.Branches.Refs[git.BranchPrefix+wanted].Commit == "":
		trouble := fmt.Sprintf("it is on %s, and %s is gone", branch, wanted)
		m.setDrifted(trouble, gitThere+" branch --move "+text.ShellQuote(wanted))
	case branch != wanted:
		trouble := fmt.Sprintf("it is on %s, not on %s", cmp.Or(branch, "no branch"), wanted)
		m.setDrifted(trouble, gitThere+" switch "+text.ShellQuote(wanted))
	case m.State == Conflict && !w.Has(policy.Operation), m.State != Conflict && m.StateHead != w.Head.Commit:
		m.State = Active
		m.Conflicts = nil
	}
	for _, root := range m.Roots {
		if !m.Inconsistent() && search.GitDirAt(string(root.Path)) != string(root.GitDir) {
			trouble := fmt.Sprintf("its root %s is no longer the repository at %s", root.Name, root.Path)
			m.setDrifted(trouble, "put that repository back, or edit "+m.File)
		}
	}
	changed := w.Changed+w.Untracked > 0 || w.Head.Commit != m.Base
	if m.Mode == ReadOnly && !m.Inconsistent() && changed {
		m.Trouble = "it is read-only, but was changed"
	}
}

func (m *Managed) setDrifted(trouble, repair string) {
	m.State = Drifted
	m.Trouble = trouble
	m.Repair = repair
}

package task

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"worktree-care/internal/fileio"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
	"worktree-care/internal/proc"
)

// UnknownTicket is the answer of a tracker that has no such ticket.
const UnknownTicket policy.TaskState = "unknown"

// maxAnswer is the most that is read of what ticketCommand prints.
const maxAnswer = 64 << 10

// Tracked reports whether the tracker decides this task's state. One that `finish` ended stays ended.
func (m *Managed) Tracked(w *inventory.Worktree) bool {
	return m != nil && m.Ticket != "" && w.Settings.TicketCommand != "" && (m.ByTracker || !m.TaskState.Ended())
}

// maxTicketCommands is how many runs of ticketCommand may be under way at once.
const maxTicketCommands = 4

type ticketKey struct{ gitDir, ticket string }

// Tracker remembers the answers of ticketCommand, so that it is asked once a ticket in each run.
// The zero Tracker is ready, and safe for concurrent use.
type Tracker struct {
	lock    sync.Mutex
	answers map[ticketKey]func() (policy.TaskState, error)
	slots   chan struct{}
}

// Ask returns the state of a ticket.
func (t *Tracker) Ask(ctx context.Context, w *inventory.Worktree, ticket string) (policy.TaskState, error) {
	key := ticketKey{gitDir: w.Repo.GitDir, ticket: ticket}
	t.lock.Lock()
	if t.answers == nil {
		t.answers = map[ticketKey]func() (policy.TaskState, error){}
		t.slots = make(chan struct{}, maxTicketCommands)
	}
	if t.answers[key] == nil {
		t.answers[key] = sync.OnceValues(func() (policy.TaskState, error) {
			t.slots <- struct{}{}
			defer func() { <-t.slots }()
			return askTracker(ctx, w, ticket)
		})
	}
	answer := t.answers[key]
	t.lock.Unlock()
	return answer()
}

// askTracker runs worktreeCare.ticketCommand in the repository, and reads the first word that it prints.
func askTracker(ctx context.Context, w *inventory.Worktree, ticket string) (policy.TaskState, error) {
	var answer []byte
	job := proc.Job{
		Name:    "worktreeCare.ticketCommand",
		Args:    proc.Shell(w.Settings.TicketCommand, ticket),
		Dir:     w.Repo.Path,
		Env:     append(git.Environ(), "WORKTREE_CARE_TICKET="+ticket),
		Timeout: w.Settings.ProbeTimeout,
	}
	err := job.Stream(ctx, func(out io.Reader) (err error) {
		answer, err = fileio.ReadAll(out, maxAnswer)
		return err
	})
	if err != nil {
		return "", err
	}
	var word string
	if words := strings.Fields(strings.ToLower(string(fileio.DecodeText(answer)))); len(words) > 0 {
		word = words[0]
	}
	state := policy.ParseTaskState(strings.Trim(word, `"`))
	if state != UnknownTicket && !slices.Contains(policy.TaskStates, state) {
		return "", fmt.Errorf("worktreeCare.ticketCommand printed %.40q, not one of %v or %s",
			word, policy.TaskStates, UnknownTicket)
	}
	return state, nil
}

// Follow takes in the tracker's answer, and reports whether that changed the record.
func (r *Record) Follow(answer policy.TaskState) bool {
	// To a tracker, a task that failed or is pending here is merely open.
	if answer == r.TaskState || answer == UnknownTicket || (answer == policy.TaskOpen && !r.ByTracker) {
		return false
	}
	r.SetTaskState(answer, true)
	return true
}

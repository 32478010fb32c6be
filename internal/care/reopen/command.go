package reopen

import (
	"context"
	"os"
	"slices"

	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
	"worktree-care/internal/proc"
	"worktree-care/internal/state"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// Command is a user's command, which gets the terminal and the signals. With no Args, there is none.
type Command struct {
	Args   []string
	Stdout *os.File
}

// IsGiven reports whether there is a command.
func (c Command) IsGiven() bool { return len(c.Args) > 0 }

// In prepares the command for a worktree, with more variables.
func (c Command) In(dir string, env ...string) proc.ForegroundCommand {
	return proc.ForegroundCommand{
		Args:   c.Args,
		Dir:    dir,
		Env:    slices.Concat(git.Environ(), []string{"PWD=" + dir, "WORKTREE_CARE_PATH=" + dir}, env),
		Stdout: c.Stdout,
	}
}

// CommandResult is how a user's command ended. It is zero if there was none.
type CommandResult struct {
	ExitCode   *int  `json:"exit_code,omitempty"`
	StartError error `json:"-"`
}

// Run waits for a command.
func Run(command proc.ForegroundCommand) CommandResult {
	code, err := command.Run()
	result := CommandResult{ExitCode: &code}
	if err != nil {
		result.StartError = fault.Failed("command", "%w", err).Next("check the command after --")
	}
	return result
}

// OwnLease is a lease that lasts as long as this process. Verb is the command that holds it.
func OwnLease(verb, path string) inuse.Lease {
	lease := inuse.Lease{ID: text.Raw(state.RandomHex(8)), Agent: text.Raw("`" + verb + "`"), Dir: text.Raw(path)}
	lease.TieTo(os.Getpid())
	return lease
}

// LeaseForCommand has a scratch folder, and is exclusive in an isolated worktree.
func (s *Service) LeaseForCommand(ctx context.Context, verb string, record task.Record) (inuse.Lease, error) {
	lease := OwnLease(verb, string(record.Path))
	lease.Exclusive = record.Mode == task.Isolated
	return s.run.Leases.Acquire(ctx, lease, s.run.Warn)
}

// EndLease gives up a lease of this process, even after Ctrl-C.
func (s *Service) EndLease(ctx context.Context, lease inuse.Lease) {
	s.run.Warn(s.run.Leases.Leave(context.WithoutCancel(ctx), lease, true))
}

// ManagedEnv is what a command in a managed worktree is told.
func ManagedEnv(record task.Record, lease inuse.Lease) []string {
	return []string{
		"WORKTREE_CARE_ID=" + record.ID,
		"WORKTREE_CARE_TASK=" + string(record.Task),
		inuse.ScratchVariable + "=" + string(lease.Scratch),
	}
}

// RunConfigured runs the shell command of a config key in the foreground, with its output on stderr.
func RunConfigured(key, script, dir string, env []string) error {
	command := proc.ForegroundCommand{Args: proc.Shell(script), Dir: dir, Env: env, Stdout: os.Stderr}
	code, err := command.Run()
	if err == nil && code != 0 {
		return &proc.ExitError{Name: key, Code: code}
	}
	return err
}

package care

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

func (c Command) given() bool { return len(c.Args) > 0 }

func (c Command) in(dir string, env ...string) proc.ForegroundCommand {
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

func run(command proc.ForegroundCommand) CommandResult {
	code, err := command.Run()
	result := CommandResult{ExitCode: &code}
	if err != nil {
		result.StartError = fault.Failed("command", "%w", err).Next("check the command after --")
	}
	return result
}

// ownLease is a lease that lasts as long as this process. Verb is the command that holds it.
func ownLease(verb, path string) inuse.Lease {
	lease := inuse.Lease{ID: text.Raw(state.RandomHex(8)), Agent: text.Raw("`" + verb + "`"), Dir: text.Raw(path)}
	lease.TieTo(os.Getpid())
	return lease
}

// leaseForCommand has a scratch folder, and is exclusive in an isolated worktree.
func (s *Service) leaseForCommand(ctx context.Context, verb string, record task.Record) (inuse.Lease, error) {
	lease := ownLease(verb, string(record.Path))
	lease.Exclusive = record.Mode == task.Isolated
	return s.leases.Acquire(ctx, lease, s.warn)
}

func (s *Service) endLease(ctx context.Context, lease inuse.Lease) {
	s.warn(s.leases.Leave(context.WithoutCancel(ctx), lease, true))
}

// managedEnv is what a command in a managed worktree is told.
func managedEnv(record task.Record, lease inuse.Lease) []string {
	return []string{
		"WORKTREE_CARE_ID=" + record.ID,
		"WORKTREE_CARE_TASK=" + string(record.Task),
		inuse.ScratchVariable + "=" + string(lease.Scratch),
	}
}

// runConfigured runs the shell command of a config key in the foreground, with its output on stderr.
func runConfigured(key, script, dir string, env []string) error {
	command := proc.ForegroundCommand{Args: proc.Shell(script), Dir: dir, Env: env, Stdout: os.Stderr}
	code, err := command.Run()
	if err == nil && code != 0 {
		return &proc.ExitError{Name: key, Code: code}
	}
	return err
}

package cli

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
	"worktree-care/internal/proc"
	"worktree-care/internal/state"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

// ownLease is a lease that lasts as long as this process.
func ownLease(c *cli.Context, path string) inuse.Lease {
	lease := inuse.Lease{ID: text.Raw(state.RandomHex(8)), Agent: text.Raw("`" + c.Command.Name + "`"), Dir: text.Raw(path)}
	lease.TieTo(os.Getpid())
	return lease
}

func (a *app) leave(ctx context.Context, lease inuse.Lease) {
	if err := a.engine.Leases().Leave(context.WithoutCancel(ctx), lease, true); err != nil {
		a.warn(err)
	}
}

// guest is the command after "--". With --json, stdout is ours alone.
func (a *app) guest(dir string, env ...string) proc.ForegroundCommand {
	guest := proc.ForegroundCommand{Args: a.line.tail, Dir: dir, Env: slices.Concat(git.Environ(), []string{"PWD=" + dir, "WORKTREE_CARE_PATH=" + dir}, env), Stdout: os.Stdout}
	if a.line.json {
		guest.Stdout = os.Stderr
	}
	return guest
}

// guestEnded makes the command's exit code ours.
func (a *app) guestEnded(document map[string]any, code int, err error) error {
	if err != nil {
		a.complain(ui.Red, "error", fault.Failed("command", "%w", err).Next("check the command after --"))
	}
	document["exit_code"] = code
	return cmp.Or(a.report(document, func() {}), error(exitCode(code)))
}

// occupy takes the lease for a managed worktree.
func (a *app) occupy(c *cli.Context, r task.Record) (inuse.Lease, error) {
	lease := ownLease(c, string(r.Path))
	if len(a.line.tail) == 0 {
		return lease, a.engine.Leases().Renew(lease)
	}
	lease.Exclusive = r.Mode == task.Isolated
	return a.engine.Leases().Acquire(c.Context, lease, a.warn)
}

func managedEnv(r task.Record, lease inuse.Lease) []string {
	return []string{"WORKTREE_CARE_ID=" + r.ID, "WORKTREE_CARE_TASK=" + string(r.Task), inuse.ScratchVariable + "=" + string(lease.Scratch)}
}

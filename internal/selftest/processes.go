package selftest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"worktree-care/internal/policy"
	"worktree-care/internal/proc"
)

// seeProcesses asks for a removal while one process stands in the worktree, and another has a file there open.
func (s *scratch) seeProcesses(ctx context.Context) error {
	return s.whileRunning(ctx, `cd "$WORKTREE"`, func(stander int) error {
		return s.whileRunning(ctx, `exec 3<"$WORKTREE"/`+notes, func(reader int) error {
			err := s.run(ctx, "remove", "--force", "--dry-run")
			refusal, refused := errors.AsType[*failure](err)
			switch {
			case err != nil && (!refused || refusal.Code != string(policy.Process)):
				return err
			case !refusal.names(stander):
				return errors.New("a process that stands in it is not seen")
			case !refusal.names(reader):
				return errors.New("a process that has a file open there is not seen")
			}
			return nil
		})
	})
}

// names reports whether the process is among those that a refusal lists. A nil failure names none.
func (f *failure) names(pid int) bool {
	isIt := func(item string) bool { return strings.Contains(item, fmt.Sprintf("(pid %d)", pid)) }
	return f != nil && slices.ContainsFunc(f.Items, isIt)
}

// whileRunning calls use while a shell that has run the script waits for its input to end. So the shell
// ends with us, however we end. The path is not in its command line, where it would be seen in any case.
func (s *scratch) whileRunning(ctx context.Context, script string, use func(pid int) error) error {
	input, feeder, err := os.Pipe()
	if err != nil {
		return err
	}
	defer input.Close()
	defer feeder.Close()
	job := proc.Job{
		Name:    "sh",
		Args:    proc.Shell(script + ` || exit; echo $$; read -r line || true`),
		Dir:     "/",
		Env:     append([]string{"WORKTREE=" + s.worktree}, s.env...),
		Stdin:   input,
		Timeout: 2 * patience,
	}
	var useErr error
	err = job.Stream(ctx, func(output io.Reader) error {
		defer feeder.Close()
		var pid int
		if _, err := fmt.Fscanln(output, &pid); err != nil {
			return err
		}
		useErr = use(pid)
		return nil
	})
	if err != nil {
		return err
	}
	return useErr
}

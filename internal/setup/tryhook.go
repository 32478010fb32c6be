package setup

import (
	"context"
	"errors"
	"os"
	"time"

	"worktree-care/internal/proc"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// TryHook runs the hooks' scripts with their stamps in scratch folders, as a pass of yesterday left them,
// and reports whether they found a pass due. Where they would start one, they only take the claim.
func TryHook(ctx context.Context, scratch state.Dirs, due time.Time) (bool, error) {
	const hook = "reference-transaction"
	scripts := map[string][]byte{
		hook:    scriptContent(scratch, hook),
		"pass":  scriptContent(scratch, "pass"),
		"claim": []byte("true >" + text.ScriptQuote(string(scratch.Claim())) + "\n"),
	}
	yesterday := time.Now().Add(-24 * time.Hour)
	problems := []error{os.MkdirAll(scriptDir(scratch), 0o700)}
	for name, content := range scripts {
		problems = append(problems, os.WriteFile(scriptPath(scratch, name), content, 0o600))
	}
	problems = append(problems, scratch.Last().Set(yesterday), scratch.Now().Set(yesterday), scratch.Due().Set(due))
	if err := errors.Join(problems...); err != nil {
		return false, err
	}
	job := proc.Job{
		Name:    "the hook",
		Args:    []string{"/bin/sh", scriptPath(scratch, hook), "committed"},
		Dir:     "/",
		Env:     append(os.Environ(), "WORKTREE_CARE_PASS="),
		Timeout: time.Minute,
	}
	err := job.Run(ctx)
	return scratch.Claim().IsSet(), err
}

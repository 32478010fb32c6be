package managed

import (
	"context"
	"os"

	"worktree-care/internal/care/reopen"
	"worktree-care/internal/document"
)

// ValidateRequest names the checks to run in a worktree.
type ValidateRequest struct {
	ReviewRequest
	Commands [][]string // none for `git diff --check`
	Stdout   *os.File   // of those commands
}

// Validate runs the checks, and stores the evidence. If they fail, the plan's Outcome says so.
func (s *Service) Validate(ctx context.Context, request ValidateRequest) (*Plan, error) {
	if err := s.run.BeginActing(ctx); err != nil {
		return nil, err
	}
	subject, err := s.findSubject(ctx, request.ReviewRequest)
	if err != nil {
		return nil, err
	}
	plan, err := subject.Validate(ctx, request.Commands, func(args []string) (int, error) {
		command := reopen.Command{Args: args, Stdout: request.Stdout}
		return command.In(subject.Path).Run()
	})
	if plan == nil {
		return nil, err
	}
	response := planOf(plan)
	response.Outcome = document.OutcomeOf(err)
	return response, nil
}

package review

import (
	"worktree-care/internal/git"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// name is what the commands that we suggest call the worktree.
func (p *Plan) name() string {
	if p.Record != nil && p.Record.Err == nil {
		return p.Record.ID
	}
	return p.Path
}

func (p *Plan) command(verb string, args ...string) string {
	args = append([]string{verb, p.name()}, args...)
	if p.Target != "" && (p.Record == nil || string(p.Record.Target) != p.Target) {
		args = append(args, "--target", p.Target)
	}
	return text.Command(args...)
}

// Approved spells a command with the flags that approve this very plan.
func (p *Plan) Approved(verb, how string) string {
	return p.command(verb, how, "--plan-sha256", p.SHA256, "--target-revision", string(p.TargetRevision), "--approve")
}

// Next is the exact command to run next, or "" if there is nothing to bring in.
func (p *Plan) Next() string {
	switch {
	case p.Record.Inconsistent():
		return text.Command("recover", p.Record.ID)
	case p.readOnly():
		return ""
	case git.OperationIn(p.Admin) == "rebase":
		return text.Command("rebase", p.name(), "continue")
	case p.Dirty():
		return "git -C " + text.ShellQuote(p.Path) + " status"
	case len(p.Commits) == 0 || (p.Record != nil && p.Record.State == task.Integrated):
		return ""
	case len(p.Conflicts) > 0:
		return p.Approved("rebase", "start")
	case !p.Validated:
		return p.validateCommand()
	case p.Drift():
		return p.Approved("integrate", string(Merge))
	}
	return p.Approved("integrate", string(Adopt))
}

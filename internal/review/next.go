package review

import (
	"worktree-care/internal/git"
	"worktree-care/internal/text"
)

// shortDigest is how many digits of a digest are shown, and the fewest that approve a plan.
const shortDigest = 12

// Short abbreviates a plan's digest or fingerprint.
func Short(digest string) string { return digest[:min(len(digest), shortDigest)] }

// Command spells a command about the worktree.
func (s Subject) Command(verb string, args ...string) string {
	args = append([]string{verb, s.Name}, args...)
	if s.All {
		args = append(args, "--all")
	}
	return text.Command(args...)
}

// ReviewCommand is Command for one that takes --target.
func (s Subject) ReviewCommand(verb string, args ...string) string {
	if s.Target != "" {
		args = append(args, "--target", s.Target)
	}
	return s.Command(verb, args...)
}

func (p *Plan) name() string { return p.subject.Name }

// command names the target unless the record does, since the main worktree may change its branch.
func (p *Plan) command(verb string, args ...string) string {
	s := p.subject
	s.Target = p.Target
	if p.Record != nil && string(p.Record.Target) == p.Target {
		s.Target = ""
	}
	return s.ReviewCommand(verb, args...)
}

// Approved spells a command with the flags that approve this very plan.
func (p *Plan) Approved(verb, how string) string {
	revision := p.TargetRevision.Short()
	return p.command(verb, how, "--plan-sha256", Short(p.SHA256), "--target-revision", revision, "--approve")
}

// Next is the exact command to run next, or "" if there is nothing to bring in.
func (p *Plan) Next() string {
	switch {
	case p.Record.Inconsistent():
		return p.subject.Command("recover")
	case p.readOnly():
		return ""
	case git.OperationIn(p.Admin) == "rebase":
		return p.subject.Command("rebase", "continue")
	case p.Dirty():
		return "git -C " + text.ShellQuote(p.Path) + " status"
	case len(p.Commits) == 0:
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

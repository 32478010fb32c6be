package review

import (
	"context"
	"slices"
	"strings"

	"worktree-care/internal/git"
)

// squash makes one commit of all that a merge would bring. As in git's own rebase, it has the author of the first
// commit and, unless a message is given, the messages of all.
func (p *Plan) squash(ctx context.Context, message string) (git.OID, error) {
	tree, err := p.mergedTree(ctx)
	if err != nil {
		return "", err
	}
	before, err := p.Repo.Resolve(ctx, string(p.TargetRevision)+"^{tree}")
	if err != nil {
		return "", err
	}
	if tree == before {
		return "", p.nothingError()
	}
	var parts []git.Description
	for _, commit := range p.Commits {
		if len(commit.Parents) > 1 && len(parts) > 0 { // a merge's message says nothing of the work
			continue
		}
		part, err := p.Repo.DescribeCommit(ctx, commit.ID)
		if err != nil {
			return "", err
		}
		parts = append(parts, part)
	}
	return p.Repo.CommitAs(ctx, squashed(parts, message), tree, p.TargetRevision)
}

// squashed credits every author but the first in a trailer.
func squashed(parts []git.Description, message string) git.Description {
	whole := parts[0]
	var messages, trailers []string
	for _, part := range parts {
		messages = append(messages, strings.TrimSpace(part.Message))
		trailer := "Co-authored-by: " + part.Name + " <" + part.Email + ">"
		if !strings.EqualFold(part.Email, whole.Email) && !slices.Contains(trailers, trailer) {
			trailers = append(trailers, trailer)
		}
	}
	if message != "" {
		messages = []string{strings.TrimSpace(message)}
	}
	if len(trailers) > 0 {
		messages = append(messages, strings.Join(trailers, "\n"))
	}
	whole.Message = strings.Join(messages, "\n\n") + "\n"
	return whole
}

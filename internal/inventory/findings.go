package inventory

import (
	"fmt"
	"slices"

	"worktree-care/internal/folder"
	"worktree-care/internal/policy"
)

// maxItems is how many paths a finding names.
const maxItems = 20

// pathFindings words each finding that is about a path. The detail is a format that takes the path.
var pathFindings = map[policy.Reason]struct{ detail, next string }{
	policy.Nested: {"holds another repository, %s", "move that repository out, or delete it"},
	policy.Submodule: {
		"submodule %s has worktrees or an operation under way",
		"remove the submodule's worktrees and finish its operation",
	},
	policy.Mount: {"something is mounted at %s", "unmount it"},
	policy.Undeletable: {
		"you cannot archive or delete %s",
		"give yourself access to it, or delete it as its owner" + folder.PinnedAdvice,
	},
}

func (s *classifier) addFinding(reason policy.Reason, rel string) {
	addFinding(s.FileFindings, reason, rel)
}

func addFinding(findings policy.Findings, reason policy.Reason, rel string) {
	finding, seen := findings[reason]
	if !seen {
		words := pathFindings[reason]
		finding = policy.Finding{Detail: fmt.Sprintf(words.detail, rel), Next: words.next}
	}
	if len(finding.Items) < maxItems {
		finding.Items = append(slices.Clip(finding.Items), rel)
	}
	findings[reason] = finding
}

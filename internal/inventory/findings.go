package inventory

import (
	"fmt"
	"slices"

	"worktree-care/internal/policy"
)

// maxItems is how many paths a finding names.
const maxItems = 20

// wording has, for each finding about a path, its detail and what would change it.
var wording = map[policy.Reason][2]string{
	policy.Nested:      {"holds another repository, %s", "move that repository out, or delete it"},
	policy.Submodule:   {"submodule %s has worktrees or an operation under way", "remove the submodule's worktrees and finish its operation"},
	policy.Mount:       {"something is mounted at %s", "unmount it"},
	policy.Undeletable: {"you cannot archive or delete %s", "give yourself access to it, or delete it as its owner"},
}

func (s *classifier) find(reason policy.Reason, rel string) {
	addFinding(s.FileFindings, reason, rel)
}

func addFinding(findings policy.Findings, reason policy.Reason, rel string) {
	finding, seen := findings[reason]
	if !seen {
		finding = policy.Finding{Detail: fmt.Sprintf(wording[reason][0], rel), Next: wording[reason][1]}
	}
	if len(finding.Items) < maxItems {
		finding.Items = append(slices.Clip(finding.Items), rel)
	}
	findings[reason] = finding
}

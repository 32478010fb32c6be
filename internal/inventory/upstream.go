package inventory

import (
	"slices"
	"strings"

	"worktree-care/internal/git"
)

// UpstreamGone reports whether the branch follows one that a fetch has pruned, as after its pull request was
// closed. It is false for a remote that is not fetched whole, where a missing ref tells nothing.
func (w *Worktree) UpstreamGone() bool {
	if w.Branches.Refs[git.BranchPrefix+w.Head.Branch].Commit == "" {
		return false
	}
	config := w.Repo.Config
	remote := config.String("branch."+w.Head.Branch+".remote", "")
	upstream, isBranch := strings.CutPrefix(config.String("branch."+w.Head.Branch+".merge", ""), git.BranchPrefix)
	tracking := git.RemotePrefix + remote + "/"
	fetchedWhole := slices.ContainsFunc(config.All("remote."+remote+".fetch"), func(refspec git.Setting) bool {
		return strings.TrimPrefix(refspec.Value, "+") == git.BranchPrefix+"*:"+tracking+"*"
	})
	return isBranch && fetchedWhole && w.Branches.Refs[tracking+upstream].Commit == ""
}

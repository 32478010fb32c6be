package cli

import (
	"cmp"
	"fmt"
	"runtime/debug"

	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

// The build scripts set these.
var (
	release = "development"
	commit  = ""
)

func (a *app) version() error {
	built := cmp.Or(commit, revisionOfBuild())
	return a.report(versionResponse{Commit: text.OrNil(built), Version: release}, func() {
		a.out.Line(ui.Plain, "%s", versionLine())
	})
}

func versionLine() string {
	return fmt.Sprintf("git-worktree-care %s (commit %s)", release, cmp.Or(commit, revisionOfBuild(), "unknown"))
}

func revisionOfBuild() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return ""
	}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			return setting.Value
		}
	}
	return ""
}

// versionResponse says which build this is.
type versionResponse struct {
	Commit  *text.Raw `json:"commit"`
	Version string    `json:"version"`
}

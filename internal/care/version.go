package care

import (
	"worktree-care/internal/text"
)

// VersionResponse says which build this is.
type VersionResponse struct {
	Commit  *text.Raw `json:"commit"`
	Version string    `json:"version"`
}

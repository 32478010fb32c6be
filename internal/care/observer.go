package care

import (
	"worktree-care/internal/care/pass"
	"worktree-care/internal/care/reopen"
	"worktree-care/internal/catalog"
	"worktree-care/internal/invocation"
	"worktree-care/internal/plan"
)

// Observer is told what a command meets while it works.
type Observer interface {
	invocation.Observer
	catalog.Observer
	plan.Observer
	pass.Observer
	reopen.Observer
}

package setup

import (
	"worktree-care/internal/agent"
)

// checkShimWorks tells a shim that is only installed from one that its agent runs. Content is that of its file.
func (d *Doctor) checkShimWorks(a agent.Agent, content []byte) {
	if a.Shim.Lines != nil { // it only asks for a pass, and never runs the program
		return
	}
	blocked := a.Shim.Blocked != nil && d.Failed("shims", a.Shim.Blocked(d.Dirs, content))
	switch last := d.Dirs.Called(a.Name).Time(); {
	case !last.IsZero():
		d.report("shims", OK, "", "%s last called %s", a.Name, ago(last))
	case !blocked:
		fix := "start a new session of " + a.Name + ", send a prompt, and run this again"
		d.report("shims", Advice, fix, "%s has never called its shim", a.Name)
	}
}

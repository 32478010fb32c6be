package setup

import (
	"bytes"
	"time"

	"worktree-care/internal/agent"
	"worktree-care/internal/inuse"
	"worktree-care/internal/text"
)

// checkShimWorks tells a shim that is only installed from one that its agent runs. Content is that of its file.
func (d *Doctor) checkShimWorks(a agent.Agent, content []byte) {
	if a.Shim.Lines != nil { // it only asks for a pass, and never runs the program
		return
	}
	if isOutdated(a.Shim, content) {
		fix := text.Command("install") + " --agents=" + a.Name
		d.report("shims", Advice, fix, "the shim of %s works, but lacks some of what this version installs", a.Name)
	}
	blocked := a.Shim.Blocked != nil && d.Failed("shims", a.Shim.Blocked(d.Dirs, content))
	switch last := d.lastCall(a); {
	case !last.IsZero():
		d.report("shims", OK, "", "%s last called %s", a.Name, ago(last))
	case !blocked:
		fix := "start a new session of " + a.Name + ", send a prompt, and run this again"
		d.report("shims", Advice, fix, "%s has never called its shim", a.Name)
	}
}

func isOutdated(shim *agent.Shim, content []byte) bool {
	if shim.JSON == nil {
		return shim.IsEarlierPlugin != nil && shim.IsEarlierPlugin(content)
	}
	f, err := parseJSONFile(content)
	if err != nil {
		return false
	}
	for _, event := range shim.JSON.Events() {
		entries := f.root.Find("/hooks/" + event)
		if entries == nil || !bytes.Contains(entries.Pack(), []byte(agent.SessionScript)) {
			return true
		}
	}
	return false
}

// lastCall goes by the leases if there is no stamp, which an earlier release did not set.
func (d *Doctor) lastCall(a agent.Agent) time.Time {
	last := d.Dirs.Called(a.Name).Time()
	if !last.IsZero() {
		return last
	}
	leases, _ := inuse.Leases{Dirs: d.Dirs}.List() // checkSessions reports one that cannot be read
	for _, lease := range leases {
		if string(lease.Agent) == a.Name && lease.LastEvent.After(last) {
			last = lease.LastEvent
		}
	}
	return last
}

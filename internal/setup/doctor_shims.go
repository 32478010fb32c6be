package setup

import (
	"bytes"
	"strings"

	"golang.org/x/sys/unix"

	"worktree-care/internal/agent"
	"worktree-care/internal/text"
)

// CheckShims checks the agents' shims, and the scripts that they and git's hooks call.
// Both are reported under the check named "shims".
func (d *Doctor) CheckShims() {
	if Installed(d.Dirs) {
		d.checkScripts()
		d.checkStateIsWritable()
	}
	var installedFor []string
	for _, a := range agent.Installable() {
		installed := d.checkShim(a)
		if installed {
			installedFor = append(installedFor, a.Name)
		}
	}
	if len(installedFor) > 0 {
		d.report("shims", OK, "", "installed for %s", strings.Join(installedFor, ", "))
	}
	d.okIfSilent("shims", "no agent was found")
}

func (d *Doctor) checkShim(a agent.Agent) (installed bool) {
	shim := shimEdit(d.Dirs, a)
	fix := text.Command("install") + " --agents=" + a.Name
	current, err := readFile(shim.path)
	if err == nil && shim.syntax == jsonHooks {
		_, err = shim.add(current.content) // only to see whether an install would accept the file
	}
	switch {
	case err != nil:
		d.report("shims", Problem, "mend that file, then: "+fix, "%s cannot be used: %v", text.Tilde(shim.path), err)
	case mentionsScripts(current.content):
		d.checkShimWorks(a, current.content)
		return true
	case inLedger(d.Dirs, shim.path):
		d.report("shims", Problem, fix, "%s has lost its shim", text.Tilde(shim.path))
	case a.Present(d.Dirs):
		d.report("shims", Advice, fix, "%s is here and has no shim", a.Name)
	}
	return false
}

func (d *Doctor) checkScripts() {
	fix := text.Command("install")
	for _, name := range scriptNames {
		path := scriptPath(d.Dirs, name)
		if err := unix.Access(path, unix.R_OK|unix.X_OK); err != nil {
			d.report("shims", Problem, fix, "%s is gone or cannot be run", text.Tilde(path))
		}
	}
	pass, _ := readFile(scriptPath(d.Dirs, "pass")) // the loop above reports one that cannot be read
	if pass.exists && !bytes.Equal(pass.content, scriptContent(d.Dirs, "pass")) {
		d.report("shims", Advice, fix, "the hooks' scripts are for another version, HOME or GIT_CONFIG_GLOBAL, "+
			"and may start no pass from this shell")
	}
	if programMoved(d.Dirs) {
		d.report("shims", Problem, fix, "the hooks name a program that has moved, and find it only where it is on PATH")
	}
}

// checkStateIsWritable checks that the "pass" script can touch the stamp "now", by which it tells the time.
func (d *Doctor) checkStateIsWritable() {
	now := d.Dirs.Now()
	stampIsReadOnly := now.IsSet() && !canWrite(string(now))
	if stampIsReadOnly || !canWrite(d.Dirs.State) {
		fix := "make it writable, and run `" + text.Command("install") + "`"
		const format = "the state folder %s is gone or read-only, so hooks never start a pass"
		d.report("shims", Problem, fix, format, text.Tilde(d.Dirs.State))
	}
}

package setup

import (
	"path/filepath"

	"worktree-care/hooks"
	"worktree-care/internal/agent"
	"worktree-care/internal/state"
)

// skillEdits write the file that tells agents of this program, in each place where some agent looks for skills.
func skillEdits(dirs state.Dirs) []edit {
	const name = "SKILL.md"
	var edits []edit
	for _, folder := range agent.SkillFolders(dirs) {
		edits = append(edits, edit{
			path:   filepath.Join(folder, state.Program, name),
			what:   "skill",
			syntax: wholeFile,
			mode:   0o644,
			add:    func([]byte) ([]byte, error) { return hooks.Fill(name), nil },
		})
	}
	return edits
}

func (in *Installer) installSkill() {
	for _, skill := range skillEdits(in.Dirs) {
		in.keepGoing(in.apply(skill))
	}
}

func (in *Installer) uninstallSkill() {
	for _, skill := range skillEdits(in.Dirs) {
		in.keepGoing(in.revert(skill))
	}
}

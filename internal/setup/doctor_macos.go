package setup

import (
	"runtime"

	"worktree-care/internal/config"
	"worktree-care/internal/folder"
	"worktree-care/internal/inventory"
	"worktree-care/internal/text"
)

// checkPurgeable explains a pressure that Finder does not show. Only Apple's frameworks can tell how much
// of a disk is purgeable.
func (d *Doctor) checkPurgeable(groups []inventory.Group) {
	if runtime.GOOS != "darwin" {
		return
	}
	for _, group := range groups {
		disk, _ := folder.DiskOf(group.Repo.Path) // one that cannot be measured counts as empty
		if group.Repo.Settings.PressureAt(config.Fill{UsedPercent: disk.UsedPercent, Free: disk.Free}) == config.Normal {
			continue
		}
		const fix = "if Finder shows plenty of room, raise worktreeCare.highPressure and worktreeCare.criticalPressure"
		const format = "waits are shorter, as %s has only %s free; purgeable files and local snapshots count as used"
		d.report("config", Advice, fix, format, disk.Mount, text.Size(disk.Free))
	}
}

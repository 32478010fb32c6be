package report

import (
	"fmt"
	"slices"

	"worktree-care/internal/config"
	"worktree-care/internal/folder"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/scope"
	"worktree-care/internal/text"
)

// Disk is a file system, measured as df does.
type Disk struct {
	Mount       text.Raw        `json:"mount"`
	Total       int64           `json:"total"`
	Free        int64           `json:"free"`
	UsedPercent float64         `json:"used_percent"`
	Pressure    config.Pressure `json:"pressure"`

	InodesUsedPercent float64 `json:"-"`
}

// Fullness says how full it is. It names the inodes if they are what it is short of.
func (d Disk) Fullness() string {
	if d.Pressure != config.Normal && d.InodesUsedPercent > d.UsedPercent {
		return fmt.Sprintf("%.0f%% full (%.0f%% of its inodes)", d.UsedPercent, d.InodesUsedPercent)
	}
	return fmt.Sprintf("%.0f%% full", d.UsedPercent)
}

func (s *Service) diskOf(disk folder.Disk, settings config.Settings) Disk {
	return Disk{
		Mount:       text.Raw(disk.Mount),
		Total:       disk.Total,
		Free:        disk.Free,
		UsedPercent: disk.UsedPercent,
		Pressure:    s.planner.PressureOn(disk, settings),

		InodesUsedPercent: disk.InodesUsedPercent,
	}
}

// disksOf lists the disks of the worktrees, and that of each repository which has none.
func (s *Service) disksOf(sc scope.Scope, assessed []reclaim.Assessment) []Disk {
	disks := []Disk{}
	add := func(disk folder.Disk, settings config.Settings) {
		listed := slices.ContainsFunc(disks, func(other Disk) bool { return string(other.Mount) == disk.Mount })
		if disk.Mount != "" && !listed {
			disks = append(disks, s.diskOf(disk, settings))
		}
	}
	for _, a := range assessed {
		add(a.Worktree.Disk, a.Worktree.Settings)
	}
	for _, g := range sc.Groups {
		if len(g.Worktrees) == 0 {
			disk, _ := folder.DiskOf(g.Repo.Path) // one that cannot be measured is left out
			add(disk, g.Repo.Settings)
		}
	}
	return disks
}

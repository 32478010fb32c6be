package policy

import (
	"time"

	"worktree-care/internal/config"
)

// PassesOn reports whether automatic passes may act under all of the settings. A misspelt key turns
// them off, since it may have been meant to protect something.
func PassesOn(settings ...config.Settings) bool {
	for _, s := range settings {
		if !s.AutoCleanup || s.Misspelt != nil {
			return false
		}
	}
	return true
}

// PassDue reports whether a repository's interval, which began that long ago, is over on any of its disks.
func PassDue(s config.Settings, pressures []config.Pressure, since time.Duration) bool {
	wait := config.Never
	for _, pressure := range pressures {
		wait = min(wait, s.PassInterval.At(pressure))
	}
	clockSetBack := since < 0
	return PassesOn(s) && wait != config.Never && (since >= wait || clockSetBack)
}

//go:build !faults

// Package failpoint names the instants at which the crash and race tests interfere.
// Without the build tag "faults" it compiles to nothing.
package failpoint

// Reached marks the instant before a change to the disk.
func Reached(string) {}

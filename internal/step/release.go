//go:build !faults

// Package step names the instants at which the crash and race tests interfere.
// Without the build tag "faults" it compiles to nothing.
package step

// Reached marks the instant before a change to the disk.
func Reached(string) {}

package config

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

// Budget is the most that a repository's linked worktrees should be. A zero field sets no limit.
type Budget struct {
	Size      int64
	Worktrees int
}

// IsSet reports whether it has a limit.
func (b Budget) IsSet() bool { return b != Budget{} }

func meansNoLimit(value string) bool {
	return slices.Contains([]string{"", "none", "never", "unlimited", "off", "false"}, strings.ToLower(value))
}

// parseMaxWorktrees refuses 0, which is no limit to some and no worktree to others.
func parseMaxWorktrees(value string) (int, error) {
	if meansNoLimit(value) {
		return 0, nil
	}
	n, err := strconv.Atoi(value)
	if err != nil || n < 1 {
		return 0, errors.New("write a whole number from 1 up, or none for no limit")
	}
	return n, nil
}

// parseMaxSize refuses a size such as 20, whose unit was surely forgotten.
func parseMaxSize(value string) (int64, error) {
	if meansNoLimit(value) {
		return 0, nil
	}
	size, err := ParseSize(value)
	if err != nil || size < 1024 {
		return 0, errors.New("write a size with its unit, such as 20g, or none for no limit")
	}
	return size, nil
}

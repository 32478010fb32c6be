// Package input_test gives the program archives, repositories and names that it must not trust.
package input_test

import (
	"testing"

	"worktree-care/test/sandbox"
)

func TestMain(m *testing.M) { sandbox.Main(m) }

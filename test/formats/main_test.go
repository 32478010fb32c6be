// Package formats_test holds the program to the formats that it has published.
package formats_test

import (
	"testing"

	"worktree-care/test/sandbox"
)

func TestMain(m *testing.M) { sandbox.Main(m) }

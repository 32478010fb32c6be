package folder

import (
	"errors"
	"os"
)

// keepAccessTime is no flag, since macOS has none for that.
const keepAccessTime = 0

// CanShare is false: APFS clones a file only under a new name, so a write to the old one could be lost.
func CanShare(string) bool { return false }

func shareRange(_, _ *os.File, _, _ int64) error { return errors.ErrUnsupported }

func extentsOf(*os.File) ([]placedExtent, error) { return nil, errors.ErrUnsupported }

package folder

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"worktree-care/internal/text"
)

// TempPrefix starts the name of every entry that this program puts among a user's files for a moment.
const TempPrefix = ".worktree-care-"

// SavedTime is the mtime of a folder from before we changed its entries. That time tells when somebody
// last worked there, so we put it back.
type SavedTime struct {
	Dir      text.Raw   `toml:"dir"`
	Modified time.Time  `toml:"modified"`
	Ours     []text.Raw `toml:"ours"`   // the names that we make or take
	Others   string     `toml:"others"` // a digest of the rest
}

// SaveTime notes the mtime of dir, in which we are about to make or take the named entries.
func SaveTime(dir string, ours ...string) (SavedTime, error) {
	info, err := os.Lstat(dir)
	if err != nil {
		return SavedTime{}, err
	}
	saved := SavedTime{Dir: text.Raw(dir), Modified: info.ModTime(), Ours: text.Raws(ours)}
	saved.Others, err = saved.digestOfOthers()
	return saved, err
}

// PutBack sets the time again, unless somebody else has made, deleted or renamed an entry meanwhile.
// Where it fails, the worktree only looks used, and stays longer.
func (s SavedTime) PutBack() {
	if others, err := s.digestOfOthers(); err == nil && others == s.Others {
		_ = os.Chtimes(string(s.Dir), time.Time{}, s.Modified)
	}
}

func (s SavedTime) digestOfOthers() (string, error) {
	entries, err := os.ReadDir(string(s.Dir))
	h := xxhash.New()
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), TempPrefix) && !slices.Contains(s.Ours, text.Raw(entry.Name())) {
			fmt.Fprintf(h, "%s/", entry.Name())
		}
	}
	return fmt.Sprintf("%x", h.Sum64()), err
}

package reclaim

import (
	"path/filepath"
	"strings"

	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/state"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// phase tells the next command what to do with work that was cut short.
type phase string

const (
	archiving  phase = "archive" // nothing is deleted yet: roll back
	deleting   phase = "delete"  // the archive is verified and the folder checked: finish
	refilling  phase = "refill"  // something new turned up while deleting: make the folder whole again
	returning  phase = "return"  // it is whole again: put it back
	parking    phase = "park"    // build output is being moved to the trash: roll back
	trimming   phase = "trim"    // the trash is checked: delete it
	draining   phase = "drain"   // the trash is checked and its first batch stored: store the rest, and delete it
	undraining phase = "undrain" // something new turned up in the trash: make it whole, and put it back
	unpacking  phase = "unpack"  // a dependency folder or a stray is being built aside: delete what is staged
	restoring  phase = "restore" // finish if the worktree is in place, else roll back
	creating   phase = "create"  // keep a new worktree if it is whole, else roll back
	erasing    phase = "erase"   // finish deleting an archive
	shedding   phase = "shed"    // finish deleting the dependency folders that an archive's manifest gives up
)

// journalEntry describes one transaction. It is written before the first change and deleted after
// the last, and the lock of its Path is held all that time.
type journalEntry struct {
	Phase   phase      `toml:"phase"`
	Token   string     `toml:"token"` // is in the name of everything temporary that the transaction makes
	Path    text.Raw   `toml:"path"`
	GitDir  text.Raw   `toml:"git_dir"`
	Admin   text.Raw   `toml:"admin"`
	Archive text.Raw   `toml:"archive"`
	Parts   []text.Raw `toml:"parts"`    // the build output of a trim, relative to Path
	HadRefs bool       `toml:"had_refs"` // the repository of a restore had the archive's refs before
	// Disks are those that the work changes. While one is not mounted, the work waits.
	Disks []placeOnDisk `toml:"disk,omitempty"`
	// Run is the log's name for the command that began the work.
	Run string `toml:"run,omitempty"`
	// InPlace is a folder that is deleted where it stands, since overlayfs cannot rename one of a lower layer.
	InPlace bool `toml:"in_place,omitempty"`
	// Outside is the compiler output outside the worktree that goes with a trim or a removal.
	Outside []outsidePart `toml:"outside,omitempty"`
	// Moved are the linked folders that a removal moves into its archive.
	Moved []movedFolder `toml:"moved,omitempty"`
	// Times are those of the folders in a worktree whose entries the transaction changes.
	Times []folder.SavedTime `toml:"time,omitempty"`

	// The record that goes or comes with the worktree, and the branch that is made for a new one.
	RecordID string   `toml:"record_id"`
	Record   text.Raw `toml:"record"`
	Branch   text.Raw `toml:"branch"`
	Base     git.OID  `toml:"base,omitempty"` // where that branch starts
}

const tokenDigits = 12

func newEntry(first phase, gitDir string, w git.Worktree) journalEntry {
	entry := journalEntry{
		Phase:  first,
		Token:  state.RandomHex(tokenDigits),
		Path:   text.Raw(w.Path),
		GitDir: text.Raw(gitDir),
		Admin:  text.Raw(w.Admin),
	}
	parent := filepath.Dir(w.Path)
	if _, err := git.DirOf(git.CheckoutOf(parent)); err == nil { // it lies inside another linked worktree
		entry.saveTime(parent, filepath.Base(w.Path))
	}
	return entry
}

// hasValidToken keeps a damaged entry from naming folders that are not ours.
func (j journalEntry) hasValidToken() bool {
	return len(j.Token) == tokenDigits && strings.Trim(j.Token, "0123456789abcdef") == ""
}

func (j journalEntry) worktree() git.Worktree {
	return git.Worktree{Path: string(j.Path), Admin: string(j.Admin)}
}

func (j journalEntry) tempName() string { return folder.TempPrefix + j.Token }

// stagingDir is where the worktree's folder is while it is being deleted or built.
func (j journalEntry) stagingDir() string {
	if j.InPlace {
		return string(j.Path)
	}
	return filepath.Join(filepath.Dir(string(j.Path)), j.tempName())
}

// pathRetaken reports whether something new stands where the worktree was.
func (j journalEntry) pathRetaken() bool { return !j.InPlace && fileio.Exists(string(j.Path)) }

// saveTime sees to it that making or taking the named entries of dir is no sign of life there.
func (j *journalEntry) saveTime(dir string, names ...string) {
	if saved, err := folder.SaveTime(dir, names...); err == nil {
		j.Times = append(j.Times, saved)
	}
}

func (j journalEntry) putTimesBack() {
	for _, saved := range j.Times {
		saved.PutBack()
	}
}

// updateRecord makes the record agree with how the transaction ended. It runs before the entry is
// closed, so a record goes only once its folder has, and comes back whenever its folder does.
func (j journalEntry) updateRecord() error {
	if j.RecordID == "" {
		return nil
	}
	records := task.Store{GitDir: string(j.GitDir)}
	path, _ := git.WorktreeOf(string(j.Admin)) // "" if the admin folder is gone
	listed := path == string(j.Path)
	switch {
	case listed && j.Phase == restoring:
		return records.Revive(j.worktree(), j.RecordID, []byte(j.Record))
	case !listed && j.Phase == deleting:
		return records.Delete(j.RecordID)
	}
	return nil
}

package folder

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// Merge moves the tree at from to the path to, even if someone has made a folder there.
// Where both have a file of one name, ours arrives with the suffix added. Nothing is left at from.
func Merge(from, to, suffix string) error {
	return merger{clashSuffix: suffix}.move(from, to)
}

// FillIn moves each entry of the tree at from that the tree at to lacks.
// The others stay at from, for the caller to delete.
func FillIn(from, to string) error {
	return merger{leaveClashes: true}.move(from, to)
}

// A merger moves one tree into another, and never replaces an entry.
// Two entries clash when they have one name and are not both folders.
type merger struct {
	leaveClashes bool   // our entry stays where it is
	clashSuffix  string // otherwise it moves, with this added to its name
}

func (m merger) move(from, to string) error {
	err := RenameReadOnly(from, to)
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	ours, err := os.Lstat(from)
	if err != nil {
		return err
	}
	theirs, err := os.Lstat(to)
	if err == nil && ours.IsDir() && theirs.IsDir() {
		return m.moveEntries(from, to, ours)
	}
	if m.leaveClashes {
		return err
	}
	return RenameReadOnly(from, to+m.clashSuffix)
}

// moveEntries moves what is in one folder into another, which gets the mode and time in ours.
func (m merger) moveEntries(from, to string, ours fs.FileInfo) error {
	grantOwnerAccess(from)
	grantOwnerAccess(to)
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	// A .git file goes first: after a crash, it shows that the move had begun.
	if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".git" }); i > 0 {
		entries[0], entries[i] = entries[i], entries[0]
	}
	for _, entry := range entries {
		if err := m.move(from+"/"+entry.Name(), to+"/"+entry.Name()); err != nil {
			return err
		}
	}
	// The folder that was there may be someone else's, and then keeps its own mode and time.
	_ = os.Chmod(to, ours.Mode())
	_ = os.Chtimes(to, ours.ModTime(), ours.ModTime())
	if m.leaveClashes {
		return nil
	}
	return os.Remove(from)
}

// grantOwnerAccess lets us list and change a folder. If it cannot, the renames that follow report why.
func grantOwnerAccess(dir string) {
	if unix.Access(dir, unix.R_OK|unix.W_OK|unix.X_OK) == nil {
		return
	}
	if info, err := os.Lstat(dir); err == nil {
		_ = os.Chmod(dir, info.Mode()|0o700)
	}
}

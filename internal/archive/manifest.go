// Package archive writes, verifies, restores and expires archives of worktrees.
//
// One rule does the work: every entry of the folder is listed compiler output, or has the same raw
// bytes as something that the archive keeps alive, or is in the store.
package archive

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/git"
	"worktree-care/internal/policy"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
	"worktree-care/internal/trimnote"
)

// The files of an archive's folder.
const (
	manifestName = "manifest.toml"
	filesName    = "files.tar.zst" // only in format 1
	bundleName   = "commits.bundle"
)

// Manifest describes an archive. It is written last, so a folder without one is no archive.
type Manifest struct {
	ID      string        `toml:"id"`
	Kind    Kind          `toml:"kind,omitempty"`
	Created time.Time     `toml:"created"`
	Reason  policy.Reason `toml:"reason"`

	Repository    text.Raw         `toml:"repository"`
	GitDir        text.Raw         `toml:"git_dir"`
	ObjectFormat  git.ObjectFormat `toml:"object_format"`
	RefFormat     git.RefFormat    `toml:"ref_format"`
	Path          text.Raw         `toml:"path"`
	AdminName     text.Raw         `toml:"admin_name"`
	FolderMissing bool             `toml:"folder_missing"` // only the admin folder was left to archive

	Branch    text.Raw    `toml:"branch"`
	Head      git.OID     `toml:"head"`
	Fork      git.OID     `toml:"fork"`       // where its own commits begin, if it has any
	IndexTree git.OID     `toml:"index_tree"` // has the bytes of the files that are not stored
	Work      policy.Work `toml:"work"`
	Summary   text.Raw    `toml:"summary"`
	Subjects  []text.Raw  `toml:"subjects"` // of the newest commits that are in no base
	Dropped   []text.Raw  `toml:"dropped"`  // the folders that a restore does not bring back
	Stored    int64       `toml:"stored_bytes"`

	// What the worktree and its admin folder took of the disk, without build output. Both are 0 before format 3.
	DiskBytes   int64 `toml:"disk_bytes,omitzero"`
	DiskEntries int64 `toml:"disk_entries,omitzero"`
	// Where the disks of Path and of GitDir were mounted. Both are "" before format 3.
	Mount    text.Raw `toml:"mount,omitempty"`
	GitMount text.Raw `toml:"git_mount,omitempty"`
	// RestoredFrom has the ids of the archives that had been restored into the worktree.
	RestoredFrom []string `toml:"restored_from,omitempty"`
	// The record of a managed worktree, which goes and comes back with it.
	RecordID string   `toml:"record_id"`
	Record   text.Raw `toml:"record"`

	// PieceBytes is the size of its pieces, which other archives may share.
	PieceBytes int64 `toml:"piece_bytes"`
	// Partial is set while a trim has stored only some of its batches.
	Partial bool `toml:"partial,omitempty"`

	IsOnlyCopy bool `toml:"sole_copy"`
	// The settings of the time, for when the repository can no longer be asked.
	Expiry         time.Duration `toml:"expiry"`
	SoleCopyExpiry time.Duration `toml:"sole_copy_expiry"`

	WorktreeConfig bool              `toml:"worktree_config"` // extensions.worktreeConfig was on
	Needs          []git.OID         `toml:"needs"`           // commits that a repository must have for a restore
	Refs           []Pair            `toml:"ref"`             // the archive's own
	WorktreeRefs   []Pair            `toml:"worktree_ref"`
	BranchConfig   []Pair            `toml:"branch_config"`
	Submodules     []Submodule       `toml:"submodule"`
	Missing        []trimnote.Folder `toml:"missing"` // says more of each of Dropped, since format 2
	Dependencies   []Dependency      `toml:"dependency"`
	Files          Part              `toml:"files,omitempty"` // only in format 1
	Pieces         *Part             `toml:"pieces"`          // since format 2
	Bundle         *Part             `toml:"bundle"`

	Kept     *Kept     `toml:"kept"`
	OnlyCopy *OnlyCopy `toml:"only_copy"` // nil in version 1
	Twins    []Twin    `toml:"twin"`
	Sessions []Session `toml:"session,omitempty"` // newest first
}

// Pair is a ref with its object, or a config key with its value.
type Pair struct {
	Name  text.Raw `toml:"name"`
	Value text.Raw `toml:"value"`
}

// Submodule ties a folder of the worktree to one of the admin folder.
type Submodule struct {
	Path   text.Raw `toml:"path"`
	GitDir text.Raw `toml:"git_dir"`
}

// Part identifies a file of the archive.
type Part struct {
	Size   int64  `toml:"size"`
	SHA256 string `toml:"sha256"`
}

var manifestFormat = state.Format[Manifest]{Name: "manifest", Version: 3}

// checksumLine ends a manifest, and covers all before it.
func checksumLine(body []byte) string { return fmt.Sprintf("# sha256 %x\n", sha256.Sum256(body)) }

// Archive is an archive on disk.
type Archive struct {
	Manifest
	Dir string

	written   *Manifest // the manifest on disk, if relocate has since changed its paths in memory
	takenOver []StoredDependency
	listed    *checkedList // the list of pieces, once a stream has been read
	newPieces int64        // the disk space of the pieces that this command added for it
	lostHead  git.OID      // set only in a stand-in (see Restorable): the HEAD that was archived
}

// NewID makes the name of an archive, such as 20261225-4f9a01bc.
func NewID() string { return time.Now().UTC().Format("20060102-") + state.RandomHex(8) }

// IsID reports whether s has the form that NewID gives.
func IsID(s string) bool {
	return len(s) == 17 && s[8] == '-' && strings.Trim(s[:8]+s[9:], "0123456789abcdef") == ""
}

func (a *Archive) file(name string) string { return filepath.Join(a.Dir, name) }

func (a *Archive) writeManifest() error {
	body, err := manifestFormat.Encode(a.Manifest)
	if err != nil {
		return err
	}
	return fileio.WriteFile(a.file(manifestName), append(body, checksumLine(body)...))
}

// Load reads the archive in dir.
func Load(dir string) (*Archive, error) {
	a, err := loadAsStored(dir)
	if err == nil {
		a.noteGoneFolders()
	}
	return a, err
}

// Reload takes in what has become of the dependency folders since Load. It needs the archive's lock.
func (a *Archive) Reload() error {
	now, err := Load(a.Dir)
	if err != nil {
		return err
	}
	a.Dependencies = now.Dependencies
	a.Dropped = now.Dropped
	a.Missing = now.Missing
	return nil
}

// amendManifest writes the manifest in dir anew, all at once and in the current format, after a change.
func amendManifest(dir string, change func(stored *Archive) error) error {
	stored, err := loadAsStored(dir)
	if err != nil {
		return err
	}
	if err := change(stored); err != nil {
		return err
	}
	return stored.writeManifest()
}

func loadAsStored(dir string) (*Archive, error) {
	a := &Archive{Dir: dir}
	data, err := fileio.ReadFile(a.file(manifestName), state.MaxRecord)
	if err != nil {
		return nil, err
	}
	a.Manifest, err = parseManifest(a.file(manifestName), data)
	if err == nil && a.ID != filepath.Base(dir) {
		err = errors.New("its id is not the name of its folder")
	}
	if err != nil && !fault.Is(err, state.NewerFormat) {
		err = damaged(dir, manifestName, err)
	}
	return a, err
}

func parseManifest(path string, data []byte) (Manifest, error) {
	if err := state.CheckNesting(data); err != nil {
		return Manifest{}, err
	}
	m, err := manifestFormat.Decode(path, data)
	data = bytes.TrimSpace(data)
	end := bytes.LastIndexByte(data, '\n') + 1
	// A newer format may have another checksum. Otherwise, a wrong one explains any other failure.
	switch {
	case fault.Is(err, state.NewerFormat):
		return m, err
	case checksumLine(data[:end]) != string(data[end:])+"\n":
		return m, errors.New("its checksum does not match")
	case err != nil:
		return m, err
	}
	for i, ref := range m.Refs {
		m.Refs[i].Name = text.Raw(currentRefName(string(ref.Name)))
	}
	return m, m.validate()
}

// validate checks each value that becomes a path, a ref or an argument of git.
func (m Manifest) validate() error {
	adminName := string(m.AdminName)
	isWorktree := m.Kind == OfWorktree && m.Head.Valid() && m.IndexTree.Valid() && len(m.Refs) > 0
	isTrim := m.Kind == OfTrim && m.Pieces != nil
	isStray := m.Kind == OfStray && m.Pieces != nil && m.Bundle == nil
	ok := IsID(m.ID) && (isWorktree || isTrim || isStray) &&
		filepath.IsAbs(string(m.Path)) && filepath.IsAbs(string(m.GitDir)) &&
		filepath.IsLocal(adminName) && filepath.Base(adminName) == adminName && adminName != "."
	for _, id := range m.Needs {
		ok = ok && id.Valid()
	}
	for _, ref := range slices.Concat(m.Refs, m.WorktreeRefs) { // which git reads from a stream
		ok = ok && !strings.ContainsAny(string(ref.Name), "\x00\n ")
	}
	for _, ref := range m.Refs {
		ok = ok && git.OID(ref.Value).Valid() && OwnerOf(string(ref.Name)) == m.ID
	}
	for _, ref := range m.WorktreeRefs {
		ok = ok && git.OID(ref.Value).Valid() && git.IsOwnRef(string(ref.Name))
	}
	for _, s := range m.Submodules {
		ok = ok && filepath.IsLocal(string(s.Path)) && filepath.IsLocal(string(s.GitDir))
	}
	for _, d := range m.Dependencies {
		path := string(d.Path)
		ok = ok && filepath.IsLocal(path) && filepath.Clean(path) == path && path != "."
	}
	if !ok {
		return errors.New("it holds a value that no archive has")
	}
	return nil
}

// Damaged is the code of the error for an archive that does not match its checksums.
const Damaged = "archive-damaged"

func damaged(dir, part string, cause error) error {
	return fault.Failed(Damaged, "%s is damaged: %w", filepath.Join(dir, part), cause).
		Next("put that file back from a backup; `man git-worktree-care-archives` shows how to save the rest by hand")
}

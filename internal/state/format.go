package state

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/BurntSushi/toml"

	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
)

// MaxRecord is the most that is read of a manifest, record, lease or journal entry.
const MaxRecord = 8 << 20

// NewerFormat is the code of the error for a file that a later release wrote.
const NewerFormat = "newer-format"

// Format is a kind of TOML file whose first key is its version.
type Format[T any] struct {
	Name    string
	Version int
}

// Encode spells a value in this format.
func (f Format[T]) Encode(value T) ([]byte, error) {
	out := bytes.NewBufferString(fmt.Sprintf("version = %d\n", f.Version))
	encoder := toml.NewEncoder(out)
	encoder.Indent = ""
	err := encoder.Encode(value)
	return out.Bytes(), err
}

// Decode reads the content of the file at path. A newer version is refused.
func (f Format[T]) Decode(path string, data []byte) (T, error) {
	var value T
	version, err := readVersion(data)
	if err != nil {
		return value, f.damaged(path, err)
	}
	if version > f.Version {
		return value, fault.Failed(NewerFormat,
			"the %s %s has format version %d, and this program reads up to version %d",
			f.Name, path, version, f.Version).Next("upgrade git-worktree-care; the file is left as it is")
	}
	if err := toml.Unmarshal(data, &value); err != nil {
		return value, f.damaged(path, err)
	}
	return value, nil
}

// readVersion reads the version alone, since the other keys of a newer file may have other types.
func readVersion(data []byte) (int, error) {
	if err := CheckNesting(data); err != nil {
		return 0, err
	}
	var header struct {
		Version int `toml:"version"`
	}
	if err := toml.Unmarshal(data, &header); err != nil {
		return 0, err
	}
	if header.Version < 1 {
		return 0, errors.New("it has no version")
	}
	return header.Version, nil
}

func (f Format[T]) damaged(path string, cause error) error {
	return fault.Failed("damaged", "the %s %s is damaged: %w", f.Name, path, cause).
		Next("mend that file, or move it away")
}

// Read loads a file.
func (f Format[T]) Read(path string) (value T, err error) {
	data, err := fileio.ReadFile(path, MaxRecord)
	if err != nil {
		return value, err
	}
	return f.Decode(path, data)
}

// Write stores a file, unless a later release wrote the one that is there.
func (f Format[T]) Write(path string, value T) error {
	if _, err := f.Read(path); fault.Is(err, NewerFormat) {
		return err
	}
	data, err := f.Encode(value)
	if err != nil {
		return err
	}
	return fileio.WriteFile(path, data)
}

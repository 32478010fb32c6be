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
func (f Format[T]) Decode(path string, data []byte) (value T, err error) {
	var header struct {
		Version int `toml:"version"`
	}
	data = fileio.DecodeText(data)
	if err = CheckNesting(data); err == nil {
		err = toml.Unmarshal(data, &header)
	}
	if err == nil && header.Version > f.Version {
		return value, fault.Failed(NewerFormat, "the %s %s has format version %d, and this program reads up to version %d",
			f.Name, path, header.Version, f.Version).Next("upgrade git-worktree-care; the file is left as it is")
	}
	if err == nil && header.Version < 1 {
		err = errors.New("it has no version")
	}
	if err == nil {
		err = toml.Unmarshal(data, &value)
	}
	if err != nil {
		return value, fault.Failed("damaged", "the %s %s is damaged: %w", f.Name, path, err).Next("mend that file, or move it away")
	}
	return value, nil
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

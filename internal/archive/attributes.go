package archive

import (
	"archive/tar"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"worktree-care/internal/fileio"
)

const (
	// attributesPrefix starts the name of a member with the extended attributes of the next one, for
	// when a pax header cannot hold them. It is "MEMBER" NUL, and then "NAME" NUL "HEX" NUL for each.
	attributesPrefix = "attributes/"

	maxAttributesMember = 256 << 20
	// maxPAXAttributes leaves room for the other records in the 1 MiB that tar programs take as a header.
	maxPAXAttributes = 900 << 10
)

// fitPAX reports whether a pax header can hold the attributes.
func fitPAX(attributes map[string]string) bool {
	const framing = len("1000000 " + xattrPrefix + "=\n")
	size := 0
	for name, value := range attributes {
		if strings.Contains(name, "=") {
			return false
		}
		size += framing + len(name) + len(value)
	}
	return size <= maxPAXAttributes
}

// writeAttributes writes the attributes of the member that is to follow it.
func writeAttributes(w *tar.Writer, member string, attributes map[string]string) error {
	body := []byte(member + "\x00")
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		body = fmt.Appendf(body, "%s\x00%x\x00", name, attributes[name])
	}
	header := tar.Header{Name: attributesPrefix + "next", Mode: 0o600, Size: int64(len(body))}
	if err := w.WriteHeader(&header); err != nil {
		return err
	}
	_, err := w.Write(body)
	return err
}

// nextHeader returns the next header, with the attributes of a member before it among its pax records.
func nextHeader(r *tar.Reader) (*tar.Header, error) {
	header, err := r.Next()
	if err != nil || !strings.HasPrefix(header.Name, attributesPrefix) {
		return header, err
	}
	body, err := fileio.ReadAll(r, maxAttributesMember)
	if err != nil {
		return nil, err
	}
	fields := strings.Split(strings.TrimSuffix(string(body), "\x00"), "\x00") // the member, then pairs
	header, err = r.Next()
	if err != nil || header.Name != fields[0] || len(fields)%2 == 0 {
		return nil, errors.New("it holds attributes that fit no entry")
	}
	header.PAXRecords = map[string]string{}
	for pair := range slices.Chunk(fields[1:], 2) {
		value, err := hex.DecodeString(pair[1])
		if err != nil {
			return nil, err
		}
		header.PAXRecords[xattrPrefix+pair[0]] = string(value)
	}
	return header, nil
}

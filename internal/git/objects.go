package git

import (
	"bufio"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"strconv"
	"strings"
)

// OID is the full name of an object, in hex.
type OID string

// Valid reports whether id has the form of a full object name, and so can never be read as an option.
func (id OID) Valid() bool {
	return (len(id) == 40 || len(id) == 64) && strings.Trim(string(id), "0123456789abcdef") == ""
}

// Short abbreviates id for display.
func (id OID) Short() string { return string(id[:min(len(id), 10)]) }

// ObjectFormat is a hash function for object names.
type ObjectFormat string

// The object formats.
const (
	SHA1   ObjectFormat = "sha1"
	SHA256 ObjectFormat = "sha256"
)

// New starts a hash.
func (f ObjectFormat) New() hash.Hash {
	if f == SHA256 {
		return sha256.New()
	}
	return sha1.New()
}

// Blob starts the hash of a blob of the given size; write its bytes, then call Sum.
func (f ObjectFormat) Blob(size int64) hash.Hash {
	h := f.New()
	fmt.Fprintf(h, "blob %d\x00", size)
	return h
}

// Sum ends the hash of an object.
func Sum(h hash.Hash) OID { return OID(hex.EncodeToString(h.Sum(nil))) }

// BlobID names the blob that holds content.
func (f ObjectFormat) BlobID(content string) OID {
	h := f.Blob(int64(len(content)))
	_, _ = io.WriteString(h, content)
	return Sum(h)
}

// ObjectType is "commit", "tree", "blob" or "tag".
type ObjectType string

// The object types.
const (
	CommitObject ObjectType = "commit"
	TreeObject   ObjectType = "tree"
	BlobObject   ObjectType = "blob"
	TagObject    ObjectType = "tag"
)

// Object is an object that exists.
type Object struct {
	ID   OID
	Type ObjectType
}

// Lookup resolves revisions in order, giving the zero Object for one that is not there.
func (c Client) Lookup(ctx context.Context, revisions []string) ([]Object, error) {
	if len(revisions) == 0 {
		return nil, nil
	}
	lines, err := c.lines(ctx, feed(revisions, "\n"), "cat-file", "--batch-check=%(objectname) %(objecttype)")
	if err != nil {
		return nil, err
	}
	if len(lines) != len(revisions) {
		return nil, fmt.Errorf("git cat-file gave %d answers to %d questions", len(lines), len(revisions))
	}
	objects := make([]Object, len(lines))
	for i, line := range lines {
		if id, kind, _ := strings.Cut(line, " "); kind != "missing" && OID(id).Valid() {
			objects[i] = Object{ID: OID(id), Type: ObjectType(kind)}
		}
	}
	return objects, nil
}

// ReadBlobs streams the raw bytes of each blob to use, and fails unless they hash to the blob's name.
func (c Client) ReadBlobs(ctx context.Context, ids []OID, use func(i int, size int64, content io.Reader) error) error {
	if len(ids) == 0 {
		return nil
	}
	format := c.ObjectFormat()
	return c.bulk().job(feed(ids, "\n"), "cat-file", "--batch", "--buffer").Stream(ctx, func(out io.Reader) error {
		r := bufio.NewReaderSize(out, 64<<10)
		for i, id := range ids {
			// ID blob SIZE LF BYTES LF
			header, err := r.ReadString('\n')
			if err != nil {
				return err
			}
			size, err := strconv.ParseInt(strings.TrimSpace(strings.TrimPrefix(header, string(id)+" blob ")), 10, 64)
			if err != nil {
				return fmt.Errorf("blob %s is missing from %s", id, c.GitDir)
			}
			h := format.Blob(size)
			content := io.TeeReader(io.LimitReader(r, size), h)
			if err := use(i, size, content); err != nil {
				return err
			}
			if _, err := io.Copy(io.Discard, content); err != nil {
				return err
			}
			if _, err := r.Discard(1); err != nil {
				return err
			}
			if Sum(h) != id {
				return fmt.Errorf("blob %s is damaged in %s", id, c.GitDir)
			}
		}
		return nil
	})
}

// HashFiles names the blobs that `git add` would make of regular files, but for filters, which
// are off. With write, it stores them.
func (c Client) HashFiles(ctx context.Context, paths []string, write bool) ([]OID, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	args := []string{"hash-object", "--stdin-paths"}
	if write {
		args = append(args, "-w")
	}
	quoted := make([]string, len(paths))
	for i, path := range paths {
		quoted[i] = cQuote(path)
	}
	lines, err := c.bulk().lines(ctx, feed(quoted, "\n"), args...)
	if err == nil && len(lines) != len(paths) {
		err = fmt.Errorf("git hash-object named %d of %d files", len(lines), len(paths))
	}
	return asOIDs(lines), err
}

// WriteBlob stores content as it is.
func (c Client) WriteBlob(ctx context.Context, content string) (OID, error) {
	out, err := c.line(ctx, strings.NewReader(content), "hash-object", "-w", "--no-filters", "--stdin")
	return OID(out), err
}

func asOIDs(lines []string) []OID {
	ids := make([]OID, len(lines))
	for i, line := range lines {
		ids[i] = OID(line)
	}
	return ids
}

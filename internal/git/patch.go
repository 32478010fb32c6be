package git

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
)

// Span is the change from one commit to another. With no From, it is To against its parent.
type Span struct{ From, To OID }

// Digest identifies a change wherever in history it is applied. The zero Digest is no change.
type Digest [sha256.Size]byte

// PathDigests identifies each span by the paths that it touches, which takes no blob to work out.
func (c Client) PathDigests(ctx context.Context, spans []Span) ([]Digest, error) {
	return c.digests(ctx, spans, "--name-status")
}

// PatchDigests identifies each span by its patch without line numbers. Unlike `git patch-id`,
// it counts white space and the content of binary files.
func (c Client) PatchDigests(ctx context.Context, spans []Span) ([]Digest, error) {
	return c.digests(ctx, spans, "--patch", "--full-index", "--no-ext-diff", "--no-textconv")
}

// spanEnd is not an object name, so diff-tree echoes it, and no line of a diff can look like it.
const spanEnd = "~end\n"

func (c Client) digests(ctx context.Context, spans []Span, options ...string) (digests []Digest, err error) {
	if len(spans) == 0 {
		return nil, nil
	}
	var input bytes.Buffer
	for _, span := range spans {
		input.WriteString(string(span.To))
		if span.From != "" {
			input.WriteString(" " + string(span.From))
		}
		input.WriteString("\n" + spanEnd)
	}
	args := []string{"diff-tree", "--stdin", "-r", "--no-commit-id", "--no-renames", "--ignore-submodules=none"}
	args = append(args, options...)
	err = c.job(&input, args...).Stream(ctx, func(out io.Reader) error {
		digests, err = parseDigests(out)
		return err
	})
	if err == nil && len(digests) != len(spans) {
		err = fmt.Errorf("git diff-tree gave %d of %d diffs", len(digests), len(spans))
	}
	return digests, err
}

// parseDigests hashes each diff, up to its spanEnd, without the parts that depend on where it applies:
// line numbers and blob ids. For a binary file the blob ids are all that there is, so they count.
func parseDigests(out io.Reader) (digests []Digest, err error) {
	var h hash.Hash  // nil while the current diff is empty
	var blobs []byte // the current file's "index" line
	r := bufio.NewReaderSize(out, 64<<10)
	for {
		line, err := r.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return digests, nil
		}
		switch {
		case err != nil:
			return nil, err
		case string(line) == spanEnd:
			var digest Digest
			if h != nil {
				h.Sum(digest[:0])
			}
			digests = append(digests, digest)
			h = nil
			continue
		case bytes.HasPrefix(line, []byte("index ")):
			blobs = line
			continue
		case bytes.HasPrefix(line, []byte("@@ ")):
			line = line[:2]
		case bytes.HasPrefix(line, []byte("Binary files ")):
			line = blobs
		}
		if h == nil {
			h = sha256.New()
		}
		h.Write(line)
	}
}

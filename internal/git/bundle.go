package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
)

// WriteBundle writes a bundle of refs to w, without the history of the commits in not.
func (c Client) WriteBundle(ctx context.Context, w io.Writer, refs []string, not []OID) error {
	lines := append([]string(nil), refs...)
	for _, id := range not {
		lines = append(lines, "^"+string(id))
	}
	job := c.bulk().job(feed(lines, "\n"), "bundle", "create", "--quiet", "-", "--stdin")
	return job.Stream(ctx, func(out io.Reader) error {
		_, err := io.Copy(w, out)
		return err
	})
}

// BundleNeeds returns the commits that a repository must have to read the bundle.
func BundleNeeds(path string) ([]OID, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return readBundleHeader(bufio.NewReader(f))
}

// Unbundle checks every object of a bundle and stores it. `git bundle verify` would pass a truncated one.
func (c Client) Unbundle(ctx context.Context, path string) error {
	return c.runOnPack(ctx, path, "index-pack", "--stdin", "--fix-thin")
}

// runOnPack runs git with the pack of the bundle at path as its input.
func (c Client) runOnPack(ctx context.Context, path string, args ...string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	pack := bufio.NewReader(f)
	if _, err := readBundleHeader(pack); err != nil {
		return err
	}
	return c.bulk().run(ctx, pack, args...)
}

// readBundleHeader reads up to the empty line before the pack. A needed commit is a line "-ID COMMENT".
func readBundleHeader(r *bufio.Reader) (needs []OID, err error) {
	for {
		line, err := r.ReadString('\n')
		if err != nil {
			return nil, fmt.Errorf("the bundle's header is cut short: %w", err)
		}
		if line == "\n" {
			return needs, nil
		}
		firstWord, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		if id, ok := strings.CutPrefix(firstWord, "-"); ok && OID(id).Valid() {
			needs = append(needs, OID(id))
		}
	}
}

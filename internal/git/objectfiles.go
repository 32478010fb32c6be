package git

import (
	"compress/zlib"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// ObjectsName is the folder of a git folder that holds its objects.
const ObjectsName = "objects"

var (
	loosePattern = regexp.MustCompile(`^[0-9a-f]{2}/([0-9a-f]{38}|[0-9a-f]{62})$`)
	packPattern  = regexp.MustCompile(
		`^(pack/(pack|loose)-[0-9a-f]+\.(pack|idx|rev|bitmap|mtimes)|pack/multi-pack-index[-.0-9a-z]*|info/packs)$`)
)

// LoosePath is where a loose object is, from the top of an objects folder.
func LoosePath(id OID) string { return string(id[:2] + "/" + id[2:]) }

// LooseID is the reverse of LoosePath.
func LooseID(rel string) (id OID, isLoose bool) {
	return OID(strings.Replace(rel, "/", "", 1)), loosePattern.MatchString(rel)
}

// IsPackFile reports whether a file of an objects folder is a pack, or only describes packs.
func IsPackFile(rel string) bool { return packPattern.MatchString(rel) }

// IsCommitGraph reports whether a file of an objects folder is a cache that holds however the objects are packed.
func IsCommitGraph(rel string) bool { return strings.HasPrefix(rel, "info/commit-graph") }

// CheckLoose returns an error unless the file at path is the loose object id.
func CheckLoose(path string, id OID) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	object, err := zlib.NewReader(f)
	if err != nil {
		return err
	}
	h := id.Format().New()
	if _, err := io.Copy(h, object); err != nil {
		return err
	}
	if Sum(h) != id {
		return fmt.Errorf("%s is damaged", path)
	}
	return nil
}

// Format is the hash function that made id.
func (id OID) Format() ObjectFormat {
	if len(id) == 64 {
		return SHA256
	}
	return SHA1
}

// Borrower makes the folder dir a repository that reads the objects folder objects, and nothing else.
func Borrower(dir, objects string, format ObjectFormat) (Client, error) {
	lender := Repo{Client: Client{
		GitDir:  dir,
		Timeout: DefaultTimeout,
		Config:  Config{{Key: "extensions.objectformat", Value: string(format)}},
	}}
	c, err := lender.Scratch(dir)
	if err != nil {
		return c, err
	}
	return c, os.WriteFile(filepath.Join(dir, ObjectsName, "info/alternates"), []byte(cQuote(objects)+"\n"), 0o600)
}

// PackedIDs lists the objects of the pack whose .idx file is at path.
func (c Client) PackedIDs(ctx context.Context, path string) ([]OID, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	lines, err := c.lines(ctx, f, "show-index", "--object-format="+string(c.ObjectFormat()))
	var ids []OID
	for _, line := range lines {
		// OFFSET ID (CRC)
		if fields := strings.Fields(line); len(fields) >= 2 {
			ids = append(ids, OID(fields[1]))
		}
	}
	return ids, err
}

// CheckPack reads every object of the pack whose .idx file is at path, and checks it against its name.
func (c Client) CheckPack(ctx context.Context, path string) error {
	return c.bulk().run(ctx, nil, "verify-pack", path)
}

// WritePack puts the objects into a new pack with its index, in the folder dir.
func (c Client) WritePack(ctx context.Context, dir string, ids []OID) error {
	// With these, git's temporary files are in dir too, and it only reads its own objects.
	elsewhere := c.with("GIT_OBJECT_DIRECTORY="+filepath.Dir(dir),
		"GIT_ALTERNATE_OBJECT_DIRECTORIES="+cQuote(filepath.Join(c.GitDir, ObjectsName)))
	return elsewhere.bulk().run(ctx, feed(ids, "\n"), "pack-objects", "--quiet", filepath.Join(dir, "pack"))
}

// WriteBlobFrom stores content as it is.
func (c Client) WriteBlobFrom(ctx context.Context, content io.Reader) error {
	return c.bulk().run(ctx, content, "hash-object", "-w", "--no-filters", "--stdin")
}

// UnpublishedSize returns the bytes that the objects take for which HasUnpublished says yes.
func (c Client) UnpublishedSize(ctx context.Context) (int64, error) {
	out, err := c.line(ctx, nil, "rev-list", "--objects", "--missing=allow-any", "--disk-usage",
		"--all", "--reflog", "--not", "--remotes", "--tags")
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(out, 10, 64)
}

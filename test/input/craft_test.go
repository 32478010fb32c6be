package input_test

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"worktree-care/test/sandbox"
)

type member struct {
	tar.Header
	content string
}

func file(name, content string) member {
	return member{tar.Header{Typeflag: tar.TypeReg, Name: name, Mode: 0o644}, content}
}

func special(kind byte, name, target string) member {
	return member{Header: tar.Header{Typeflag: kind, Name: name, Linkname: target, Mode: 0o777}}
}

// forgery is a real archive, taken apart to be changed.
type forgery struct {
	w        *sandbox.World
	dir      string
	manifest string
	members  []member
	// dependency is the tar of the first dependency folder.
	dependency []member
}

func takeApart(w *sandbox.World, dir string) forgery {
	manifest, err := os.ReadFile(dir + "/manifest.toml")
	sandbox.Must(w.T, err)
	f := forgery{w: w, dir: dir, manifest: string(manifest)}
	packed := w.In(dir).Try(`sed -n 's|^files |../store/|p' pieces | xargs cat`).OK().Stdout
	zr, err := zstd.NewReader(strings.NewReader(packed))
	sandbox.Must(w.T, err)
	defer zr.Close()
	for r := tar.NewReader(zr); ; {
		header, err := r.Next()
		if errors.Is(err, io.EOF) {
			return f
		}
		content, readErr := io.ReadAll(r)
		sandbox.Must(w.T, err, readErr)
		f.members = append(f.members, member{*header, string(content)})
	}
}

// with adds members at the end, in place of any with the same names and all beneath them.
func (f forgery) with(members ...member) forgery {
	f.members = append(slices.DeleteFunc(slices.Clone(f.members), func(old member) bool {
		return slices.ContainsFunc(members, func(m member) bool { return strings.HasPrefix(old.Name+"/", m.Name+"/") })
	}), members...)
	return f
}

// setting gives a key of the manifest another value, in TOML.
func (f forgery) setting(key, value string) forgery {
	line := regexp.MustCompile(`(?m)^` + key + ` = .*$`).FindString(f.manifest)
	sandbox.Equal(f.w.T, "the manifest has "+key, line != "", true)
	f.manifest = strings.Replace(f.manifest, "\n"+line, "\n"+key+" = "+value, 1)
	return f
}

func (f forgery) content(name string) string {
	return f.members[slices.IndexFunc(f.members, func(m member) bool { return m.Name == name })].content
}

// holding adds a dependency folder at a path.
func (f forgery) holding(path string, members ...member) forgery {
	f.manifest = strings.Replace(f.manifest, "dependency = []\n", "", 1)
	f.manifest = strings.Replace(f.manifest, "[pieces]", fmt.Sprintf("[[dependency]]\npath = %q\n[pieces]", path), 1)
	f.dependency = members
	return f
}

// write puts the archive together again, with checksums that match.
func (f forgery) write() {
	list := f.writeStream("files", f.members) + f.writeStream("1", f.dependency)
	sandbox.Must(f.w.T, os.WriteFile(f.dir+"/pieces", []byte(list), 0o600))
	body := f.manifest[:strings.LastIndex(f.manifest, "# sha256")]
	part := fmt.Sprintf("[pieces]\nsize = %d\nsha256 = \"%x\"", len(list), sha256.Sum256([]byte(list)))
	writeManifest(f.w, f.dir, regexp.MustCompile(`\[pieces\]\nsize = .*\nsha256 = .*`).ReplaceAllString(body, part))
}

// writeStream stores a tar and its times, and returns their lines for the list of pieces.
func (f forgery) writeStream(name string, members []member) string {
	var packed, times bytes.Buffer
	tw := tar.NewWriter(&packed)
	for _, m := range members {
		m.Size = int64(len(m.content))
		sandbox.Must(f.w.T, tw.WriteHeader(&m.Header))
		_, err := io.WriteString(tw, m.content)
		sandbox.Must(f.w.T, err)
		if m.Name != "listed" {
			fmt.Fprintf(&times, "%d %d 1000000000.000000000 %s\x00", os.Getuid(), os.Getgid(), m.Name)
		}
	}
	sandbox.Must(f.w.T, tw.Close())
	return fmt.Sprintf("%s %s\n%[1]s.times %[3]s\n", name, f.writePiece(packed.Bytes()), f.writePiece(times.Bytes()))
}

func (f forgery) writePiece(plain []byte) string {
	zw, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	sandbox.Must(f.w.T, err)
	id := fmt.Sprintf("%x", sha256.Sum256(plain))
	sandbox.Must(f.w.T, os.WriteFile(f.dir+"/../store/"+id, zw.EncodeAll(plain, nil), 0o600))
	return id
}

func writeManifest(w *sandbox.World, dir, body string) {
	sandbox.Must(w.T, os.WriteFile(dir+"/manifest.toml", fmt.Appendf(nil, "%s# sha256 %x\n", body, sha256.Sum256([]byte(body))), 0o600))
}

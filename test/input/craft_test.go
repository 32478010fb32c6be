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
}

func takeApart(w *sandbox.World, dir string) forgery {
	manifest, err := os.ReadFile(dir + "/manifest.toml")
	sandbox.Must(w.T, err)
	f := forgery{w: w, dir: dir, manifest: string(manifest)}
	packed, err := os.ReadFile(dir + "/files.tar.zst")
	sandbox.Must(w.T, err)
	zr, err := zstd.NewReader(bytes.NewReader(packed))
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

// write puts the archive together again, with checksums that match.
func (f forgery) write() {
	var packed bytes.Buffer
	zw, err := zstd.NewWriter(&packed, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	sandbox.Must(f.w.T, err)
	tw := tar.NewWriter(zw)
	for _, m := range f.members {
		m.Size = int64(len(m.content))
		sandbox.Must(f.w.T, tw.WriteHeader(&m.Header))
		_, err := io.WriteString(tw, m.content)
		sandbox.Must(f.w.T, err)
	}
	sandbox.Must(f.w.T, tw.Close(), zw.Close(), os.WriteFile(f.dir+"/files.tar.zst", packed.Bytes(), 0o600))
	body := regexp.MustCompile(`\[files\]\nsize = .*\nsha256 = .*`).ReplaceAllString(f.manifest[:strings.LastIndex(f.manifest, "# sha256")],
		fmt.Sprintf("[files]\nsize = %d\nsha256 = \"%x\"", packed.Len(), sha256.Sum256(packed.Bytes())))
	writeManifest(f.w, f.dir, body)
}

func writeManifest(w *sandbox.World, dir, body string) {
	sandbox.Must(w.T, os.WriteFile(dir+"/manifest.toml", fmt.Appendf(nil, "%s# sha256 %x\n", body, sha256.Sum256([]byte(body))), 0o600))
}

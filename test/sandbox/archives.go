package sandbox

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

var createdLine = regexp.MustCompile(`(?m)^created = .*`)

// AgeArchives makes it look as if every archive in the default folder was written, and last marked, that long ago.
func (w *World) AgeArchives(by time.Duration) {
	w.T.Helper()
	then := time.Now().UTC().Add(-by)
	files, err := filepath.Glob(w.Path(".local/share/git-worktree-care/archives/*-*/*"))
	Must(w.T, err)
	for _, file := range files {
		switch filepath.Base(file) {
		case "released", "restored":
			Must(w.T, os.Chtimes(file, then, then))
		case "manifest.toml":
			manifest, err := os.ReadFile(file)
			Must(w.T, err)
			body, _, _ := strings.Cut(string(manifest), "# sha256 ")
			body = createdLine.ReplaceAllString(body, "created = "+then.Format(time.RFC3339Nano))
			Must(w.T, os.WriteFile(file, fmt.Appendf(nil, "%s# sha256 %x\n", body, sha256.Sum256([]byte(body))), 0o600))
		}
	}
	Must(w.T, os.RemoveAll(w.Path(".cache/git-worktree-care")))
}

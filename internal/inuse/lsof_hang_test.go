package inuse

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// What a hanging lsof has printed so far looks like a whole answer, and must not be taken for one.
func TestHangingLsofIsAnError(t *testing.T) {
	dir := t.TempDir()
	script := "#!/bin/sh\nprintf 'p%s\\0n/\\0' $PPID\nsleep 600\n"
	if err := os.WriteFile(filepath.Join(dir, "lsof"), []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", dir)
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	uses, err := lsofProcesses(t.Context(), 300*time.Millisecond)
	if uses != nil || err == nil || !strings.Contains(err.Error(), "lsof took over 300ms") {
		t.Fatalf("got %v, %v", uses, err)
	}
}

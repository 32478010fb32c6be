package proc

import (
	"testing"
	"time"
)

func TestOutputThatIsReadLateIsWhole(t *testing.T) {
	// A child that keeps the pipe open stands for our own reader getting no turn.
	out, err := Job{Name: "sh", Args: Shell(`(sleep 2.5; echo late) &`), Env: []string{"PATH=/usr/bin:/bin"}, Timeout: time.Minute}.Output(t.Context())
	if string(out) != "late\n" || err != nil {
		t.Fatalf("got %q, %v", out, err)
	}
}

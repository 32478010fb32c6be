package store

import (
	"errors"
	"io"
	"os"
	"testing"
)

func TestAPieceIsStoredOnceMendedAndSwept(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	s := In(t.TempDir())
	w, err := s.Begin(t.Context())
	must(err)
	kept, _, err := w.Put([]byte("kept"))
	must(err)
	added := w.Added()
	if again, _, err := w.Put([]byte("kept")); err != nil || again != kept || w.Added() != added {
		t.Errorf("the same bytes were stored again: %v", err)
	}

	must(os.WriteFile(s.Path(kept), []byte("damage"), 0o600))
	if _, err := s.Get(kept); !errors.As(err, new(DamagedError)) {
		t.Errorf("a damaged piece gave %v", err)
	}
	_, _, err = w.Put([]byte("kept"))
	must(err)
	unnamed, _, err := w.Put([]byte("unnamed"))
	must(err)

	named := func() (map[ID]bool, error) { return map[ID]bool{kept: true}, nil }
	_, err = s.Sweep(t.Context(), named)
	must(err)
	if s.SizeOf(unnamed) == 0 {
		t.Error("a sweep took a piece from under its writer")
	}
	w.Close()
	_, err = s.Sweep(t.Context(), named)
	must(err)
	got, err := io.ReadAll(s.Reader([]ID{kept, kept}))
	if err != nil || string(got) != "keptkept" || s.SizeOf(unnamed) != 0 {
		t.Errorf("after the sweep: read %q, %v; the unnamed piece has %d bytes", got, err, s.SizeOf(unnamed))
	}
}

package fileio

import (
	"os"
	"syscall"
	"testing"
)

func TestDecodeText(t *testing.T) {
	for in, want := range map[string]string{
		"a\r\nb\r": "a\nb\r", "\ufeffa": "a", "\xff\xfea\x00\r\x00\n\x00": "a\n", "\xfe\xff\x00\xe9": "é", "caf\xe9": "caf\xe9", "": "",
	} {
		check(t, in, string(DecodeText([]byte(in))), want)
	}
}

func TestReadFileIsBounded(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(dir+"/four", []byte("four"), 0o600), os.WriteFile(dir+"/five", []byte("five!"), 0o600), syscall.Mkfifo(dir+"/fifo", 0o600))
	for name, want := range map[string]string{"four": "four", "five": "", "fifo": "", ".": "", "absent": ""} {
		data, err := ReadFile(dir+"/"+name, 4)
		check(t, name, string(data), want)
		check(t, name, err != nil, want == "")
	}
}

func check[T comparable](t *testing.T, input any, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%#v: got %#v, want %#v", input, got, want)
	}
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

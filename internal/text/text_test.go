package text

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/BurntSushi/toml"
)

var oddNames = []string{
	"", "plain", "a b", "-dash", "it's", `"quoted"`, `back\slash`, `\udc80`, "new\nline", "\t\r\x01\x7f", "\x1b[31m", "é日本", "\u202e",
	"\xff", "caf\xe9", "\xe91", "\ufffd", "\ufffd\xff\\udc80\"\n", "$HOME `id` *", "~", "a=b", "#", "'\n\\",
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

func TestRawSurvivesJSONAndTOML(t *testing.T) {
	type document struct{ Name Raw }
	for _, format := range []struct {
		encode func(any) ([]byte, error)
		decode func([]byte, any) error
	}{{json.Marshal, json.Unmarshal}, {toml.Marshal, toml.Unmarshal}} {
		for _, name := range oddNames {
			var back document
			data, err := format.encode(document{Raw(name)})
			must(t, err, format.decode(data, &back))
			check(t, string(data), string(back.Name), name)
			check(t, string(data), utf8.Valid(data), true)
		}
	}
}

func TestOtherProgramsReadRawJSON(t *testing.T) {
	for _, name := range oddNames {
		var plain string
		data, err := json.Marshal(Raw(name))
		must(t, err, json.Unmarshal(data, &plain))
		check(t, name, plain, string([]rune(name)))
	}
}

func TestShellReadsQuotedWordsBack(t *testing.T) {
	for shell, quote := range map[string]func(string) string{"sh": ScriptQuote, "bash": ShellQuote} {
		script := `printf '%s\0'`
		for _, name := range oddNames {
			script += " " + quote(name)
		}
		cmd := exec.Command(shell, "-c", script)
		cmd.Env = []string{"HOME=" + t.TempDir()}
		out, err := cmd.Output()
		must(t, err)
		check(t, script, string(out), strings.Join(oddNames, "\x00")+"\x00")
	}
}

func TestVisible(t *testing.T) {
	for in, want := range map[string]string{
		"é 日本": "é 日本", "a\nb\t": `a\nb\t`, "\x1b[0m": `\033[0m`, "\xff": `\377`, "\u009b": `\302\233`, "\u202e": `\342\200\256`, "\ufffd": "\ufffd",
	} {
		check(t, in, Visible(in), want)
		check(t, in, Visible(ShellQuote(in)), ShellQuote(in))
	}
}

func TestWords(t *testing.T) {
	for in, want := range map[time.Duration]string{
		-time.Hour: "0s", 59 * time.Second: "59s", 90 * time.Second: "2m", time.Hour - time.Second: "1h", 47 * time.Hour: "47h",
		48*time.Hour - time.Second: "2d", 170 * time.Hour: "7d",
	} {
		check(t, in, FormatDuration(in), want)
	}
	for in, want := range map[int64]string{-1: "0 B", 1023: "1023 B", 1536: "1.5 KiB", 512 << 20: "512 MiB"} {
		check(t, in, Size(in), want)
	}
	for in, want := range map[int]string{0: "0 repositories", 1: "1 repository"} {
		check(t, in, Count(in, "repository"), want)
	}
	for in, want := range map[string]string{"claen": "clean", "RESTOR": "restore", "lst": "list", "frobnicate": "", "x": ""} {
		check(t, in, Closest(in, []string{"list", "clean", "restore", "du"}), want)
	}
}

func TestTilde(t *testing.T) {
	const home = "/home/a"
	t.Setenv("HOME", home)
	for in, want := range map[string]string{home: "~", home + "/a": "~/a", home + "2": home + "2"} {
		check(t, in, Tilde(in), want)
	}
}

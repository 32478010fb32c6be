package golden_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

// released returns the entries of one kind in testdata/released.txt, each as a subject and its words.
// Nothing rewrites that file: a release adds to it by hand.
func released(t *testing.T, kind string) map[string][]string {
	data, err := os.ReadFile("testdata/released.txt")
	sandbox.Must(t, err)
	entries := map[string][]string{}
	for line := range strings.Lines(string(data)) {
		entry, found := strings.CutPrefix(line, kind+" ")
		if found {
			subject, words, _ := strings.Cut(entry, ":")
			entries[subject] = append(entries[subject], strings.Fields(words)...)
		}
	}
	if len(entries) == 0 {
		t.Fatalf("no %s is listed as released", kind)
	}
	return entries
}

func TestReleasedCommandsAndFlagsStay(t *testing.T) {
	w := sandbox.Empty(t).With("COLUMNS=1000")
	flagsOfRow := regexp.MustCompile(`(?m)^  (--?[\w-]+(?:, --?[\w-]+)*)`)
	for command, flags := range released(t, "command") {
		help := w.Run(sandbox.Program, append(strings.Fields(command), "-h")...).OK().StdoutSays("usage:").Stdout
		var offered []string
		for _, row := range flagsOfRow.FindAllStringSubmatch(help, -1) {
			offered = append(offered, strings.Split(row[1], ", ")...)
		}
		for _, flag := range flags {
			if !slices.Contains(offered, flag) {
				t.Errorf("%s has lost the flag %s", command, flag)
			}
		}
	}
}

func TestReleasedAliasesStay(t *testing.T) {
	w := sandbox.Empty(t)
	for command, aliases := range released(t, "alias") {
		help := w.Run(sandbox.Program, command, "-h").OK().Stdout
		for _, alias := range aliases {
			w.Run(sandbox.Program, alias, "-h").OK().StdoutIs(help)
		}
	}
}

// The program warns of a key that it does not know, and refuses a value that it cannot read.
func TestReleasedConfigKeysStay(t *testing.T) {
	w := sandbox.New(t)
	for key, value := range released(t, "key") {
		w.Config(key, strings.Join(value, " "))
	}
	w.Care("list").OK().StderrIs("")
	w.Config("neverReleased", "true")
	w.Care("list").StderrSays("is no key of this program")
}

func TestReleasedJSONFieldsStay(t *testing.T) {
	printed := fieldsInTranscripts(t)
	for command, fields := range released(t, "fields") {
		for _, field := range fields {
			if !slices.Contains(printed[command], field) {
				t.Errorf("the JSON of %s has lost the field %s", command, field)
			}
		}
	}
}

// fieldsInTranscripts lists each command's JSON fields, from the files that TestTranscripts holds the program to.
func fieldsInTranscripts(t *testing.T) map[string][]string {
	files, err := filepath.Glob("testdata/*.json.golden")
	sandbox.Must(t, err)
	entry := regexp.MustCompile(`(?m)^\$ --json (archives (?:show|verify|drop)|[a-z]+).*\n--- stdout\n((?s).*?)^--- `)
	fields := map[string][]string{}
	for _, file := range files {
		transcript, err := os.ReadFile(file)
		sandbox.Must(t, err)
		for _, match := range entry.FindAllStringSubmatch(string(transcript), -1) {
			command := match[1]
			var document any
			err := json.Unmarshal([]byte(match[2]), &document)
			if err != nil {
				t.Fatalf("%s: stdout is not one JSON document: %v\n%s", file, err, match[0])
			}
			fields[command] = append(fields[command], fieldPaths("", document)...)
		}
	}
	return fields
}

// fieldPaths names every field in a value as jq does, such as ".worktrees[].bytes.total".
func fieldPaths(prefix string, value any) []string {
	var paths []string
	switch value := value.(type) {
	case map[string]any:
		for name, field := range value {
			paths = append(paths, prefix+"."+name)
			paths = append(paths, fieldPaths(prefix+"."+name, field)...)
		}
	case []any:
		for _, element := range value {
			paths = append(paths, fieldPaths(prefix+"[]", element)...)
		}
	}
	return paths
}

// Package portable keeps the tests to the commands that a stock Mac has.
package portable

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

// gnuForms are what macOS lacks, each with what to write instead. The sandbox's prelude has those functions.
var gnuForms = []struct {
	pattern *regexp.Regexp
	instead string
}{
	{regexp.MustCompile(`\bsed -i `), "sed_in SCRIPT FILE"},
	{regexp.MustCompile(`\btruncate -s`), "resize BYTES FILE"},
	{regexp.MustCompile(`\btouch [^;|\n]*-d ['"@]`), `touch -t "$(ago SECONDS)", or touch_after`},
	{regexp.MustCompile(`\bhead -c \d+[A-Za-z]`), "a number of bytes"},
	{regexp.MustCompile(` -printf |\bstat (-c|--)`), "World.Snapshot, or os.Stat"},
	{regexp.MustCompile(`\b(sha\d+|md5)sum\b`), "cksum, or package crypto"},
	{regexp.MustCompile(`\b(date -d|du -\w*b|grep -\w*P|cp -\w*l|fallocate|timeout \d+) `), "a POSIX command"},
	{regexp.MustCompile(`[" <]/proc/`), "ps"},
}

// onlyForLinux finds the calls by which a function skips, or takes another way, on other systems.
var onlyForLinux = regexp.MustCompile(`\.NeedLinux\(|\.Mount\(|onSmallDisk\(|runtime\.GOOS`)

func TestTheTestsUseOnlyWhatAMacHas(t *testing.T) {
	source := os.DirFS("../..")
	checked := 0
	err := fs.WalkDir(source, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !runsOnAMac(path) {
			return err
		}
		content, err := fs.ReadFile(source, path)
		for function := range strings.SplitSeq(string(content), "\n}\n") {
			checked++
			for _, form := range gnuForms {
				if found := form.pattern.FindString(function); found != "" && !onlyForLinux.MatchString(function) {
					t.Errorf("%s has %q; use %s, or call NeedLinux", path, found, form.instead)
				}
			}
		}
		return err
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d functions: %v", checked, err)
	}
}

func runsOnAMac(path string) bool {
	isTest := strings.HasSuffix(path, "_test.go") || strings.HasSuffix(path, ".script") || strings.HasPrefix(path, "test/sandbox/")
	isLeftOut := strings.HasSuffix(path, "_linux_test.go") || strings.HasPrefix(path, "test/portable/")
	return isTest && !isLeftOut
}

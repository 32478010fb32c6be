package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"worktree-care/internal/pathname"
)

// This file reads names and paths as people type them: in quotes, with $HOME, or several in one value.

const (
	quotes     = `"'`
	separators = ",;| \t\r\n"
)

func exists(path string) bool {
	_, err := os.Lstat(path)
	return filepath.IsAbs(path) && err == nil
}

// unquote takes off quotes that reached the config file.
func unquote(value string) string {
	for _, quote := range strings.Split(quotes, "") {
		inner, opens := strings.CutPrefix(value, quote)
		inner, closes := strings.CutSuffix(inner, quote)
		if opens && closes && !strings.Contains(inner, quote) {
			return inner
		}
	}
	return value
}

// expand does to a name or path what a shell would have: it drops quotes, and replaces ~ and $HOME.
// Other variables stay.
func expand(value string) string {
	value = unquote(value)
	for _, home := range []string{"$HOME", "${HOME}", `"$HOME"`, `"${HOME}"`} {
		rest, found := strings.CutPrefix(value, home)
		if found && (rest == "" || rest[0] == '/') {
			value = "~" + rest
		}
	}
	return pathname.ExpandHome(value)
}

// missingPart returns the end of a path, from the first name that is not on the disk. Only that can be a mistake.
func missingPart(path string) string {
	for dir := path; filepath.IsAbs(dir) && dir != "/"; dir = filepath.Dir(dir) {
		if strings.HasPrefix(path, dir) && exists(dir) {
			return path[len(dir):]
		}
	}
	return path
}

// checkExpanded refuses what only a shell could have made sense of.
func checkExpanded(value string) error {
	if !strings.ContainsAny(value, "$~"+quotes) {
		return nil
	}
	variable := regexp.MustCompile(`\$([A-Z_]{2,}|\{\w+\}|\(.*\))`).FindString(missingPart(value))
	switch {
	case variable != "":
		return fmt.Errorf("%s is not expanded here; write it out, or start with ~/ or $HOME/", variable)
	case strings.HasPrefix(value, "~"):
		return errors.New("it starts with ~ and names no user's home; write ~/ for your own")
	case strings.IndexAny(value, quotes) == 0:
		return errors.New("its quotes do not enclose it; leave them out")
	}
	return nil
}

// listItems returns the items of a value that may be a list, or nil if it is surely one thing.
func listItems(value string) []string {
	if !strings.ContainsAny(missingPart(expand(value)), separators) {
		return nil
	}
	// A list in brackets, as in JSON, or one that is quoted as a whole.
	first := value[0]
	enclosed := strings.IndexByte("[{(", first) >= 0 && strings.IndexAny(value, "]})") == len(value)-1
	if enclosed || unquote(value) != value {
		value = value[1 : len(value)-1]
	}
	items := splitList(value)
	if len(items) == 1 && items[0] == value && !enclosed {
		return nil
	}
	return items
}

// splitList cuts at separators, but not inside quotes, brackets or braces, nor after a backslash.
func splitList(value string) []string {
	var items []string
	item := ""
	var closer rune
	escaped := false
	for _, r := range value + " " {
		switch {
		case escaped:
			escaped = false
		case r == '\\':
			escaped = true
		case closer == '}' && r == ' ' && strings.HasSuffix(item, ","): // as in {a, b}
			continue
		case closer != 0:
			if r == closer {
				closer = 0
			}
		case r == '[':
			closer = ']'
		case r == '{':
			closer = '}'
		case item == "" && strings.ContainsRune(quotes, r):
			closer = r
		case strings.ContainsRune(separators, r):
			if item != "" {
				items = append(items, item)
			}
			item = ""
			continue
		}
		item += string(r)
	}
	if item != "" { // something was left open
		items = append(items, strings.TrimSpace(item))
	}
	return items
}

// listedFolders returns the items of a list of absolute paths, or nil. A space alone makes no list.
func listedFolders(value string) []string {
	items := listItems(value)
	for _, item := range items {
		if !filepath.IsAbs(expand(item)) {
			return nil
		}
	}
	return items
}

func parseFolder(value string) (string, error) {
	if len(listedFolders(value)) > 1 {
		return "", errors.New("write one folder, not a list")
	}
	value = expand(value)
	if err := checkExpanded(value); err != nil {
		return "", err
	}
	// A relative path would mean another folder wherever a command happens to run.
	if !filepath.IsAbs(value) {
		return "", errors.New("write an absolute path, or one that starts with ~/")
	}
	return pathname.Real(value), nil
}

func parseFolders(value string) ([]string, error) {
	items := listedFolders(value)
	if items == nil {
		items = []string{value}
	}
	return parseEach(items, parseFolder)
}

func parseEach[T any](items []string, parse func(string) (T, error)) ([]T, error) {
	var values []T
	for _, item := range items {
		value, err := parse(item)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

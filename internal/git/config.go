package git

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"worktree-care/internal/fault"
	"worktree-care/internal/pathname"
	"worktree-care/internal/proc"
)

// Setting is one line of config. As read, its section and name are in lower case.
type Setting struct {
	Key     string
	Value   string
	NoValue bool   // a key with no "=", which git reads as true
	Origin  string // a file, or "command line"
}

// InFile reports whether a file sets it, and not a -c option or a variable.
func (s Setting) InFile() bool { return strings.HasPrefix(s.Origin, "/") }

// Config is every setting that applies, weakest first.
type Config []Setting

// GlobalConfig reads the config that applies outside any repository.
func GlobalConfig(ctx context.Context) (Config, error) {
	c, err := Client{Timeout: DefaultTimeout}.Configured(ctx)
	return c.Config, err
}

// Configured returns c with the config of its own git folder.
func (c Client) Configured(ctx context.Context) (Client, error) {
	// ORIGIN NUL KEY [LF VALUE] NUL, here without the settings that we add to other calls.
	fields, err := c.with(parameters(nil)).records(ctx, nil, "config", "--list", "--null", "--show-origin")
	if proc.ExitedWith(err, 128) {
		return c, badConfig(err)
	}
	c.Config = nil
	for i := 0; i+1 < len(fields); i += 2 {
		key, value, hasValue := strings.Cut(fields[i+1], "\n")
		origin := strings.TrimSuffix(strings.TrimPrefix(fields[i], "file:"), ":")
		c.Config = append(c.Config, Setting{Key: key, Value: value, NoValue: !hasValue, Origin: origin})
	}
	return c, err
}

func badConfig(err error) error {
	return fault.Usage("config", "git cannot read its config: %w", err).Next("correct that file in an editor")
}

// All returns every value of a key.
func (c Config) All(key string) (found []Setting) {
	for _, s := range c {
		if sameKey(s.Key, key) {
			found = append(found, s)
		}
	}
	return found
}

// sameKey compares as git does: letter case counts in a subsection, such as a branch's name, and nowhere else.
func sameKey(a, b string) bool {
	return strings.EqualFold(a, b) && subsectionOf(a) == subsectionOf(b)
}

func subsectionOf(key string) string {
	_, rest, _ := strings.Cut(key, ".")
	return rest[:max(strings.LastIndexByte(rest, '.'), 0)]
}

// Last returns the setting that wins.
func (c Config) Last(key string) (Setting, bool) {
	if all := c.All(key); len(all) > 0 {
		return all[len(all)-1], true
	}
	return Setting{}, false
}

// String returns the value that wins, or fallback.
func (c Config) String(key, fallback string) string {
	if s, ok := c.Last(key); ok {
		return s.Value
	}
	return fallback
}

// Bool returns one of git's own boolean settings.
func (c Config) Bool(key string, fallback bool) bool {
	if s, ok := c.Last(key); ok {
		if value, valid := s.Bool(); valid {
			return value
		}
	}
	return fallback
}

// Bool reads the setting by git's rules for booleans.
func (s Setting) Bool() (value, valid bool) {
	switch word := strings.ToLower(strings.TrimSpace(s.Value)); word {
	case "true", "yes", "on":
		return true, true
	case "false", "no", "off", "":
		return s.NoValue, true
	default:
		n, err := strconv.Atoi(word)
		return n != 0, err == nil
	}
}

// Subsections lists the NAMEs of the keys section.NAME.*.
func (c Config) Subsections(section string) (names []string) {
	for _, s := range c {
		rest, ok := strings.CutPrefix(s.Key, section+".")
		end := strings.LastIndexByte(rest, '.')
		if ok && end >= 0 && !slices.Contains(names, rest[:end]) {
			names = append(names, rest[:end])
		}
	}
	return names
}

// Section returns the settings NAME.* that a file holds, such as those of "branch.main".
func (c Config) Section(name, file string) (found []Setting) {
	for _, s := range c {
		if rest, ok := strings.CutPrefix(s.Key, name+"."); ok && !strings.Contains(rest, ".") && s.Origin == file {
			found = append(found, s)
		}
	}
	return found
}

// PruneBefore returns the time before which git itself would forget a missing worktree.
func (r *Repo) PruneBefore(ctx context.Context) (time.Time, error) {
	out, err := r.line(ctx, nil, "config", "--type=expiry-date", "--default=3.months.ago", "gc.worktreePruneExpire")
	if err != nil {
		return time.Time{}, err
	}
	seconds, err := strconv.ParseUint(out, 10, 64)
	if err != nil {
		return time.Time{}, fmt.Errorf("gc.worktreePruneExpire: %w", err)
	}
	if seconds > math.MaxInt64/2 { // "now" and "all"
		return time.Now(), nil
	}
	return time.Unix(int64(seconds), 0), nil
}

// UserFile returns the file that a key such as core.excludesFile names, or its default in git's config folder.
func (c Config) UserFile(key, name string) string {
	dir := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), "~/.config")
	return pathname.ExpandHome(c.String(key, dir+"/git/"+name))
}

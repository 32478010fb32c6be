// Package config turns the worktreeCare.* keys of git config into typed settings.
package config

import (
	"context"
	"errors"
	"strings"
	"time"

	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/text"
)

// Section starts every key.
const Section = "worktreeCare."

// Settings is the config that applies to one repository or worktree.
type Settings struct {
	AutoCleanup  bool
	PassInterval Waits

	Base, Keep, BuildOutput Globs
	Root, StateHome         []string

	KeepRecent, KeepPushed, KeepLocal, KeepBuildOutput Waits
	KeepStaleLock                                      Waits
	HighPressure, CriticalPressure                     Threshold
	Budget                                             Budget

	MaxArchiveSize                int64
	ArchiveExpiry, SoleCopyExpiry time.Duration
	ArchiveDir                    string // "" for the default
	DeleteBranch                  bool
	DeleteEmptyBranch             bool
	PreRemove                     string
	PostRestore                   string
	PostCreate                    string
	WorktreeDir                   string // "" for the default
	ProbeTimeout                  time.Duration

	KeepDoneTask, KeepOrphanTask, KeepTaskOutput Waits
	RemoveOnDone                                 bool
	TicketCommand                                string

	Warm, Share bool

	// Misspelt is set if a key is probably a slip for one of ours.
	Misspelt error
}

// Defaults is the config of a user who has set nothing.
func Defaults() Settings {
	const hour = time.Hour
	return Settings{
		AutoCleanup:      true,
		PassInterval:     Waits{6 * hour, hour, 10 * time.Minute},
		KeepRecent:       Waits{24 * hour, 12 * hour, 6 * hour},
		KeepPushed:       Waits{72 * hour, 24 * hour, 6 * hour},
		KeepLocal:        Waits{7 * day, 72 * hour, 24 * hour},
		KeepBuildOutput:  Waits{72 * hour, 12 * hour, 6 * hour},
		KeepStaleLock:    Waits{Never, Never, Never},
		KeepDoneTask:     Waits{7 * day, 72 * hour, 24 * hour},
		KeepOrphanTask:   Waits{72 * hour, 72 * hour, 72 * hour},
		KeepTaskOutput:   Waits{12 * hour, 12 * hour, 12 * hour},
		HighPressure:     Threshold{UsedPercent: 80},
		CriticalPressure: Threshold{UsedPercent: 90},
		MaxArchiveSize:   512 << 20,
		ArchiveExpiry:    14 * day,
		SoleCopyExpiry:   Never,
		ProbeTimeout:     git.DefaultTimeout,
	}
}

// key ties a name to the field that it sets.
type key struct {
	name string
	set  func(git.Setting) error
	many bool
}

func (s *Settings) keys() []key {
	return []key{
		flag("autoCleanup", &s.AutoCleanup),
		one("passInterval", &s.PassInterval, parseWaits),
		many("base", &s.Base, parseGlobs),
		many("keep", &s.Keep, parseGlobs),
		many("buildOutput", &s.BuildOutput, parseBuildOutput),
		many("root", &s.Root, parseFolders),
		many("stateHome", &s.StateHome, parseFolders),
		one("keepRecent", &s.KeepRecent, parseLongWaits),
		one("keepPushed", &s.KeepPushed, parseLongWaits),
		one("keepLocal", &s.KeepLocal, parseLongWaits),
		one("keepBuildOutput", &s.KeepBuildOutput, parseLongWaits),
		one("keepStaleLock", &s.KeepStaleLock, parseLongWaits),
		one("highPressure", &s.HighPressure, parseThreshold),
		one("criticalPressure", &s.CriticalPressure, parseThreshold),
		one("maxSize", &s.Budget.Size, parseMaxSize),
		one("maxWorktrees", &s.Budget.Worktrees, parseMaxWorktrees),
		one("maxArchiveSize", &s.MaxArchiveSize, ParseSize),
		one("archiveExpiry", &s.ArchiveExpiry, parseExpiry),
		one("soleCopyExpiry", &s.SoleCopyExpiry, parseExpiry),
		one("archiveDir", &s.ArchiveDir, parseFolder),
		flag("deleteBranch", &s.DeleteBranch),
		flag("deleteEmptyBranch", &s.DeleteEmptyBranch),
		one("preRemove", &s.PreRemove, parseCommand),
		one("postRestore", &s.PostRestore, parseCommand),
		one("postCreate", &s.PostCreate, parseCommand),
		one("worktreeDir", &s.WorktreeDir, parseFolder),
		one("keepDoneTask", &s.KeepDoneTask, parseLongWaits),
		one("keepOrphanTask", &s.KeepOrphanTask, parseLongWaits),
		one("keepTaskOutput", &s.KeepTaskOutput, parseWaits),
		flag("removeOnDone", &s.RemoveOnDone),
		one("ticketCommand", &s.TicketCommand, parseCommand),
		flag("warm", &s.Warm),
		flag("share", &s.Share),
		one("probeTimeout", &s.ProbeTimeout, parseTimeout),
	}
}

// Keys lists the name of every key, without the Section.
func Keys() (names []string) {
	for _, k := range new(Settings).keys() {
		names = append(names, k.name)
	}
	return names
}

var errNoValue = errors.New("give it a value")

// one is a key with a single value, of which the last wins.
func one[T any](name string, field *T, parse func(string) (T, error)) key {
	return key{name: name, set: func(s git.Setting) (err error) {
		if s.NoValue {
			return errNoValue
		}
		*field, err = parse(strings.TrimSpace(s.Value))
		return err
	}}
}

// many collects values. An empty one clears those before it, as with git's own lists.
func many[T any, List ~[]T](name string, field *List, parse func(string) ([]T, error)) key {
	return key{name: name, many: true, set: func(s git.Setting) error {
		if s.NoValue {
			return errNoValue
		}
		if strings.TrimSpace(s.Value) == "" {
			*field = nil
			return nil
		}
		values, err := parse(strings.TrimSpace(s.Value))
		*field = append(*field, values...)
		return err
	}}
}

func flag(name string, field *bool) key {
	return key{name: name, set: func(s git.Setting) error {
		value, valid := s.Bool()
		*field = value
		if !valid {
			return errors.New("write true or false")
		}
		return nil
	}}
}

func parseTimeout(value string) (time.Duration, error) {
	d, err := parseDuration(value)
	if err == nil && (d < time.Second || d > day) {
		err = errors.New("write a duration from 1s to 24h")
	}
	return d, err
}

// Parse reads the settings, and names the key, the value and the file of a bad one.
func Parse(c git.Config) (Settings, error) {
	s := Defaults()
	for _, k := range s.keys() {
		values := c.All(Section + k.name)
		if !k.many && len(values) > 1 {
			values = values[len(values)-1:]
		}
		for _, setting := range values {
			if err := k.set(setting); err != nil {
				return s, badValue(k, setting, err)
			}
		}
	}
	s.Misspelt = Misspelt(c)
	return s, nil
}

func badValue(k key, s git.Setting, cause error) error {
	err := fault.Usage("config", "bad value %q for %s%s in %s: %w", s.Value, Section, k.name, s.Origin, cause)
	switch {
	case !s.InFile():
		return err.Next("correct the -c option or GIT_CONFIG_* variable that sets it")
	case k.many:
		return err.Next("git config --file %s --edit", text.ShellQuote(s.Origin))
	}
	return err.Next("git config --file %s %s%s VALUE", text.ShellQuote(s.Origin), Section, k.name)
}

// Global reads the settings that apply outside any repository.
func Global(ctx context.Context) (Settings, error) {
	c, err := git.GlobalConfig(ctx)
	if err != nil {
		return Defaults(), err
	}
	return Parse(c)
}

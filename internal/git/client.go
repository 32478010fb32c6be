// Package git is the only package that runs git or knows the files in a git folder.
package git

import (
	"bytes"
	"context"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"worktree-care/internal/failpoint"
	"worktree-care/internal/proc"
)

// DefaultTimeout bounds a question to git.
const DefaultTimeout = 60 * time.Second

// bulkFactor stretches the timeout for calls whose work grows with the data that they move.
const bulkFactor = 15

// Client runs git for one git folder. By default git takes no optional lock, reaches no
// network, and runs no hook, filter or monitor.
type Client struct {
	GitDir   string
	WorkTree string // "" when no files are involved
	Config   Config
	Timeout  time.Duration
	env      []string
}

// noHelpers hold for every call: git starts nothing on the side.
var noHelpers = []Setting{
	{Key: "core.hooksPath", Value: os.DevNull},
	{Key: "core.fsmonitor", Value: "false"},
	{Key: "advice.graftFileDeprecated", Value: "false"},
	{Key: "gc.auto", Value: "0"},
	{Key: "maintenance.auto", Value: "false"},
}

// quietSettings hold for every call but those of forUser.
var quietSettings = slices.Concat(noHelpers, []Setting{
	{Key: "log.showSignature", Value: "false"},
	// These would let git call an edited file unchanged.
	{Key: "core.trustctime", Value: "true"},
	{Key: "core.checkStat", Value: "default"},
	{Key: "core.untrackedCache", Value: "false"},
	{Key: "core.safecrlf", Value: "false"},
	// Git holds a smaller file whole in memory, and streams a larger one.
	{Key: "core.bigFileThreshold", Value: "32m"},
	// Our own parallel calls take turns at these locks.
	{Key: "core.packedRefsTimeout", Value: "10000"},
	{Key: "reftable.lockTimeout", Value: "10000"},
	// Older gits sync neither objects nor refs by default, and on macOS no git does.
	{Key: "core.fsync", Value: "objects,reference,pack-metadata"},
	{Key: "core.fsyncMethod", Value: "fsync"},
})

var quietEnv = []string{
	"LC_ALL=C",
	"GIT_OPTIONAL_LOCKS=0",
	"GIT_TERMINAL_PROMPT=0",
	// Each of these two misses some gits or configs; together they stop a partial clone's fetches.
	"GIT_NO_LAZY_FETCH=1",
	"GIT_ALLOW_PROTOCOL=none",
	// History is judged as it is stored.
	"GIT_NO_REPLACE_OBJECTS=1",
	"GIT_GRAFT_FILE=" + os.DevNull,
	"GIT_LITERAL_PATHSPECS=1",
}

// misleading are the variables that point git at one repository, or change what it reads or prints.
var misleading = []string{
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_ATTR_SOURCE", "GIT_COMMON_DIR", "GIT_CONFIG", "GIT_DIFF_OPTS",
	"GIT_DIR", "GIT_EXTERNAL_DIFF", "GIT_GLOB_PATHSPECS", "GIT_GRAFT_FILE", "GIT_ICASE_PATHSPECS",
	"GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_NAMESPACE", "GIT_NOGLOB_PATHSPECS", "GIT_OBJECT_DIRECTORY",
	"GIT_PREFIX", "GIT_QUARANTINE_PATH", "GIT_REFLOG_ACTION", "GIT_REPLACE_REF_BASE", "GIT_SHALLOW_FILE", "GIT_WORK_TREE",
}

// Environ is our environment without the variables that would send a child to the wrong repository.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(misleading, name)
	})
}

// parameters adds settings to the caller's `git -c` ones. The variable is used rather than -c,
// which cannot spell a key that holds "=".
func parameters(settings []Setting) string {
	quote := func(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }
	all := os.Getenv("GIT_CONFIG_PARAMETERS")
	for _, s := range settings {
		all += " " + quote(s.Key) + "=" + quote(s.Value)
	}
	return "GIT_CONFIG_PARAMETERS=" + strings.TrimLeft(all, " ")
}

// hooksOff names each hook that config defines, since core.hooksPath does not stop those.
func (c Client) hooksOff() (settings []Setting) {
	for _, name := range c.Config.Subsections("hook") {
		settings = append(settings, Setting{Key: "hook." + name + ".enabled", Value: "false"})
	}
	return settings
}

// HasFilters reports whether config defines any filter. With none, no attribute can name one that runs.
func (c Client) HasFilters() bool { return len(c.Config.Subsections("filter")) > 0 }

func (c Client) filtersOff() (settings []Setting) {
	for _, name := range c.Config.Subsections("filter") {
		for _, key := range []string{"clean", "smudge", "process"} {
			settings = append(settings, Setting{Key: "filter." + name + "." + key})
		}
		settings = append(settings, Setting{Key: "filter." + name + ".required", Value: "false"})
	}
	return settings
}

func (c Client) with(env ...string) Client {
	c.env = slices.Concat(c.env, env)
	return c
}

func (c Client) bulk() Client {
	c.Timeout *= bulkFactor
	return c
}

// job is where every call gets its environment.
func (c Client) job(stdin io.Reader, args ...string) proc.Job {
	failpoint.Reached("git " + args[0])
	env := slices.Concat(Environ(), quietEnv, []string{parameters(slices.Concat(quietSettings, c.hooksOff(), c.filtersOff()))})
	dir := "/"
	if c.GitDir != "" {
		env, dir = append(env, "GIT_DIR="+c.GitDir), c.GitDir
	}
	if c.WorkTree != "" {
		env, dir = append(env, "GIT_WORK_TREE="+c.WorkTree), c.WorkTree
	}
	return proc.Job{
		Name: "git " + args[0], Args: append([]string{"git"}, args...),
		Dir: dir, Env: append(env, c.env...), Stdin: stdin, Timeout: c.Timeout,
	}
}

func (c Client) run(ctx context.Context, stdin io.Reader, args ...string) error {
	return c.job(stdin, args...).Run(ctx)
}

// line returns the output without its last newline, and no other trimming: it may be a path.
func (c Client) line(ctx context.Context, stdin io.Reader, args ...string) (string, error) {
	out, err := c.job(stdin, args...).Output(ctx)
	return strings.TrimSuffix(string(out), "\n"), err
}

func (c Client) lines(ctx context.Context, stdin io.Reader, args ...string) ([]string, error) {
	out, err := c.job(stdin, args...).Output(ctx)
	return split(out, "\n"), err
}

// records returns output that is terminated by NULs.
func (c Client) records(ctx context.Context, stdin io.Reader, args ...string) ([]string, error) {
	out, err := c.job(stdin, args...).Output(ctx)
	return split(out, "\x00"), err
}

// holds runs a command that answers no with exit code 1.
func (c Client) holds(ctx context.Context, args ...string) (bool, error) {
	err := c.run(ctx, nil, args...)
	if proc.ExitedWith(err, 1) {
		return false, nil
	}
	return err == nil, err
}

func split(out []byte, terminator string) []string {
	if len(out) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(out), terminator), terminator)
}

// feed makes the input of a command that reads terminated items.
func feed[S ~string](items []S, terminator string) io.Reader {
	var buf bytes.Buffer
	for _, item := range items {
		buf.WriteString(string(item))
		buf.WriteString(terminator)
	}
	return &buf
}

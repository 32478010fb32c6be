// Package git is the only package that runs git or knows the files in a git folder.
package git

import (
	"bytes"
	"context"
	"io"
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

// with adds environment variables, which override those that job sets.
func (c Client) with(env ...string) Client {
	c.env = slices.Concat(c.env, env)
	return c
}

// bulk allows the longer timeout.
func (c Client) bulk() Client {
	c.Timeout *= bulkFactor
	return c
}

// job is where every call gets its environment.
func (c Client) job(stdin io.Reader, args ...string) proc.Job {
	failpoint.Reached("git " + args[0])
	settings := slices.Concat(quietSettings, c.hooksOff(), c.filtersOff())
	env := slices.Concat(Environ(), quietEnv, []string{parameters(settings)})
	dir := "/"
	if c.GitDir != "" {
		env = append(env, "GIT_DIR="+c.GitDir)
		dir = c.GitDir
	}
	if c.WorkTree != "" {
		env = append(env, "GIT_WORK_TREE="+c.WorkTree)
		dir = c.WorkTree
	}
	return proc.Job{
		Name:    "git " + args[0],
		Args:    append([]string{"git"}, args...),
		Dir:     dir,
		Env:     append(env, c.env...),
		Stdin:   stdin,
		Timeout: c.Timeout,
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

// yesOrNo runs a command that answers yes with exit code 0, and no with 1.
func (c Client) yesOrNo(ctx context.Context, args ...string) (bool, error) {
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

// cQuote spells a path for input that git reads by lines.
func cQuote(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`).Replace(path) + `"`
}

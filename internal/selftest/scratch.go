package selftest

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/proc"
)

// patience bounds each process of the self-test.
const patience = 2 * time.Minute

// The worktree's name has a space and a letter that lsof escapes, and its parent's has a capital.
const (
	parentName   = "Trees"
	worktreeName = "caf\u00e9 one"
)

// inherited are the only variables that the self-test's processes get from us. Git may need them to start.
var inherited = []string{"PATH", "GIT_EXEC_PATH", "LD_LIBRARY_PATH", "DEVELOPER_DIR"}

// scratch is a home folder with a repository and one worktree.
type scratch struct {
	home, repo, worktree string
	env                  []string
	git                  git.Apart
	before               likeness // of the worktree as it was made
}

func newScratch(dir string) (*scratch, error) {
	s := &scratch{home: dir, repo: dir + "/repo", worktree: filepath.Join(dir, parentName, worktreeName)}
	s.env = []string{"HOME=" + dir, "TMPDIR=" + dir + "/tmp", "GIT_CONFIG_NOSYSTEM=1", "LC_ALL=C"}
	for _, name := range inherited {
		if value, isSet := os.LookupEnv(name); isSet {
			s.env = append(s.env, name+"="+value)
		}
	}
	s.git = git.Apart{Env: s.env}
	for _, subdir := range []string{s.repo, dir + "/tmp", filepath.Dir(s.worktree)} {
		if err := os.Mkdir(subdir, 0o700); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *scratch) ignoresCase() bool {
	return fileio.Exists(filepath.Join(s.home, strings.ToLower(parentName)))
}

// worktreeAsTyped is in another letter case where that works. Git records it so, while the kernel tells the true one.
func (s *scratch) worktreeAsTyped() string {
	if s.ignoresCase() {
		return filepath.Join(s.home, strings.ToLower(parentName), worktreeName)
	}
	return s.worktree
}

func (s *scratch) describeDisk() string {
	if s.ignoresCase() {
		return folder.TypeOf(s.home) + ", and ignores letter case"
	}
	return folder.TypeOf(s.home)
}

// public takes the user's paths out of a message.
func (s *scratch) public(message string) string {
	message = strings.ReplaceAll(message, s.home, "SCRATCH")
	message = strings.ReplaceAll(message, "~/", "SCRATCH/") // as the program in there shortens its home
	if home := filepath.Clean(os.Getenv("HOME")); len(home) > 1 {
		message = strings.ReplaceAll(message, home+"/", "~/")
	}
	return message
}

// failure is the error in the program's JSON.
type failure struct {
	Code    string   `json:"code"`
	Message string   `json:"message"`
	Items   []string `json:"items"`
}

func (f *failure) Error() string { return f.Message }

// run runs a command of this program on the worktree.
func (s *scratch) run(ctx context.Context, command string, flags ...string) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	job := proc.Job{
		Name:    command,
		Args:    append([]string{program, command, branch, "--json"}, flags...),
		Dir:     s.repo,
		Env:     s.env,
		Timeout: patience,
	}
	out, err := job.Output(ctx)
	var document struct {
		Error *failure `json:"error"`
	}
	decodeErr := json.Unmarshal(out, &document)
	if document.Error != nil {
		return document.Error
	}
	if err == nil && decodeErr != nil {
		return errors.New(command + " printed no JSON")
	}
	return err
}

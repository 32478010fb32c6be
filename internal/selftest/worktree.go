package selftest

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"worktree-care/internal/fileio"
)

const (
	branch       = "self-test"
	dependencies = "node_modules"
	notes        = "notes"
)

// committed is what the repository has.
var committed = map[string]string{
	".gitignore":   dependencies + "\n.env\n",
	"package.json": "{}\n",
	"edited":       "as committed\n",
	"deleted":      "as committed\n",
}

// uncommitted is what the worktree has besides.
var uncommitted = map[string]string{
	"edited":                       "changed\n",
	notes:                          "untracked\n",
	".env":                         "ignored\n",
	"empty":                        "",
	"read-only/inside":             "\x00\xff\r\n",
	dependencies + "/lib/index.js": "installed\n",
}

// oddNames are those that some disk or tool takes amiss.
var oddNames = []string{"-rf", "new\nline", `back\slash "*"`, "nai\u0308ve", "NOTES", "latin\xe9"}

// longAgo is a time that even a disk which counts in steps of two seconds can hold.
var longAgo = time.Date(2020, time.January, 2, 3, 4, 6, 0, time.UTC)

func (s *scratch) makeWorktree(ctx context.Context) error {
	if err := writeFiles(s.repo, committed); err != nil {
		return err
	}
	if err := s.git.InitAndCommit(ctx, s.repo); err != nil {
		return err
	}
	if err := s.git.AddWorktree(ctx, s.repo, s.worktreeAsTyped(), branch); err != nil {
		return err
	}
	if err := writeFiles(s.worktree, uncommitted); err != nil {
		return err
	}
	if err := os.Remove(s.path("deleted")); err != nil {
		return err
	}
	s.addOddEntries()
	var err error
	s.before, err = likenessOf(s.worktree)
	return err
}

func (s *scratch) path(rel string) string { return filepath.Join(s.worktree, rel) }

func writeFiles(dir string, files map[string]string) error {
	for rel, content := range files {
		path := filepath.Join(dir, rel)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// addOddEntries passes over what the disk refuses, since no worktree on it can have that either.
func (s *scratch) addOddEntries() {
	for _, name := range oddNames {
		_ = os.WriteFile(s.path(name), []byte(name), 0o644)
	}
	_ = os.Mkdir(s.path("empty folder"), 0o750)
	_ = os.Symlink("nowhere", s.path("dangling"))
	_ = os.Symlink("lib/index.js", s.path(dependencies+"/link"))
	_ = os.Link(s.path(notes), s.path("hard link"))
	_ = unix.Mkfifo(s.path("fifo"), 0o600)
	_ = unix.Setxattr(s.path(notes), attribute, []byte("kept"), 0)
	_ = os.Chtimes(s.path(notes), longAgo, longAgo)
	_ = os.Chmod(s.path("edited"), 0o755)
	_ = os.Chmod(s.path(".env"), 0o600)
	_ = os.Chmod(s.path("read-only"), 0o555)
}

func (s *scratch) trim(ctx context.Context) error {
	if err := s.run(ctx, "trim"); err != nil {
		return err
	}
	return s.before.without(dependencies).compareWith(s.worktree)
}

func (s *scratch) remove(ctx context.Context) error {
	if err := s.run(ctx, "remove", "--force"); err != nil {
		return err
	}
	left, err := fileio.List(filepath.Dir(s.worktree), "")
	if len(left) > 0 {
		return errors.New(left[0] + " is still there")
	}
	return err
}

func (s *scratch) restore(ctx context.Context) error {
	if err := s.run(ctx, "restore"); err != nil {
		return err
	}
	if err := s.before.compareWith(s.worktree); err != nil {
		return err
	}
	changed, err := s.git.ChangedFiles(ctx, s.worktree)
	if err == nil && changed != "D\tdeleted\nM\tedited\n" {
		return errors.New("git sees other changes than before: " + changed)
	}
	return err
}

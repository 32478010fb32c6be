package reopen

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"worktree-care/internal/archive"
	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/pathname"
	"worktree-care/internal/text"
)

// RestoreFileRequest asks for one file of an archive. Its To is a file or a folder; "" is the current one.
type RestoreFileRequest struct {
	RestoreRequest
	File string
}

// RestoreFileResponse says where the file went.
type RestoreFileResponse struct {
	File text.Raw `json:"file"`
	ID   string   `json:"id"`
	Path text.Raw `json:"path"`
}

// archivedFile is one file in an archive.
type archivedFile struct {
	archive *archive.Archive
	repo    *git.Repo // nil if it is gone, which leaves the files that the archive stores itself
	rel     string
}

func (s *Service) findArchivedFile(ctx context.Context, request RestoreFileRequest) (archivedFile, error) {
	sc, err := s.beginRestore(ctx, false)
	if err != nil {
		return archivedFile{}, err
	}
	a, err := s.findToRestore(ctx, sc, request.RestoreRequest)
	if err != nil {
		return archivedFile{}, err
	}
	repo, err := repositoryFor(ctx, a, request.Repository, sc.Current)
	if err != nil && request.Repository != "" {
		return archivedFile{}, err
	}
	rel := filepath.Clean(pathname.ExpandHome(request.File))
	if filepath.IsAbs(rel) {
		rel = strings.TrimPrefix(pathname.Real(rel), string(a.Path)+"/")
	}
	return archivedFile{archive: a, repo: repo, rel: rel}, nil
}

// ReadArchivedFile gives read the content of a file, or the target of a symlink.
func (s *Service) ReadArchivedFile(ctx context.Context, request RestoreFileRequest, read func(io.Reader) error) error {
	file, err := s.findArchivedFile(ctx, request)
	if err != nil {
		return err
	}
	return file.archive.TakeOut(ctx, file.repo, file.rel, func(e folder.Entry, content io.Reader) error {
		return read(io.MultiReader(strings.NewReader(e.Target), content))
	})
}

// RestoreFile takes one file out of an archive, and never overwrites another.
func (s *Service) RestoreFile(ctx context.Context, request RestoreFileRequest) (*RestoreFileResponse, error) {
	file, err := s.findArchivedFile(ctx, request)
	if err != nil {
		return nil, err
	}
	path := pathname.Real(cmp.Or(request.To, "."))
	if info, err := os.Stat(path); (err == nil && info.IsDir()) || strings.HasSuffix(request.To, "/") {
		path = filepath.Join(path, filepath.Base(file.rel))
	}
	written := false
	err = file.archive.TakeOut(ctx, file.repo, file.rel, func(e folder.Entry, content io.Reader) error {
		err := writeEntry(path, e, content)
		written = err == nil
		return err
	})
	switch {
	case errors.Is(err, fs.ErrExist):
		return nil, fault.Refused("occupied", "%s is there already", text.Tilde(path)).
			Next("name another place with --to PATH, or print it with --to -")
	case err != nil && written: // its bytes turned out not to match their checksum
		removeErr := os.Remove(path)
		return nil, errors.Join(err, removeErr)
	case err != nil:
		return nil, err
	}
	if err := fileio.Barrier(path); err != nil {
		return nil, err
	}
	return &RestoreFileResponse{File: text.Raw(file.rel), ID: file.archive.ID, Path: text.Raw(path)}, nil
}

func writeEntry(path string, e folder.Entry, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	builder, err := folder.NewExactBuilder(filepath.Dir(path))
	if err != nil {
		return err
	}
	e.Path = filepath.Base(path)
	addErr := builder.Add(e, content)
	closeErr := builder.Close()
	return errors.Join(addErr, closeErr)
}

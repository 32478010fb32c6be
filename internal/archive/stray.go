package archive

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"worktree-care/internal/failpoint"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/text"
)

// IsStray reports whether the archive holds a folder that git no longer knew. It needs no repository.
func (a *Archive) IsStray() bool { return a.Kind == OfStray }

// writeStray is Write for a stray. Every entry is stored, and nothing is written to a repository.
func writeStray(ctx context.Context, r Request) (*Archive, error) {
	w := r.Worktree
	a := &Archive{Dir: r.Dir, Manifest: Manifest{
		ID:             filepath.Base(r.Dir),
		Kind:           OfStray,
		Created:        time.Now().UTC(),
		Reason:         r.Reason,
		Repository:     text.Raw(w.Repo.Path),
		GitDir:         text.Raw(w.Repo.GitDir),
		Path:           text.Raw(w.Path),
		AdminName:      text.Raw(filepath.Base(w.Path)),
		Summary:        text.Raw(w.Facts.WorkDetail),
		Stored:         w.ArchiveSize,
		IsOnlyCopy:     true, // for all that anyone knows
		Expiry:         w.Settings.ArchiveExpiry,
		SoleCopyExpiry: w.Settings.SoleCopyExpiry,
	}}
	a.describeDisks(w)
	w.Files.Root.WaitForClockTick()
	if err := fileio.MakeDir(a.Dir); err != nil {
		return nil, err
	}
	if err := r.checkSize(a.Stored); err != nil {
		return nil, err
	}
	pieces, err := a.Store().Begin(ctx)
	if err != nil {
		return nil, err
	}
	defer pieces.Close()
	whole := tree{area: InWorktree, dir: w.Path, root: w.Files.Root}
	p := newPacker(pieces)
	if err := p.packWhole(ctx, whole); err != nil {
		return nil, err
	}
	a.PieceBytes = p.bytes.Load()
	if err := a.addPieces(pieces, p.pieces); err != nil {
		return nil, err
	}
	failpoint.Reached("verify")
	if err := a.compareWhole(ctx, whole); err != nil {
		return nil, fmt.Errorf("the archive does not verify: %w", err)
	}
	if err := a.writeManifest(); err != nil {
		return nil, err
	}
	written, err := Load(a.Dir)
	if err != nil {
		return nil, err
	}
	written.newPieces = pieces.Added()
	return written, nil
}

// packWhole stores every entry of a tree. A tar cannot hold a socket, so those are listed.
func (p *packer) packWhole(ctx context.Context, t tree) error {
	var members []member
	var listed []byte
	links := linker{}
	t.root.Visit("", func(rel string, n *folder.Node) bool {
		if n.Type() == unix.S_IFSOCK {
			listed = appendListed(listed, entryOfNode(rel, n))
		} else {
			members = append(members, links.member(rel, n))
		}
		return true
	})
	if err := p.addMembers(ctx, mainStream, source{area: t.area, dir: t.dir}, members); err != nil {
		return err
	}
	return p.addFile(mainStream, &tar.Header{Name: string(Listed), Mode: 0o600}, listed)
}

// compareWhole is compare for an archive that has every entry of a tree, and nothing else.
func (a *Archive) compareWhole(ctx context.Context, t tree) error {
	check := comparison{found: map[*folder.Node]bool{}, buf: make([]byte, 128<<10)}
	defer check.close()
	err := a.Entries(ctx, func(_ Area, e folder.Entry, content io.Reader) error { return check.entry(t, e, content) })
	if err != nil {
		return err
	}
	return check.findsAll(ctx, t)
}

// extractStray is extract for a stray.
func (a *Archive) extractStray(ctx context.Context, visit Visitor) error {
	return a.Entries(ctx, func(area Area, e folder.Entry, content io.Reader) error {
		isSocket := area == Listed && e.Type() == unix.S_IFSOCK
		if area != InWorktree && !isSocket {
			return damaged(a.Dir, piecesName, fmt.Errorf("it holds the unexpected entry %q", e.Path))
		}
		return visit(InWorktree, e, content)
	})
}

// StageStray builds the stray at dir, where nothing is yet. The notes say what is not as it was.
func (a *Archive) StageStray(ctx context.Context, dir string) (notes []string, err error) {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	b, err := folder.NewExactBuilder(dir)
	if err != nil {
		return nil, err
	}
	err = a.extractStray(ctx, func(_ Area, e folder.Entry, content io.Reader) error { return b.Add(e, content) })
	closeErr := b.Close()
	return strippedNotes(b), errors.Join(err, closeErr)
}

package archive

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory/known"
	"worktree-care/internal/text"
	"worktree-care/internal/trimnote"
)

// Site is where a restore builds, and where what it builds will stand.
type Site struct {
	git.Worktree                   // the final places
	StagedPath, StagedAdmin string // not there yet
	LockReason              string // guards the admin folder until the worktree is in place
	Dependencies            DependencyMode
	Room                    folder.Room // what is left for the dependency folders
}

// Size is what a restore takes of the disk, without the dependency folders. An earlier format tells only a part of it.
func (a *Archive) Size() folder.Size {
	return folder.Size{Bytes: cmp.Or(a.DiskBytes, a.Stored), Entries: a.DiskEntries}
}

// FreeAdmin picks the admin folder for a restore: the old one, unless a new worktree has taken that name.
func (a *Archive) FreeAdmin(repo *git.Repo) string {
	first := git.AdminDirPath(repo.GitDir, string(a.AdminName))
	admin := first
	for n := 1; fileio.Exists(admin) && n < 1e6; n++ {
		admin = first + strconv.Itoa(n)
	}
	return admin
}

// Stage builds the worktree and its admin folder at the staged paths, with their links already
// written for the final places.
func (a *Archive) Stage(ctx context.Context, repo *git.Repo, site Site) (Outcome, error) {
	if err := a.checkBeforeReading(); err != nil {
		return Outcome{}, err
	}
	if !a.IsStandIn() {
		if err := a.ensureObjects(ctx, repo); err != nil {
			return Outcome{}, err
		}
	}
	if err := a.ensureLFSObjects(repo); err != nil {
		return Outcome{}, err
	}
	s := stager{a: a, site: site, links: a.links(repo, site), builders: map[Area]*folder.Builder{}}
	s.sameRefs = repo.RefFormat() == a.RefFormat && !a.IsStandIn()
	notes, staged, err := s.build(ctx, repo)
	for area, b := range s.builders {
		closeErr := b.Close()
		err = errors.Join(err, closeErr)
		if area == InWorktree {
			notes = append(notes, strippedNotes(b)...)
		}
	}
	if err != nil {
		return Outcome{}, err
	}
	if !s.sameRefs {
		if err := repo.StartRefStore(site.StagedAdmin, a.Head); err != nil {
			return Outcome{}, err
		}
	}
	if err := a.noteMissing(ctx, site, staged); err != nil {
		return Outcome{}, err
	}
	for _, d := range staged.later {
		if !known.LacksInstall(filepath.Join(site.StagedPath, string(d.Path))) {
			notes = append(notes, string(d.Path)+" was not put back, because something else is in its place")
		}
	}
	return Outcome{Notes: notes, Dependencies: staged.built}, a.repointWorktrees(ctx, site)
}

func strippedNotes(b *folder.Builder) []string {
	if len(b.Stripped) == 0 {
		return nil
	}
	return []string{"the file system did not take all extended attributes of " + text.SomeOf(b.Stripped, mostNamed)}
}

// stager builds the two folders of a restore.
type stager struct {
	a        *Archive
	site     Site
	sameRefs bool                         // the archived ref files suit the repository
	links    map[Area]map[string]git.Link // those not yet written
	builders map[Area]*folder.Builder
}

// links returns the files that hold a path, and so are rewritten for the site.
func (a *Archive) links(repo *git.Repo, site Site) map[Area]map[string]git.Link {
	relative := repo.Config.Bool("worktree.useRelativePaths", false) &&
		repo.Config.Bool("extensions.relativeWorktrees", false)
	links := map[Area]map[string]git.Link{InWorktree: {}, InAdmin: {}}
	add := func(area Area, dir, rel, target string, relative bool) {
		links[area][rel] = git.Link{File: dir + "/" + rel, Target: target, Relative: relative}
	}
	add(InWorktree, site.Path, ".git", site.Admin, relative)
	add(InAdmin, site.Admin, git.GitDirLinkName, site.Path+"/.git", relative)
	add(InAdmin, site.Admin, git.CommonDirLinkName, repo.GitDir, true)
	for _, s := range a.Submodules {
		add(InWorktree, site.Path, string(s.Path)+"/.git", site.Admin+"/"+string(s.GitDir), true)
	}
	return links
}

func (s stager) build(ctx context.Context, repo *git.Repo) (notes []string, staged stagedDependencies, err error) {
	for area, dir := range map[Area]string{InWorktree: s.site.StagedPath, InAdmin: s.site.StagedAdmin} {
		if err := os.Mkdir(dir, 0o700); err != nil {
			return nil, staged, err
		}
		b, err := folder.NewExactBuilder(dir)
		if err != nil {
			return nil, staged, err
		}
		s.builders[area] = b
	}
	if s.a.IsStandIn() {
		notes, err = s.a.extractRemains(ctx, repo, s.add)
	} else {
		err = s.a.extract(ctx, repo.Client, s.add)
	}
	if err != nil {
		return nil, staged, err
	}
	staged, err = s.a.stageDependencies(ctx, s.site)
	if err != nil {
		return nil, staged, err
	}
	return notes, staged, s.addNewFiles()
}

// addNewFiles writes the files that do not come from the archive.
func (s stager) addNewFiles() error {
	if err := s.addNewFile(InAdmin, git.LockFile, s.site.LockReason); err != nil {
		return err
	}
	if err := s.addNewFile(InAdmin, trimnote.RestoredFile, s.a.ID+"\n"); err != nil {
		return err
	}
	if link, lacking := s.links[InWorktree][".git"]; lacking {
		if err := s.addNewFile(InWorktree, ".git", link.Content("")); err != nil {
			return err
		}
	}
	if len(s.links[InAdmin]) > 0 {
		return damaged(s.a.Dir, s.a.filesPart(), errors.New("its admin folder is not whole"))
	}
	return nil
}

func (s stager) addNewFile(area Area, path, content string) error {
	e := folder.Entry{Path: path, Mode: unix.S_IFREG | 0o644, UID: -1, GID: -1, Modified: time.Now()}
	return s.builders[area].Add(e, strings.NewReader(content))
}

// leavesOut reports whether an entry of the admin folder is not to be restored.
func (s stager) leavesOut(e folder.Entry) bool {
	switch {
	case e.Path == git.LockFile, e.Path == trimnote.RestoredFile: // addNewFiles writes these
		return true
	case e.Path == trimnote.File: // the archive has taken over those trims
		return true
	case git.IsRefFile(e.Path) && !s.sameRefs:
		return true
	}
	// The git that held a lock is long gone, and nothing would ever lift it.
	return git.IsWriteLock(e.Path) && e.Type() != unix.S_IFDIR
}

// add builds one entry of the archive.
func (s stager) add(area Area, e folder.Entry, content io.Reader) error {
	if area == InAdmin {
		if s.leavesOut(e) {
			return nil
		}
		if err := checkAdminEntry(e); err != nil {
			return damaged(s.a.Dir, s.a.filesPart(), err)
		}
		if strings.EqualFold(e.Path, git.TableList) {
			list, err := fileio.ReadAll(content, maxRecord)
			// Git deletes the tables that it merges, so the list must name none elsewhere.
			if err != nil || e.LinkTo != "" || bytes.ContainsRune(list, '/') {
				return damaged(s.a.Dir, s.a.filesPart(), errors.New("its reftables are outside its folder"))
			}
			content = bytes.NewReader(list)
		}
	}
	if link, isLink := s.links[area][e.Path]; isLink && content != nil {
		old, err := fileio.ReadAll(content, maxRecord)
		if err != nil {
			return err
		}
		e.Mode = unix.S_IFREG | e.Mode&0o777
		e.LinkTo = ""
		content = strings.NewReader(link.Content(string(old)))
		delete(s.links[area], e.Path)
	}
	return s.builders[area].Add(e, content)
}

// checkAdminEntry refuses a symlink in place of a file that git or this program writes during a
// restore, since the write would follow it. The file system may fold case.
func checkAdminEntry(e folder.Entry) error {
	if e.Type() != unix.S_IFLNK {
		return nil
	}
	lower := strings.ToLower(e.Path)
	if strings.HasPrefix(lower, "worktree-care") || git.IsRefFile(lower) || git.IsRefFile(strings.ToUpper(e.Path)) {
		return fmt.Errorf("git's %q is a symlink", e.Path)
	}
	return nil
}

// repointWorktrees mends each core.worktree, which `git worktree repair` leaves alone.
func (a *Archive) repointWorktrees(ctx context.Context, site Site) error {
	admin := git.AdminDirPath(string(a.GitDir), string(a.AdminName))
	if a.written == nil && site.Path == string(a.Path) && site.Admin == admin {
		return nil
	}
	for _, s := range append([]Submodule{{Path: ".", GitDir: "."}}, a.Submodules...) {
		rel, err := filepath.Rel(filepath.Join(site.Admin, string(s.GitDir)), filepath.Join(site.Path, string(s.Path)))
		if err != nil {
			return err
		}
		for _, name := range []string{git.ConfigName, git.WorktreeConfigName} {
			file := filepath.Join(site.StagedAdmin, string(s.GitDir), name)
			resolved, err := filepath.EvalSymlinks(file)
			if err != nil || resolved != file { // it is not there, or a symlink would lead the write elsewhere
				continue
			}
			if err := git.ConfigFile(file).Update(ctx, "core.worktree", rel); err != nil {
				return err
			}
		}
	}
	return nil
}

package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
)

// Site is where a restore builds, and where what it builds will stand.
type Site struct {
	git.Worktree                   // the final places
	StagedPath, StagedAdmin string // not there yet
	LockReason              string // guards the admin folder until the worktree is in place
}

// FreeAdmin picks the admin folder for a restore: the old one, unless a new worktree has taken that name.
func (a *Archive) FreeAdmin(repo *git.Repo) string {
	first := filepath.Join(repo.GitDir, "worktrees", string(a.AdminName))
	admin := first
	for n := 1; fileio.Exists(admin) && n < 1e6; n++ {
		admin = first + strconv.Itoa(n)
	}
	return admin
}

// Stage builds the worktree and its admin folder aside, with their links already written for the final places.
// The notes say what is not as it was.
func (a *Archive) Stage(ctx context.Context, repo *git.Repo, site Site) (notes []string, err error) {
	if err := a.CheckFiles(); err != nil {
		return nil, err
	}
	if !a.isStandIn() {
		if err := a.ensureObjects(ctx, repo); err != nil {
			return nil, err
		}
	}
	s := stager{a: a, site: site, links: a.links(repo, site), builders: map[Area]*folder.Builder{}}
	s.sameRefs = repo.RefFormat() == a.RefFormat && !a.isStandIn()
	notes, err = s.build(ctx, repo)
	for area, b := range s.builders {
		err = errors.Join(err, b.Close())
		if area == InWorktree && len(b.Stripped) > 0 {
			notes = append(notes, "the file system did not take all extended attributes of "+someOf(b.Stripped))
		}
	}
	if err == nil && !s.sameRefs {
		err = repo.StartRefStore(site.StagedAdmin, a.Head)
	}
	if err != nil {
		return nil, err
	}
	return notes, a.repointWorktrees(ctx, site)
}

type stager struct {
	a        *Archive
	site     Site
	sameRefs bool
	links    map[Area]map[string]git.Link // those not yet written
	builders map[Area]*folder.Builder
}

func (a *Archive) links(repo *git.Repo, site Site) map[Area]map[string]git.Link {
	relative := repo.Config.Bool("worktree.useRelativePaths", false) && repo.Config.Bool("extensions.relativeWorktrees", false)
	links := map[Area]map[string]git.Link{
		InWorktree: {".git": {File: site.Path + "/.git", Target: site.Admin, Relative: relative}},
		InAdmin: {
			"gitdir":    {File: site.Admin + "/gitdir", Target: site.Path + "/.git", Relative: relative},
			"commondir": {File: site.Admin + "/commondir", Target: repo.GitDir, Relative: true},
		},
	}
	for _, s := range a.Submodules {
		rel := string(s.Path) + "/.git"
		links[InWorktree][rel] = git.Link{File: site.Path + "/" + rel, Target: site.Admin + "/" + string(s.GitDir), Relative: true}
	}
	return links
}

func (s stager) build(ctx context.Context, repo *git.Repo) (notes []string, err error) {
	for area, dir := range map[Area]string{InWorktree: s.site.StagedPath, InAdmin: s.site.StagedAdmin} {
		if err := os.Mkdir(dir, 0o700); err != nil {
			return nil, err
		}
		b, err := folder.NewExactBuilder(dir)
		if err != nil {
			return nil, err
		}
		s.builders[area] = b
	}
	if s.a.isStandIn() {
		notes, err = s.a.extractRemains(ctx, repo, s.add)
	} else {
		err = s.a.extract(ctx, repo.Client, s.add)
	}
	if err != nil {
		return nil, err
	}
	fresh := func(area Area, path, content string) error {
		e := folder.Entry{Path: path, Mode: unix.S_IFREG | 0o644, UID: -1, GID: -1, Modified: time.Now()}
		return s.builders[area].Add(e, strings.NewReader(content))
	}
	err = errors.Join(fresh(InAdmin, git.LockFile, s.site.LockReason), fresh(InAdmin, inventory.RestoredFile, s.a.ID+"\n"))
	if link, lacking := s.links[InWorktree][".git"]; lacking {
		err = errors.Join(err, fresh(InWorktree, ".git", link.Content("")))
	}
	if len(s.links[InAdmin]) > 0 {
		err = errors.Join(err, damaged(s.a.Dir, filesName, errors.New("its admin folder is not whole")))
	}
	return notes, err
}

func (s stager) add(area Area, e folder.Entry, content io.Reader) error {
	if area == InAdmin {
		if e.Path == git.LockFile || e.Path == inventory.RestoredFile || (git.IsRefFile(e.Path) && !s.sameRefs) {
			return nil
		}
		// The git that held a lock is long gone, and nothing would ever lift it.
		if strings.HasSuffix(e.Path, ".lock") && e.Type() != unix.S_IFDIR {
			return nil
		}
		if err := checkAdminEntry(e); err != nil {
			return damaged(s.a.Dir, filesName, err)
		}
		if strings.EqualFold(e.Path, git.TableList) {
			list, err := fileio.ReadAll(content, maxRecord)
			if err != nil || e.LinkTo != "" || bytes.ContainsRune(list, '/') { // git deletes the tables that it merges
				return damaged(s.a.Dir, filesName, errors.New("its reftables are outside its folder"))
			}
			content = bytes.NewReader(list)
		}
	}
	if link, isLink := s.links[area][e.Path]; isLink && content != nil {
		old, err := fileio.ReadAll(content, maxRecord)
		if err != nil {
			return err
		}
		e.Mode, e.LinkTo, content = unix.S_IFREG|e.Mode&0o777, "", strings.NewReader(link.Content(string(old)))
		delete(s.links[area], e.Path)
	}
	return s.builders[area].Add(e, content)
}

// checkAdminEntry refuses a symlink that git, or we with a mark of ours, would write through
// during a restore. The file system may fold case.
func checkAdminEntry(e folder.Entry) error {
	lower := strings.ToLower(e.Path)
	if e.Type() == unix.S_IFLNK && (strings.HasPrefix(lower, "worktree-care") || git.IsRefFile(lower) || git.IsRefFile(strings.ToUpper(e.Path))) {
		return fmt.Errorf("git's %q is a symlink", e.Path)
	}
	return nil
}

// repointWorktrees mends each core.worktree, which `git worktree repair` leaves alone.
func (a *Archive) repointWorktrees(ctx context.Context, site Site) error {
	admin := filepath.Join(string(a.GitDir), "worktrees", string(a.AdminName))
	if a.written == nil && site.Path == string(a.Path) && site.Admin == admin {
		return nil
	}
	for _, s := range append([]Submodule{{Path: ".", GitDir: "."}}, a.Submodules...) {
		rel, err := filepath.Rel(filepath.Join(site.Admin, string(s.GitDir)), filepath.Join(site.Path, string(s.Path)))
		if err != nil {
			return err
		}
		for _, name := range []string{"config", "config.worktree"} {
			file := filepath.Join(site.StagedAdmin, string(s.GitDir), name)
			if resolved, err := filepath.EvalSymlinks(file); err != nil || resolved != file {
				continue
			}
			if err := git.ConfigFile(file).Update(ctx, "core.worktree", rel); err != nil {
				return err
			}
		}
	}
	return nil
}

// Outcome is how a restore went.
type Outcome struct {
	Detached bool
	Notes    []string // what is not as it was
}

// Attach finishes the admin folder once it is in its place: it returns to the branch, makes
// the branch again, or detaches.
func (a *Archive) Attach(ctx context.Context, repo *git.Repo, site Site) (out Outcome, err error) {
	if a.WorktreeConfig {
		if err := repo.EnableWorktreeConfig(ctx); err != nil {
			return out, err
		}
	}
	// With the worktree's own config, so that the hooks which that defines are off too.
	c, err := repo.In(ctx, git.Worktree{Path: site.StagedPath, Admin: site.Admin})
	if err != nil {
		return out, err
	}
	head := git.Head{Branch: string(a.Branch), Commit: a.Head}
	if head.Branch != "" {
		obstacle, err := a.claimBranch(ctx, repo, site)
		if err != nil {
			return out, err
		}
		if obstacle != "" {
			head.Branch = ""
			out.Notes = append(out.Notes, fmt.Sprintf("HEAD is detached at %s, because the branch %s %s", a.Head.Short(), a.Branch, obstacle))
		}
	}
	out.Detached = head.Branch == ""
	if a.isStandIn() {
		if err := c.SetHead(ctx, head, "worktree-care: restore"); err != nil {
			return out, err
		}
		return out, c.ReadTree(ctx, a.Head)
	}
	if repo.RefFormat() != a.RefFormat {
		out.Notes = append(out.Notes, "the reflog was not restored, because this repository stores refs as "+string(repo.RefFormat()))
		err = errors.Join(c.SetHead(ctx, head, "worktree-care: restore"), c.SetRefs(ctx, refMap(a.WorktreeRefs)))
	} else if head.Branch != string(a.Branch) {
		err = c.SetHead(ctx, head, "worktree-care: restore")
	}
	if err == nil && a.FolderMissing {
		out.Notes = append(out.Notes, "its folder was already gone when it was archived, so the files are those of its index")
		err = checkOut(ctx, repo, c)
	}
	return out, err
}

// checkOut writes the files of a worktree's index. Git would trust that index with any path, and the
// worktree's config with any filter, so the repository does it, from a new index.
func checkOut(ctx context.Context, repo *git.Repo, worktree git.Client) error {
	entries, err := worktree.Index(ctx)
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(e git.Entry) bool { return e.SkipWorktree || e.Stage != 0 })
	return folder.WithTemp(ctx, func(scratch string) error {
		return errors.Join(repo.CheckOut(ctx, scratch+"/index", worktree.WorkTree, entries), os.Chmod(worktree.WorkTree, 0o755))
	})
}

// claimBranch returns why the worktree cannot have its branch back, or "".
func (a *Archive) claimBranch(ctx context.Context, repo *git.Repo, site Site) (obstacle string, err error) {
	branch := string(a.Branch)
	if other, held, err := repo.CheckedOut(ctx, branch, site.Admin); held || err != nil {
		return "is checked out in " + other.Path, err
	}
	switch tip, err := repo.Resolve(ctx, git.BranchPrefix+branch); {
	case err != nil || tip == a.Head:
		return "", err
	case tip != "":
		return "has moved", nil
	}
	// The config goes first: once the branch is there, a restore that starts over leaves it alone.
	present := git.Config(repo.Config.Section("branch."+branch, string(repo.ConfigFile())))
	for _, setting := range a.BranchConfig {
		if key := "branch." + branch + "." + string(setting.Name); len(present.All(key)) == 0 {
			if err := repo.ConfigFile().Add(ctx, key, string(setting.Value)); err != nil {
				return "", err
			}
		}
	}
	if err := repo.MoveBranch(ctx, branch, "", a.Head, "worktree-care: restore"); err != nil {
		return "cannot be made again: " + err.Error(), ctx.Err()
	}
	return "", nil
}

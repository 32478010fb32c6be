package inventory

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"

	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory/merged"
	"worktree-care/internal/proc"
	"worktree-care/internal/state"
)

// minCacheAge is how old a change must be before its result is kept. Within a tick of the file
// system's clock, a second change could leave the fingerprint as it is.
const minCacheAge = 2 * time.Second

// cache holds git's last answers about one repository, each with a key made of all that it
// depends on. It serves reports and plans only: Inspect has none. A nil cache always misses.
type cache struct {
	file  state.Cache[cacheData]
	start time.Time
	// repoRulesHash is the ignoreRulesHash of every worktree that has no rules of its own.
	repoRulesHash func() uint64

	lock    sync.Mutex // guards changed and stored.Contents; only mergeStatuses uses the rest of stored
	changed bool
	stored  cacheData
}

// cacheData is what a cache file holds.
type cacheData struct {
	Contents      map[string]keyedContents // by admin folder
	History       uint64                   // the key of MergeStatuses
	MergeStatuses map[git.OID]merged.MergeStatus
}

type keyedContents struct {
	Key      uint64
	Contents Contents
	Shortcut *shortcut // may be nil
}

func keyOf(values ...any) uint64 {
	h := xxhash.New()
	for _, value := range values {
		fmt.Fprintf(h, "%v\x00", value)
	}
	return h.Sum64()
}

// programHash tells this program, as run by this user, from any other, whose answers might differ.
var programHash = sync.OnceValue(func() uint64 {
	groups, _ := os.Getgroups()
	key := []any{os.Geteuid(), groups}
	self, _ := os.Executable()
	for _, program := range []string{self, proc.Find("git")} {
		if info, err := os.Stat(program); err == nil {
			key = append(key, info.Size(), info.ModTime().UnixNano())
		}
	}
	return keyOf(key...)
})

func openCache(dirs state.Dirs, r *Repository) *cache {
	file := state.Cache[cacheData]{Dirs: dirs, Name: state.Key(r.GitDir), Writer: programHash()}
	c := &cache{file: file, start: time.Now()}
	c.repoRulesHash = sync.OnceValue(func() uint64 { return ignoreRulesHash(r.Client, r.GitDir) })
	c.stored = file.Read()
	if c.stored.Contents == nil {
		c.stored.Contents = map[string]keyedContents{}
	}
	return c
}

// save is best effort: a full disk or a read-only home only makes the next run slower.
func (c *cache) save() {
	if c == nil || !c.changed {
		return
	}
	maps.DeleteFunc(c.stored.Contents, func(admin string, _ keyedContents) bool { return !fileio.Exists(admin) })
	c.file.Write(c.stored)
}

// ignoreRulesHash covers what decides, from outside a worktree, how git sees its files: the
// config, and the files of ignore rules and attributes.
func ignoreRulesHash(c git.Client, commonDir string) uint64 {
	key := []any{c.Config}
	for _, file := range slices.Concat(git.UserRulePaths(c.Config), git.SharedRulePaths(commonDir)) {
		if !filepath.IsAbs(file) {
			file = filepath.Join(c.WorkTree, file)
		}
		content, err := fileio.ReadFile(file, 64<<20)
		key = append(key, xxhash.Sum64(content), err == nil)
	}
	return keyOf(key...)
}

func (c *cache) rulesHashOf(w *Worktree) uint64 {
	isRelative := func(file string) bool { return !filepath.IsAbs(file) }
	if !slices.Equal(w.Git.Config, w.Repo.Config) || slices.ContainsFunc(git.UserRulePaths(w.Git.Config), isRelative) {
		return ignoreRulesHash(w.Git, w.Repo.GitDir)
	}
	return c.repoRulesHash()
}

// known returns what is stored of a worktree, which may be nothing.
func (c *cache) known(w *Worktree) keyedContents {
	if c == nil {
		return keyedContents{}
	}
	c.lock.Lock()
	defer c.lock.Unlock()
	return c.stored.Contents[w.Admin]
}

// contentsKey covers all that the Contents depend on. Settled says that no later change can give the same key.
func (c *cache) contentsKey(w *Worktree, walked trees) (key uint64, settled bool) {
	filesHash, filesChanged := walked.root.Fingerprint()
	// Merely reading a split index touches its shared part, which is named by its content anyway.
	admin := walked.admin.Filter("", func(_ string, n *folder.Node) bool { return !git.IsSharedIndex(n.Name) })
	// And every `git status` makes and deletes a lock, which moves only the folder's own times.
	admin.Changed = 0
	admin.Modified.Sec = 0
	admin.Modified.Nsec = 0
	adminHash, adminChanged := admin.Fingerprint()
	key = keyOf(filesHash, adminHash, c.rulesHashOf(w), w.Path, w.Head.Commit, admin.UID, admin.GID, admin.Pinned)
	return key, c.start.Sub(filesChanged) > minCacheAge && c.start.Sub(adminChanged) > minCacheAge
}

// contents takes a full walk. It returns the cached Contents if nothing that they depend on has changed, and
// otherwise calls read.
func (c *cache) contents(w *Worktree, walked trees, read func() (Contents, error)) (Contents, error) {
	// The key cannot cover a submodule, which has config and rule files of its own, anywhere.
	if c == nil || walked.admin.Child(git.ModulesName) != nil {
		return read()
	}
	key, settled := c.contentsKey(w, walked)
	known := c.known(w)
	contents := known.Contents
	if known.Key == key && len(contents.WholeFolders) == 0 {
		return contents, nil
	}
	if known.Key != key {
		var err error
		if contents, err = read(); err != nil {
			return contents, err
		}
	}
	if settled {
		entry := keyedContents{Key: key, Contents: contents, Shortcut: c.makeShortcut(w, walked, contents.WholeFolders)}
		c.lock.Lock()
		defer c.lock.Unlock()
		c.stored.Contents[w.Admin] = entry
		c.changed = true
	}
	return contents, nil
}

// mergeStatuses asks git only about the heads that have no cached status for these bases and remotes.
func (c *cache) mergeStatuses(ctx context.Context, r *Repository, b merged.Branches, heads []git.OID) merged.Results {
	if c == nil {
		return r.Comparer().Statuses(ctx, b, heads)
	}
	remotes := maps.Clone(b.Refs)
	maps.DeleteFunc(remotes, func(name string, _ git.Ref) bool { return !strings.HasPrefix(name, git.RemotePrefix) })
	shallow, _ := fileio.ReadFile(git.ShallowPath(r.GitDir), git.MaxList)
	key := keyOf(b.Bases, remotes, shallow)
	if key != c.stored.History || c.stored.MergeStatuses == nil {
		c.stored.History = key
		c.stored.MergeStatuses = map[git.OID]merged.MergeStatus{}
	}
	all := maps.Clone(c.stored.MergeStatuses)
	var unknown []git.OID
	for _, head := range heads {
		if _, known := all[head]; !known {
			unknown = append(unknown, head)
		}
	}
	if len(unknown) == 0 {
		return merged.Results{Statuses: all}
	}
	fresh := r.Comparer().Statuses(ctx, b, unknown)
	r.addBundleSizes(ctx, b, fresh.Statuses)
	c.lock.Lock()
	defer c.lock.Unlock()
	for head, status := range fresh.Statuses {
		all[head] = status
		if fresh.Failures[head] == nil && !status.Unsure {
			c.stored.MergeStatuses[head] = status
			c.changed = true
		}
	}
	return merged.Results{Statuses: all, Failures: fresh.Failures}
}

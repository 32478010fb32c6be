package inventory

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/natefinch/atomic"

	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/proc"
	"worktree-care/internal/state"
)

// settled is how old a change must be before its result is kept. Within a tick of the file
// system's clock, a second change could leave the fingerprint as it is.
const settled = 2 * time.Second

// cache holds git's last answers about one repository, each with a key made of all that it
// depends on. It serves reports and plans only: Inspect has none. A nil cache always misses.
type cache struct {
	dirs    state.Dirs
	file    string
	start   time.Time
	lock    sync.Mutex
	changed bool
	stored  answers
	// surroundings covers what decides how git sees a worktree's files, from outside them.
	surroundings func() uint64
}

type answers struct {
	Contents      map[string]keyedContents // by admin folder
	History       uint64                   // the key of MergeStatuses
	MergeStatuses map[git.OID]MergeStatus
}

type keyedContents struct {
	Key      uint64
	Contents Contents
}

func keyOf(values ...any) uint64 {
	h := xxhash.New()
	for _, value := range values {
		fmt.Fprintf(h, "%v\x00", value)
	}
	return h.Sum64()
}

// build tells this program, as run by this user, from any other, whose answers might differ.
var build = sync.OnceValue(func() uint64 {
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

func checksum(data []byte) []byte {
	return binary.LittleEndian.AppendUint64(nil, xxhash.Sum64(data)^build())
}

// openCache reads what is there. A file that is damaged or another build's is an empty cache.
func openCache(dirs state.Dirs, r *Repository) *cache {
	c := &cache{dirs: dirs, file: filepath.Join(dirs.Cache, state.Key(r.GitDir)), start: time.Now()}
	c.surroundings = sync.OnceValue(func() uint64 { return surroundings(r.Client, r.GitDir) })
	const limit, sum = 256 << 20, 8
	data, _ := fileio.ReadFile(c.file, limit)
	if len(data) < sum || !bytes.Equal(data[:sum], checksum(data[sum:])) || gob.NewDecoder(bytes.NewReader(data[sum:])).Decode(&c.stored) != nil {
		c.stored = answers{}
	}
	if c.stored.Contents == nil {
		c.stored.Contents = map[string]keyedContents{}
	}
	return c
}

// save is best effort: a full disk or a read-only home only makes the next run slower.
func (c *cache) save() {
	if c == nil || !c.changed || c.dirs.RefuseSudo() != nil {
		return
	}
	maps.DeleteFunc(c.stored.Contents, func(admin string, _ keyedContents) bool { return !fileio.Exists(admin) })
	var body bytes.Buffer
	if gob.NewEncoder(&body).Encode(c.stored) == nil && os.MkdirAll(filepath.Dir(c.file), 0o700) == nil {
		_ = atomic.WriteFile(c.file, bytes.NewReader(append(checksum(body.Bytes()), body.Bytes()...)))
	}
}

func ruleFiles(c git.Client) []string {
	return []string{c.Config.UserFile("core.excludesFile", "ignore"), c.Config.UserFile("core.attributesFile", "attributes")}
}

func surroundings(c git.Client, common string) uint64 {
	key := []any{c.Config}
	for _, file := range append(ruleFiles(c), common+"/info/exclude", common+"/info/attributes", "/etc/gitattributes") {
		if !filepath.IsAbs(file) {
			file = filepath.Join(c.WorkTree, file)
		}
		content, err := fileio.ReadFile(file, 64<<20)
		key = append(key, xxhash.Sum64(content), err == nil)
	}
	return keyOf(key...)
}

// contents returns what read gives, or what it gave when all was as it is now.
func (c *cache) contents(w *Worktree, root, admin *folder.Node, read func() (Contents, error)) (Contents, error) {
	// A submodule has config and rule files of its own, anywhere.
	if c == nil || admin.Child("modules") != nil {
		return read()
	}
	around := c.surroundings()
	if !slices.Equal(w.Git.Config, w.Repo.Config) || slices.ContainsFunc(ruleFiles(w.Git), func(f string) bool { return !filepath.IsAbs(f) }) {
		around = surroundings(w.Git, w.Repo.GitDir)
	}
	files, newestFile := root.Fingerprint()
	// Merely reading a split index touches its shared part, which is named by its content anyway.
	admin = admin.Filter("", func(_ string, n *folder.Node) bool { return !strings.HasPrefix(n.Name, "sharedindex.") })
	// And every `git status` makes and deletes a lock, which moves only the folder's own times.
	admin.Changed, admin.Modified.Sec, admin.Modified.Nsec = 0, 0, 0
	own, newestOwn := admin.Fingerprint()
	key := keyOf(files, own, around, w.Path, w.Head.Commit, admin.UID, admin.GID, admin.Pinned)
	c.lock.Lock()
	known, found := c.stored.Contents[w.Admin]
	c.lock.Unlock()
	if found && known.Key == key {
		return known.Contents, nil
	}
	contents, err := read()
	if err == nil && c.start.Sub(newestFile) > settled && c.start.Sub(newestOwn) > settled {
		c.lock.Lock()
		defer c.lock.Unlock()
		c.stored.Contents[w.Admin], c.changed = keyedContents{key, contents}, true
	}
	return contents, err
}

// standings asks git only about the heads that it has not judged against these bases and remotes.
func (c *cache) standings(ctx context.Context, r *Repository, b Branches, heads []git.OID) (map[git.OID]MergeStatus, map[git.OID]error) {
	if c == nil {
		return r.standings(ctx, b, heads)
	}
	remotes := maps.Clone(b.Refs)
	maps.DeleteFunc(remotes, func(name string, _ git.Ref) bool { return !strings.HasPrefix(name, git.RemotePrefix) })
	shallow, _ := os.ReadFile(r.GitDir + "/shallow")
	if key := keyOf(b.Bases, remotes, shallow); key != c.stored.History || c.stored.MergeStatuses == nil {
		c.stored.History, c.stored.MergeStatuses = key, map[git.OID]MergeStatus{}
	}
	all := maps.Clone(c.stored.MergeStatuses)
	unknown := slices.DeleteFunc(slices.Clone(heads), func(head git.OID) bool { _, known := all[head]; return known })
	if len(unknown) == 0 {
		return all, nil
	}
	found, failures := r.standings(ctx, b, unknown)
	c.lock.Lock()
	defer c.lock.Unlock()
	for head, standing := range found {
		if all[head] = standing; failures[head] == nil && !standing.unsure {
			c.stored.MergeStatuses[head], c.changed = standing, true
		}
	}
	return all, failures
}

package property_test

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"worktree-care/test/sandbox"
)

// picture is all that must be the same after a restore.
type picture struct {
	Files, Admin     map[string]string
	Git              []string
	SubmoduleObjects []string
}

const submoduleGitDir = "modules/sub"

var submoduleObjectFile = regexp.MustCompile(`^` + submoduleGitDir + `/objects/([0-9a-f]{2}|pack)/`)

const smallestRemadeIndex = 64

var editedOnDisk = regexp.MustCompile(`^([12] .)M N`)

func takePicture(w *sandbox.World, admin string) picture {
	w = w.With("GIT_OPTIONAL_LOCKS=0")
	p := picture{Git: strings.Split(git(w, "status", "--porcelain=v2", "-z", "--branch", "--untracked-files=all")+
		git(w, "ls-files", "-z", "--stage", "-v", "--sparse", "--resolve-undo"), "\x00")}
	// Whether git sees an edit depends on the inode and ctime that it noted, which no restore can keep.
	p.Git = slices.DeleteFunc(p.Git, func(record string) bool { return strings.HasPrefix(record, "1 .M N") })
	for i, record := range p.Git {
		p.Git[i] = editedOnDisk.ReplaceAllString(record, "$1. N")
	}
	p.Files, p.Admin = describeTree(w, w.Dir), describeTree(w, admin)
	// A restore leaves its mark in the admin folder, and so changes that folder's own time.
	delete(p.Admin, "worktree-care-restored")
	delete(p.Admin, "worktree-care-trimmed.toml")
	delete(p.Admin, "")
	// A large index may be made anew from its tree. What it says is in p.Git.
	if strings.Count(git(w, "ls-files", "-z"), "\x00") >= smallestRemadeIndex {
		p.Admin["index"], _, _ = strings.Cut(p.Admin["index"], " ")
	}
	// A submodule's objects may come back in other files.
	if _, initialized := p.Admin[submoduleGitDir+"/objects"]; initialized {
		maps.DeleteFunc(p.Admin, func(rel, _ string) bool { return submoduleObjectFile.MatchString(rel) })
		p.SubmoduleObjects = describeObjects(w, admin+"/"+submoduleGitDir)
	}
	return p
}

// describeObjects gives the ids of all of a repository's objects, reachable or not, and a digest of their bytes.
func describeObjects(w *sandbox.World, gitDir string) []string {
	// The config may name a checkout that is not there.
	w = w.With("GIT_DIR="+gitDir, "GIT_WORK_TREE="+gitDir)
	ids := git(w, "cat-file", "--batch-all-objects", "--batch-check=%(objectname)")
	contents := git(w, "cat-file", "--batch-all-objects", "--batch")
	digest := fmt.Sprintf("digest %x", sha256.Sum256([]byte(contents)))
	return append(strings.Fields(ids), digest)
}

// describeTree gives each entry's type, mode, owner, mtime, bytes, attribute and first hard link.
func describeTree(w *sandbox.World, dir string) map[string]string {
	entries, firstLink := map[string]string{}, map[uint64]string{}
	sandbox.Must(w.T, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		rel, stat := strings.TrimPrefix(path[len(dir):], "/"), info.Sys().(*syscall.Stat_t)
		if rel == compiled {
			return filepath.SkipDir
		}
		var content string
		switch info.Mode().Type() {
		case fs.ModeSymlink:
			content, err = os.Readlink(path)
		case 0:
			if firstLink[stat.Ino] == "" {
				firstLink[stat.Ino] = rel
			}
			var data []byte
			data, err = os.ReadFile(path)
			content = fmt.Sprintf("%d bytes %x, first linked as %q", len(data), sha256.Sum256(data), firstLink[stat.Ino])
		}
		modified := fmt.Sprint(info.ModTime().Unix(), ".", info.ModTime().Nanosecond())
		if strings.HasPrefix(info.Name(), "sharedindex.") { // which git touches whenever it reads it
			modified = ""
		}
		value := make([]byte, 256)
		size, missing := unix.Lgetxattr(path, attribute, value)
		entries[rel] = fmt.Sprintf("%v %d:%d %s %s %t %q", info.Mode(), stat.Uid, stat.Gid, modified, content, missing == nil, value[:max(size, 0)])
		return err
	}))
	return entries
}

var objectName = regexp.MustCompile(`\b([0-9a-f]{64}|[0-9a-f]{40})\b`)

// namedObjects returns the ids in the worktree's index, reflog and own refs.
func namedObjects(w *sandbox.World, admin string, p picture) []string {
	var text strings.Builder
	for _, record := range p.Git {
		if !strings.Contains(record, "160000 ") { // a submodule's commit is in another repository
			text.WriteString(record + "\n")
		}
	}
	for rel := range p.Admin {
		if rel == "logs/HEAD" || rel == "ORIG_HEAD" || strings.HasPrefix(rel, "refs/") {
			data, _ := os.ReadFile(admin + "/" + rel) // a folder names nothing
			text.Write(data)
		}
	}
	if _, reftable := p.Admin["reftable"]; reftable {
		text.WriteString(git(w, "reflog", "--format=%H") + git(w, "for-each-ref", "--include-root-refs", "--format=%(objectname)", "refs/worktree/", "ORIG_HEAD"))
	}
	ids := map[string]bool{}
	for _, id := range objectName.FindAllString(text.String(), -1) {
		if strings.Trim(id, "0") != "" {
			ids[id] = true
		}
	}
	return slices.Sorted(maps.Keys(ids))
}

// reachable lists every object that the ids lead to, and fails if one is missing.
func reachable(w *sandbox.World, ids []string) []string {
	w.T.Helper()
	out, err := tryGit(w, strings.Join(ids, "\n")+"\n", "rev-list", "--objects", "--no-object-names", "--stdin")
	sandbox.Must(w.T, err)
	return slices.Sorted(strings.FieldsSeq(out))
}

// fsck allows two kinds of flaw, and returns those: after a conflict between a file and a folder,
// git itself can write a tree that has both, and has them out of order.
func fsck(w *sandbox.World) (flaws []string) {
	w.T.Helper()
	r := w.Run("git", "-c", "fsck.duplicateEntries=warn", "-c", "fsck.treeNotSorted=warn", "fsck", "--no-dangling").OK()
	for line := range strings.Lines(r.Stdout + r.Stderr) {
		if strings.Contains(line, "duplicateEntries") || strings.Contains(line, "treeNotSorted") {
			flaws = append(flaws, strings.TrimSpace(line))
		}
	}
	return flaws
}

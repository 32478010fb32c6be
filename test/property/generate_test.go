package property_test

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"worktree-care/test/sandbox"
)

// generator changes one worktree at random.
type generator struct {
	*rand.Rand
	w    *sandbox.World // in the worktree
	blob string         // any blob that the repository has
}

const attribute = "user.note"

// tracked is the files of the first commit that a step may change.
var tracked = []string{"file", "src/a.c", "src/b.c", "src/deep/er/c.c", "docs/guide.txt", "docs/dos.crlf", "docs/id.ident", "bin/run", "src/key.secret"}

var names = []string{
	"a", "b", "A", "new.txt", "new.crlf", "new.secret", ".env", "ignored", "x.log", "with space", " edge ", "-rf", "--", "tab\there", "line\nbreak", "cr\r",
	`back\slash`, `"quoted"`, "it's", "*", "[id]", ":(top)x", "#!", "\x1b[31mred", "caf\u00e9", "cafe\u0301", "\u65e5\u672c\u8a9e", "not\xff\xfeutf8", "\u202eexe.txt",
	"listed", "worktree", "HEAD", "...", "trailing.", strings.Repeat("long", 60),
}

func pick[T any](g *generator, from ...T) T { return from[g.IntN(len(from))] }

// fresh returns a path that may be new, and makes the folders above it.
func (g *generator) fresh() string {
	dir := pick(g, "", "", "src/", "docs/", "ignored/", pick(g, names...)+"/", pick(g, names...)+"/"+pick(g, names...)+"/")
	_ = os.MkdirAll(g.abs(dir), 0o755) // if a file is in the way, the step fails
	return dir + pick(g, names...)
}

// existing returns a path that fits, or one that is not there.
func (g *generator) existing(fits func(fs.FileMode) bool) string {
	found := []string{}
	_ = filepath.WalkDir(g.w.Dir, func(path string, entry fs.DirEntry, err error) error {
		rel := strings.TrimPrefix(path, g.w.Dir+"/")
		switch {
		case err != nil || path == g.w.Dir || rel == "package.json" || rel == "Cargo.toml":
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case strings.HasPrefix(entry.Name(), ".git"):
		case entry.IsDir() && (rel == "target" || rel == "sub"):
			return fs.SkipDir
		case fits(entry.Type()):
			found = append(found, rel)
		}
		return nil
	})
	if len(found) == 0 {
		return "absent/absent"
	}
	return pick(g, found...)
}

func (g *generator) file() string { return g.existing(fs.FileMode.IsRegular) }

func (g *generator) notLink() string {
	return g.existing(func(mode fs.FileMode) bool { return mode != fs.ModeSymlink })
}

func (g *generator) abs(rel string) string { return g.w.Dir + "/" + rel }

func (g *generator) content() []byte {
	size := pick(g, 0, 1, 511, 512, 513, g.IntN(4000), g.IntN(4000))
	if g.IntN(40) == 0 {
		size = 64<<10 + g.IntN(3) - 1 + g.IntN(3)*64<<10
	}
	if g.IntN(2) == 0 {
		return fmt.Appendf(nil, "line %d%s$Id$ and more%s", g.Uint64(), pick(g, "\n", "\r\n"), pick(g, "", "\n", "\r\n", "\r"))
	}
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(g.Uint32())
	}
	return data
}

// write makes or overwrites a regular file. It never follows a link, or waits at a FIFO.
func (g *generator) write(rel string) error {
	if info, err := os.Lstat(g.abs(rel)); err == nil && !info.Mode().IsRegular() {
		return fs.ErrExist
	}
	return os.WriteFile(g.abs(rel), g.content(), 0o644)
}

func (g *generator) git(args ...string) error { return g.feed("", args...) }

func (g *generator) feed(stdin string, args ...string) error {
	_, err := tryGit(g.w, stdin, args...)
	return err
}

// stage writes a file and adds it.
func (g *generator) stage(options ...string) error {
	path := pick(g, g.fresh(), g.file())
	if err := g.write(path); err != nil {
		return err
	}
	return g.git(append(append([]string{"--literal-pathspecs", "add", "-f"}, options...), "--", path)...)
}

func (g *generator) commit(options ...string) error {
	return errors.Join(g.stage(), g.git(append([]string{"commit", "-qm", fmt.Sprint("Step \x1b", g.Uint64())}, options...)...))
}

// loose stores an object that nothing names yet.
func (g *generator) loose(stdin string, args ...string) string {
	out, _ := tryGit(g.w, stdin, args...) // with no id, the next call fails
	return strings.TrimSpace(out)
}

func (g *generator) conflict(path string) error {
	entries := fmt.Sprintf("0 %s\t%s\n100644 %s 1\t%[2]s\n", strings.Repeat("0", len(g.blob)), path, g.blob)
	for _, stage := range pick(g, []int{2}, []int{3}, []int{2, 3}) {
		entries += fmt.Sprintf("100644 %s %d\t%s\n", g.loose(string(g.content()), "hash-object", "-w", "--stdin"), stage, path)
	}
	return g.feed(entries, "update-index", "--index-info")
}

func (g *generator) flag(flag string) error {
	path := pick(g, tracked...)
	if err := g.git("update-index", flag, path); err != nil || g.IntN(4) > 0 {
		return errors.Join(err, g.write(path))
	}
	return os.Remove(g.abs(path))
}

func (g *generator) setTime(rel string, when time.Time) error {
	stamp := unix.Timespec{Sec: when.Unix(), Nsec: int64(when.Nanosecond())}
	return unix.UtimesNanoAt(unix.AT_FDCWD, g.abs(rel), []unix.Timespec{stamp, stamp}, unix.AT_SYMLINK_NOFOLLOW)
}

func (g *generator) submodule() error {
	if err := g.git("submodule", "-q", "update", "--init", "--checkout", "sub"); err != nil || !g.w.Exists(g.abs("sub/.git")) {
		return errors.Join(err, fs.ErrNotExist)
	}
	inner := &generator{Rand: g.Rand, w: g.w.In(g.abs("sub"))}
	switch g.IntN(5) {
	case 0:
		return inner.stage()
	case 1:
		return inner.commit()
	case 2: // back at the pinned commit, so that only the reflog has the new one
		return errors.Join(inner.commit(), inner.git("checkout", "-q", "HEAD^"))
	case 3:
		return errors.Join(inner.commit(), g.git("submodule", "-q", "deinit", "-f", "sub"))
	}
	return nil
}

// step is one kind of change. It may fail in the state that earlier ones left.
type step struct {
	name   string
	weight int
	do     func(g *generator) error
}

var steps = []step{
	{"new file", 12, func(g *generator) error { return g.write(g.fresh()) }},
	{"edit", 8, func(g *generator) error { return g.write(g.file()) }},
	{"edit that keeps size and mtime", 3, func(g *generator) error {
		path := g.file()
		info, err := os.Stat(g.abs(path))
		if err != nil {
			return err
		}
		return errors.Join(os.WriteFile(g.abs(path), []byte(strings.Repeat("z", int(info.Size()))), 0), g.setTime(path, info.ModTime()))
	}},
	{"delete", 4, func(g *generator) error { return os.RemoveAll(g.abs(g.notLink())) }},
	{"rename", 3, func(g *generator) error { return os.Rename(g.abs(g.notLink()), g.abs(g.fresh())) }},
	{"empty folder", 4, func(g *generator) error { return os.Mkdir(g.abs(g.fresh()), 0o755) }},
	{"symlink", 4, func(g *generator) error {
		return os.Symlink(pick(g, "nowhere", "/no/such/\xff", "../../nowhere", strings.Repeat("far/", 200)), g.abs(g.fresh()))
	}},
	{"symlink to a file", 2, func(g *generator) error { return os.Symlink(g.abs(g.file()), g.abs(g.fresh())) }},
	{"hard link", 5, func(g *generator) error { return os.Link(g.abs(g.file()), g.abs(g.fresh())) }},
	{"hard link from outside", 1, func(g *generator) error { return os.Link(g.abs(g.file()), g.w.Path(fmt.Sprint("link", g.Uint64()))) }},
	{"FIFO", 2, func(g *generator) error { return unix.Mkfifo(g.abs(g.fresh()), 0o640) }},
	{"socket", 2, func(g *generator) error { return unix.Mknod(g.abs(g.fresh()), unix.S_IFSOCK|0o755, 0) }},
	{"file for folder", 3, func(g *generator) error {
		path := g.existing(fs.FileMode.IsDir)
		return errors.Join(os.RemoveAll(g.abs(path)), g.write(path))
	}},
	{"folder for file", 3, func(g *generator) error {
		path := g.file()
		return errors.Join(os.Remove(g.abs(path)), os.Mkdir(g.abs(path), 0o755), g.write(path+"/"+pick(g, names...)))
	}},
	{"symlink for file or folder", 3, func(g *generator) error {
		path := g.notLink()
		return errors.Join(os.RemoveAll(g.abs(path)), os.Symlink(pick(g, "docs", "nowhere"), g.abs(path)))
	}},
	{"mode", 6, func(g *generator) error { return unix.Chmod(g.abs(g.notLink()), 0o500|g.Uint32N(0o10000)) }},
	{"mtime", 5, func(g *generator) error {
		when := time.Unix(pick(g, 0, -1, -g.Int64N(1e9), g.Int64N(1e9), 1<<33+g.Int64N(1e6)), pick(g, 0, 999999999, g.Int64N(1e9)))
		return g.setTime(g.existing(func(fs.FileMode) bool { return true }), when)
	}},
	{"owner", 2, func(g *generator) error {
		if os.Geteuid() != 0 {
			return os.Lchown(g.abs(g.file()), os.Geteuid(), os.Getegid())
		}
		return os.Lchown(g.abs(g.existing(func(fs.FileMode) bool { return true })), pick(g, 1234, 1<<22), pick(g, 0, 4321))
	}},
	{"extended attribute", 3, func(g *generator) error {
		err := unix.Lsetxattr(g.abs(g.notLink()), attribute, []byte(pick(g, "", "plain", "\x00\xff\n=")), 0)
		if errors.Is(err, unix.ENOTSUP) { // this file system has none to lose
			return nil
		}
		return err
	}},
	{"compiler output", 8, (*generator).compile},
	{"attributes", 2, func(g *generator) error {
		rule := pick(g, "* text eol=crlf", "* -text", "* ident", "*.c filter=rot", "*.c filter=undefined")
		return os.WriteFile(g.abs(pick(g, "", "src/")+".gitattributes"), []byte(rule+"\n"), 0o644)
	}},
	{"stage", 5, func(g *generator) error { return g.stage() }},
	{"stage everything", 3, func(g *generator) error { return g.git("add", "-A") }},
	{"intent to add", 3, func(g *generator) error { return g.stage("-N") }},
	{"untrack", 2, func(g *generator) error { return g.git("rm", "-qf", "--cached", pick(g, tracked...)) }},
	{"staged mode", 1, func(g *generator) error { return g.git("update-index", "--chmod=+x", pick(g, tracked...)) }},
	{"assume unchanged", 2, func(g *generator) error { return g.flag("--assume-unchanged") }},
	{"skip worktree", 2, func(g *generator) error { return g.flag("--skip-worktree") }},
	{"conflict", 2, func(g *generator) error { return g.conflict(pick(g, tracked...)) }},
	{"resolved conflict", 1, func(g *generator) error { return errors.Join(g.conflict("file"), g.git("add", "file")) }},
	{"cached tree", 1, func(g *generator) error { return errors.Join(g.stage(), g.git("write-tree")) }},
	{"index form", 2, func(g *generator) error {
		return g.git("update-index", pick(g, "--split-index", "--index-version=4", "--force-untracked-cache"))
	}},
	{"commit", 4, func(g *generator) error { return g.commit() }},
	{"abandoned commit", 2, func(g *generator) error {
		return errors.Join(g.commit(), g.git("reset", "-q", pick(g, "--soft", "--mixed", "--hard"), "HEAD^"))
	}},
	{"amend", 1, func(g *generator) error { return g.commit("--amend") }},
	{"detach", 2, func(g *generator) error { return g.git("checkout", "-q", "--detach") }},
	{"stash", 1, func(g *generator) error { return errors.Join(g.write("file"), g.git("stash", "-q")) }},
	{"sparse", 2, func(g *generator) error {
		return g.git(append([]string{"sparse-checkout", "set"}, pick(g, []string{"--cone", "src"}, []string{"--cone", "--sparse-index", "docs"}, []string{"--no-cone", "/*", "!*.c"})...)...)
	}},
	{"own ref", 2, func(g *generator) error {
		id := g.loose(string(g.content()), "hash-object", "-w", "--stdin")
		switch g.IntN(3) {
		case 0:
			id = g.loose(fmt.Sprint(g.Uint64()), "commit-tree", "-p", "HEAD", "HEAD^{tree}")
		case 1:
			id = g.loose("object "+id+"\ntype blob\ntag t\ntagger T <t@example.com> 1 +0000\n\nnote\n", "mktag")
		}
		return g.git("update-ref", "refs/worktree/"+pick(g, "mark", "deep/mark"), id)
	}},
	{"own config", 1, func(g *generator) error {
		return errors.Join(g.git("config", "extensions.worktreeConfig", "true"),
			g.git("config", "--worktree", pick(g, "core.fileMode", "core.symlinks", "core.autocrlf", "core.ignoreStat"), pick(g, "true", "false")))
	}},
	{"submodule", 1, (*generator).submodule},
}

// run takes up to 16 of the steps, and returns the names of those that worked.
func (g *generator) run(steps []step) (done []string) {
	var weighted []step
	for _, s := range steps {
		for range s.weight {
			weighted = append(weighted, s)
		}
	}
	for range 1 + g.IntN(16) {
		if s := pick(g, weighted...); s.do(g) == nil {
			done = append(done, s.name)
		}
	}
	return done
}

package inventory

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"worktree-care/internal/config"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory/known"
	"worktree-care/internal/lists"
	"worktree-care/internal/pathname"
	"worktree-care/internal/policy"
	"worktree-care/internal/proc"
	"worktree-care/internal/state"
)

// OutsideFolder is compiler output that a tool keeps outside a worktree, and that names the worktree as its owner.
type OutsideFolder struct {
	Path, Tool string
	// Goes is set if a trim or a removal has something to take there, of that many Bytes.
	Goes  bool
	Bytes int64
	// Kept are the entries that are data, relative to Path. No archive has them, so they stay where they are.
	Kept []string
	// Problem says why all of it stays.
	Problem error
	Root    *folder.Node // set only by Inspect

	server int // the pid of the tool's server, if that runs
	part   SizeClass
}

// WithoutKept returns the part of a walked outside folder that goes.
func WithoutKept(root *folder.Node, kept []string) *folder.Node {
	isKept := lists.Set(kept)
	return root.Filter("", func(rel string, _ *folder.Node) bool { return !isKept[rel] })
}

// GoingOutside returns the outside folders that a trim or a removal takes, in whole or in part.
func (w *Worktree) GoingOutside() []OutsideFolder {
	return slices.DeleteFunc(slices.Clone(w.Outside), func(o OutsideFolder) bool { return !o.Goes })
}

// AllBuildFolders is BuildFolders, and after them the outside folders by their absolute paths.
func (w *Worktree) AllBuildFolders() []BuildFolder {
	folders := slices.Clone(w.BuildFolders)
	for _, o := range w.GoingOutside() {
		folders = append(folders, BuildFolder{Path: o.Path, Bytes: o.Bytes, Class: CompilerOutput})
	}
	return folders
}

// readOutside adds the folders whose claims name the worktree. With forAction, it keeps their entries.
func (w *Worktree) readOutside(ctx context.Context, dirs state.Dirs, claims []claim, forAction bool) {
	if !w.isReadable() {
		return
	}
	for _, kind := range outsideKinds {
		if kind.linked != nil {
			claims = slices.Concat(claims, kind.claimsOf(kind.linked(w.Path)))
		}
	}
	for _, c := range claims {
		isKnown := slices.ContainsFunc(w.Outside, func(o OutsideFolder) bool { return pathname.Same(o.Path, c.path) })
		if isKnown || !w.owns(c, dirs) {
			continue
		}
		o := OutsideFolder{Path: c.path, Tool: c.kind.tool, server: c.runningServer()}
		o.Problem = w.readOutsideFolder(ctx, c.kind, &o, forAction)
		if !forAction {
			o.Root = nil
		}
		w.Outside = append(w.Outside, o)
		w.Footprint.Output.Own += o.part.Own
		w.Footprint.Output.Shared = slices.Concat(w.Footprint.Output.Shared, o.part.Shared)
		w.Bytes = BytesOf(w)
		if o.Goes && !w.holdsOurs && !w.IsStray() {
			w.Facts.HasBuildOutput = true
		}
	}
}

// owns reports whether the claim's project is the worktree's own, and its folder no more than output.
func (w *Worktree) owns(c claim, dirs state.Dirs) bool {
	if !pathname.Reaches(c.project, w.Path) || pathname.Reaches(c.path, w.Path) {
		return false
	}
	for _, needed := range []string{w.Path, w.Repo.GitDir, dirs.Archives(w.Settings.ArchiveDir), dirs.State} {
		if pathname.Reaches(needed, c.path) {
			return false
		}
	}
	checkout := git.CheckoutOf(c.project)
	if !git.IsCheckout(checkout) || pathname.Reaches(w.Path, checkout) {
		return true
	}
	// A checkout inside the worktree is an owner by itself, unless it is a submodule.
	isThatCheckout := func(m Submodule) bool { return pathname.Same(filepath.Join(w.Path, m.Path), checkout) }
	return slices.ContainsFunc(w.Submodules, isThatCheckout)
}

// runningServer returns the pid in the folder's pid file, or 0 if that process has ended.
func (c claim) runningServer() int {
	if c.kind.pidFile == "" {
		return 0
	}
	file := filepath.Join(c.path, c.kind.pidFile)
	content, _ := fileio.ReadFile(file, 64) // a server that ends deletes it
	pid, _ := strconv.Atoi(strings.TrimSpace(string(content)))
	if !proc.Alive(pid) || startedAfter(pid, file) {
		return 0
	}
	return pid
}

// findServers adds the use by a tool's server that the probe of processes did not show.
func (w *Worktree) findServers() {
	for _, o := range w.Outside {
		isServer := func(h policy.Holder) bool { return h.PID == o.server }
		seen, inUse := w.Facts.Findings[policy.Process]
		if o.server == 0 || (inUse && seen.Stoppable == nil) || slices.ContainsFunc(seen.Stoppable, isServer) {
			continue
		}
		pid := strconv.Itoa(o.server)
		w.Facts.Findings[policy.Process] = policy.Finding{
			Detail: "in use by its " + o.Tool + " server (pid " + pid + ")",
			Items:  []string{o.Path},
			Next:   "shut that server down",
		}
	}
}

var errCannotGo = errors.New("it is another user's, or holds a mount, a worktree or something that you cannot delete")

// readOutsideFolder takes the folder's signs of life, and sorts its entries.
func (w *Worktree) readOutsideFolder(ctx context.Context, kind *outsideKind, o *OutsideFolder, forAction bool) error {
	root, err := proc.Bounded(ctx, w.Settings.ProbeTimeout, func(ctx context.Context) (*folder.Node, error) {
		return folder.Walk(ctx, o.Path)
	})
	if err != nil {
		return err
	}
	// Only files count, since our own trim moves the times of the folders that stay for their data.
	root.Each(func(n *folder.Node) {
		if n.IsFile() && !known.IsDesktopLitter(n.Name) && w.activity.matters(n.ModTime()) {
			w.activity.see(n.ModTime(), "a change in "+o.Path)
		}
	})
	top := filepath.Base(o.Path)
	judge := &classifier{prover: proverAbove(o.Path, root)}
	if int(root.UID) != os.Geteuid() || root.Mount || !folder.CanMove(o.Path, root) || !judge.canGo(top, top, root) {
		return errCannotGo
	}
	o.Root = root
	o.Kept = kind.dataIn(judge.prover, top, root)
	// Asking git about each clone would slow a report. It is worth it once they are all that is left.
	if forAction || !hasLooseFiles(kind.going(root, o.Kept)) {
		o.Kept = append(o.Kept, w.entriesWithWork(ctx, o.Path, kind.going(root, o.Kept))...)
	}
	if len(o.Kept) > 0 {
		o.Kept = append(o.Kept, kind.marker) // so that what stays still says whose it is
	}
	going := WithoutKept(root, o.Kept)
	going.Each(func(n *folder.Node) { o.Goes = o.Goes || !n.IsDir() })
	if o.Goes {
		return w.measureOutside(o, going)
	}
	return nil
}

// proverAbove reads from the folder above path, in which it knows only that one entry.
func proverAbove(path string, root *folder.Node) prover {
	above := &folder.Node{Children: []folder.Node{*root}}
	above.Children[0].Name = filepath.Base(path)
	return prover{dir: filepath.Dir(path), root: above}
}

// going is what would go of a folder, apart from its marker.
func (k *outsideKind) going(root *folder.Node, kept []string) *folder.Node {
	return WithoutKept(root, append(slices.Clip(kept), k.marker))
}

// dataIn lists what the tool does not make, and the keys, databases and symbols among what it does.
func (k *outsideKind) dataIn(p prover, top string, root *folder.Node) []string {
	plan := p.planOutput(scope{top: top, rule: k.rule}, root)
	var data []string
	for i := range root.Children {
		entry := &root.Children[i]
		isToolsOwn := k.rule.Makes.MatchEntry("/"+entry.Name, entry) || k.divided.MatchName(entry.Name)
		if !isToolsOwn && !known.IsDesktopLitter(entry.Name) {
			data = append(data, entry.Name)
			continue
		}
		entry.Visit(entry.Name, func(rel string, n *folder.Node) bool {
			if plan.fates[n] == kept {
				data = append(data, rel)
			}
			return plan.fates[n] == divided
		})
	}
	return data
}

// hasLooseFiles reports whether a tree has a file in an entry that holds no clone.
func hasLooseFiles(root *folder.Node) bool {
	for i := range root.Children {
		hasFile := false
		hasClone := false
		root.Children[i].Each(func(n *folder.Node) {
			hasFile = hasFile || !n.IsDir()
			hasClone = hasClone || hasRepositoryEntries(n)
		})
		if hasFile && !hasClone {
			return true
		}
	}
	return false
}

// entriesWithWork names the entries at the top of an outside folder that hold a clone with a commit or an edit
// of its own. Each stays whole, since one clone may borrow the objects of another.
func (w *Worktree) entriesWithWork(ctx context.Context, path string, root *folder.Node) []string {
	there := &Worktree{Worktree: git.Worktree{Path: path}, Git: git.Client{Timeout: w.Settings.ProbeTimeout}}
	var names []string
	for i := range root.Children {
		entry := &root.Children[i]
		if there.workInClones(ctx, &DependencyFolder{Path: entry.Name, Node: entry}) != "" {
			names = append(names, entry.Name)
		}
	}
	return names
}

func (w *Worktree) measureOutside(o *OutsideFolder, going *folder.Node) error {
	cursor, err := folder.OpenCursor(o.Path)
	if err != nil {
		o.Goes = false
		return err
	}
	defer cursor.Close()
	b := newPartBuilder(folder.FileSystemOf(o.Path))
	for i := range going.Children {
		going.Children[i].EachIn("", func(dir string, n *folder.Node) { b.add(dir, n, false) })
	}
	o.part = b.finish(cursor)
	w.findClones(cursor, &o.part, false)
	o.Bytes = o.part.Own
	for _, block := range o.part.Shared {
		o.Bytes += block.Bytes
	}
	return nil
}

// startedAfter reports whether a running process is too young to have written the file. It goes by the ctime,
// which nobody can set back.
func startedAfter(pid int, file string) bool {
	n, err := folder.Walk(context.Background(), file)
	return err == nil && proc.StartTime(pid).After(time.Unix(0, n.Changed).Add(config.ClockSkew))
}

package inventory

import (
	"slices"
	"time"

	"worktree-care/internal/folder"
)

// buildSpan is the longest pause between the files that one build or one install script writes.
const buildSpan = 10 * time.Minute

// productFinder finds the ignored files that are stored, and that a build makes again, so that they make no only copy.
type productFinder struct {
	prover
	files        *Files
	isDependency map[*folder.Node]bool
	trackedNames map[string]bool
	found        map[*folder.Node]bool
}

// productPlace is what holds for everything beneath a folder.
type productPlace struct {
	ignored bool
	output  *scope // the folder of compiler output that it lies in, or nil
	copies  bool   // a build copies the project's files to it
}

func (p prover) findProducts(files *Files) map[*folder.Node]bool {
	f := productFinder{
		prover:       p,
		files:        files,
		isDependency: map[*folder.Node]bool{},
		trackedNames: map[string]bool{},
		found:        map[*folder.Node]bool{},
	}
	for _, d := range files.Dependencies {
		f.isDependency[d.Node] = true
	}
	for n := range files.tracked {
		if n != nil {
			f.trackedNames[n.Name] = true
		}
	}
	f.search("", files.Root, productPlace{})
	return f.found
}

func (f productFinder) search(rel string, dir *folder.Node, at productPlace) {
	for i := range dir.Children {
		n := &dir.Children[i]
		path := folder.Join(rel, n.Name)
		here := at
		here.ignored = at.ignored || f.files.ignored[path]
		if n.IsSymlink() && f.isDependencyLink(path) {
			f.found[n] = true
		} else if f.files.Droppable[path] != n && !f.isDependency[n] && (n.IsDir() || here.ignored) {
			f.searchEntry(path, dir, n, here)
		}
	}
}

func (f productFinder) searchEntry(rel string, parent, n *folder.Node, at productPlace) {
	if n.IsDir() {
		if r := f.ruleFor(rel, n); r != nil && r.Class == CompilerOutput {
			f.search(rel, n, productPlace{ignored: at.ignored, output: &scope{top: rel, rule: r}})
			return
		}
	}
	if at.output != nil {
		in := *at.output
		inner := in.inner(rel)
		at.copies = at.copies || in.rule.Copies.MatchEntry(inner, n)
		// A trim leaves the tool's own files that mark the folder, for the sake of what else stays there.
		isMark := in.rule.Makes.MatchEntry(inner, n) || n.Name == ".gitignore"
		isCopy := at.copies && (f.trackedNames[n.Name] || n.IsSymlink())
		piecemeal := in.rule.Logs.MatchEntry(inner, n) || (!n.IsDir() && (isMark || isCopy))
		if piecemeal || in.rule.Products.MatchEntry(inner, n) {
			f.add(f.plainFiles(in, rel, parent, n, at.ignored), piecemeal)
			return
		}
	}
	for _, candidate := range builtIn().products {
		if f.fits(candidate, rel, n) {
			in := scope{top: rel, rule: candidate.rule}
			f.add(f.plainFiles(in, rel, parent, n, at.ignored), candidate.rule.Piecemeal)
			return
		}
	}
	f.search(rel, n, at)
}

// add takes the files of one product, but for those that are clearly newer than its build.
func (f productFinder) add(files []*folder.Node, piecemeal bool) {
	if len(files) == 0 {
		return
	}
	var times []time.Time
	for _, n := range files {
		times = append(times, n.ModTime())
	}
	slices.SortFunc(times, time.Time.Compare)
	// It starts from the middle, since a build may copy some files with their old times.
	built := endOfRun(times[(len(times)-1)/2:], buildSpan)
	for _, n := range files {
		if piecemeal || !n.ModTime().After(built) {
			f.found[n] = true
		}
	}
}

// plainFiles returns the ignored files at or beneath rel that are neither keys nor databases.
func (f productFinder) plainFiles(in scope, rel string, parent, n *folder.Node, ignored bool) []*folder.Node {
	ignored = ignored || f.files.ignored[rel]
	switch {
	case f.isDependency[n] || f.isPrecious(in, rel, parent, n):
		return nil
	case !n.IsDir() && ignored:
		return []*folder.Node{n}
	}
	var files []*folder.Node
	for i := range n.Children {
		child := &n.Children[i]
		files = append(files, f.plainFiles(in, rel+"/"+child.Name, n, child, ignored)...)
	}
	return files
}

// endOfRun returns the last of some sorted times before the first pause that is longer than gap.
func endOfRun(times []time.Time, gap time.Duration) time.Time {
	end := times[0]
	for _, next := range times {
		if next.Sub(end) > gap {
			break
		}
		end = next
	}
	return end
}

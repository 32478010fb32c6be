package inventory

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"worktree-care/internal/fileio"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory/donor"
	"worktree-care/internal/inventory/known"
)

// Need is a folder that an installer or a build makes in a checkout before work can begin.
type Need struct {
	Folder  string // relative to the checkout
	Dir     string // where Command runs
	Command string
	// Project is nil if no other checkout's folder can serve. Problem then says why.
	Project *donor.Project
	Problem error
	// Inner is set for a project inside another, such as an example, which people may never install.
	Inner bool
}

var (
	errTiedToItsPlace = errors.New("only the node_modules of npm and yarn are known to work at another path")
	errCompilerOutput = errors.New("compiler output is of the sources that it was made from")
)

// FindNeeds goes by the files that git tracks in the client's worktree. It returns each Project, installed or not,
// and the other folders that the worktree lacks. Where a project does not always have one, the other checkouts tell.
func FindNeeds(ctx context.Context, client git.Client, others []string) ([]Need, error) {
	index, err := client.Index(ctx)
	if err != nil {
		return nil, err
	}
	f := needFinder{checkout: client.WorkTree, others: others, dirsWith: map[string][]string{}}
	for _, entry := range index {
		if !donor.IsInNodeModules(entry.Path) {
			name := path.Base(entry.Path)
			f.dirsWith[name] = append(f.dirsWith[name], path.Dir(entry.Path))
		}
	}
	for _, r := range builtIn().Rule {
		dirs := f.dirsMarkedFor(r)
		for _, dir := range slices.Sorted(maps.Keys(dirs)) {
			isInner := hasAncestorIn(dirs, dir)
			if r.Folders[0] == known.NodeModules {
				f.addNodeProject(r, dir, isInner)
			} else if !isInner {
				f.addOther(r, dir)
			}
		}
	}
	return f.needs, nil
}

type needFinder struct {
	checkout string
	others   []string
	dirsWith map[string][]string // the folders that hold a tracked file, by its name
	needs    []Need
}

// dirsMarkedFor returns the folders in which a rule's folder could be. A sparse checkout lacks some that git tracks.
func (f *needFinder) dirsMarkedFor(r *rule) map[string]bool {
	marked := map[string]bool{}
	for name, dirs := range f.dirsWith {
		if !r.Beside.MatchName(name) {
			continue
		}
		for _, dir := range dirs {
			if fileio.Exists(filepath.Join(f.checkout, dir, name)) {
				marked[dir] = true
			}
		}
	}
	return marked
}

func hasAncestorIn(dirs map[string]bool, dir string) bool {
	for dir != "." {
		dir = path.Dir(dir)
		if dirs[dir] {
			return true
		}
	}
	return false
}

func (f *needFinder) addNodeProject(r *rule, dir string, isInner bool) {
	need := Need{Folder: path.Join(dir, known.NodeModules), Dir: dir, Command: f.commandIn(r, dir), Inner: isInner}
	project, err := donor.ReadProject(f.checkout, dir)
	switch {
	case err == nil:
		need.Project = project
	case isInner || !known.IsVacant(filepath.Join(f.checkout, need.Folder)):
		return
	case errors.Is(err, donor.ErrNoLockFile) && need.Command != r.Command: // another installer's
		need.Problem = errTiedToItsPlace
	default:
		need.Problem = err
	}
	f.needs = append(f.needs, need)
}

func (f *needFinder) addOther(r *rule, dir string) {
	need := Need{Dir: dir, Command: f.commandIn(r, dir), Problem: errTiedToItsPlace}
	isSaid := func(other Need) bool {
		return other.Project == nil && other.Dir == dir && other.Command == need.Command
	}
	if need.Command == "" || slices.ContainsFunc(f.needs, isSaid) || r.findIn(f.checkout, dir) != "" {
		return
	}
	for _, other := range f.others {
		if need.Folder = r.findIn(other, dir); need.Folder != "" {
			break
		}
	}
	if r.Inside == venvConfig { // Python always needs one, and this is its usual name
		need.Folder = cmp.Or(need.Folder, path.Join(dir, ".venv"))
	}
	if r.Class == CompilerOutput {
		need.Problem = errCompilerOutput
	}
	if need.Folder != "" {
		f.needs = append(f.needs, need)
	}
}

// findIn returns the path of a folder that looks like the rule's, beside the markers in dir, or "".
func (r *rule) findIn(checkout, dir string) string {
	for _, pattern := range r.Folders {
		found, _ := fs.Glob(os.DirFS(filepath.Join(checkout, dir)), path.Join(pattern, r.Inside)) // the patterns are ours
		if len(found) > 0 && r.Inside != "" {
			return path.Join(dir, path.Dir(found[0]))
		}
		if len(found) > 0 {
			return path.Join(dir, found[0])
		}
	}
	return ""
}

// commandIn is prover.commandFor, where there is no walk.
func (f *needFinder) commandIn(r *rule, dir string) string {
	for _, command := range r.Commands {
		if found, _ := fs.Glob(os.DirFS(filepath.Join(f.checkout, dir)), command.File); len(found) > 0 {
			return command.Run
		}
	}
	return r.Command
}

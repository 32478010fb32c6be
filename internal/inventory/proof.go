package inventory

import (
	"io"
	"path"
	"slices"
	"strings"

	"worktree-care/internal/config"
	"worktree-care/internal/folder"
	"worktree-care/internal/inventory/known"
	"worktree-care/internal/text"
)

// prover decides which folders of one worktree have proof of being build output.
type prover struct {
	dir   string
	root  *folder.Node
	extra config.Globs // worktreeCare.buildOutput
}

// ruleFor returns the rule that the folder at rel falls under, or nil.
func (p prover) ruleFor(rel string, dir *folder.Node) *rule {
	var best *rule
	for _, candidates := range [][]folderPattern{builtIn().byName[dir.Name], builtIn().wildcards} {
		for _, candidate := range candidates {
			isMoreSpecific := best == nil || (best.Inside == "" && candidate.rule.Inside != "")
			if isMoreSpecific && p.fits(candidate, rel, dir) {
				best = candidate.rule
			}
		}
	}
	if best != nil && (best.Inside != "" || best.Class == Dependencies) {
		return best
	}
	for _, r := range builtIn().known {
		if hasAny(dir, r.KnownBy) && dir.Child(r.Without) == nil {
			return r
		}
	}
	if best == nil && p.extra.Match(dir.Name, rel) {
		return wholeFolder
	}
	return best
}

func hasAny(dir *folder.Node, paths []string) bool {
	return slices.ContainsFunc(paths, func(rel string) bool { return dir.Find(rel) != nil })
}

func (p prover) fits(candidate folderPattern, rel string, dir *folder.Node) bool {
	r := candidate.rule
	return known.Matches(candidate.name, dir.Name) && r.fitsEntries(dir) && p.fitsPlace(candidate, rel) &&
		!known.HoldsAny(dir, r.HoldsNo)
}

// fitsPlace reports whether the rule's folder could be at rel, by the files around it.
func (p prover) fitsPlace(candidate folderPattern, rel string) bool {
	r := candidate.rule
	above := rel
	for range strings.Count(candidate.pattern, "/") + 1 {
		above = path.Dir(above)
	}
	if !known.Matches(candidate.pattern, strings.TrimPrefix(rel, above+"/")) {
		return false
	}
	project := p.folderAt(above)
	if r.AlsoBeside != "" && project.Child(r.AlsoBeside) == nil {
		return false
	}
	return len(r.Beside) == 0 || len(r.Beside.Files(project)) > 0
}

// fitsEntries checks what the rule says of the folder's own entries.
func (r *rule) fitsEntries(dir *folder.Node) bool {
	if r.Inside != "" && dir.Child(r.Inside) == nil {
		return false
	}
	if r.Without != "" && dir.Child(r.Without) != nil {
		return false
	}
	if len(r.Only) == 0 {
		return true
	}
	for i := range dir.Children {
		name := dir.Children[i].Name
		if !r.Only.MatchName(name) && !known.IsDesktopLitter(name) {
			return false
		}
	}
	return true
}

// commandFor returns what usually makes the folder at rel again, and where that runs.
// A workspace keeps its lock file further up.
func (p prover) commandFor(r *rule, rel string) (command string, dir text.Raw) {
	for rel != "." {
		rel = path.Dir(rel)
		for _, special := range r.Commands {
			if len(known.Patterns{special.File}.Files(p.folderAt(rel))) > 0 {
				return special.Run, text.Raw(rel)
			}
		}
		if dir == "" && len(r.Beside.Files(p.folderAt(rel))) > 0 {
			dir = text.Raw(rel)
		}
	}
	return r.Command, dir
}

// folderAt takes a result of path.Dir, in which "." is the worktree itself.
func (p prover) folderAt(rel string) *folder.Node {
	if rel == "." {
		return p.root
	}
	return p.root.Find(rel)
}

// read returns the start of a file, or nothing if it cannot be read.
func (p prover) read(rel string, limit int64) []byte {
	f, err := folder.OpenUnnoticed(p.dir + "/" + rel)
	if err != nil {
		return nil
	}
	defer f.Close()
	data, _ := io.ReadAll(io.LimitReader(f, limit))
	return data
}

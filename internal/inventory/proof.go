package inventory

import (
	"bytes"
	"io"
	"path"
	"strings"

	"worktree-care/internal/config"
	"worktree-care/internal/folder"
	"worktree-care/internal/text"
)

const cacheTagName = "CACHEDIR.TAG"

// prover decides which folders of one worktree have proof of being build output.
type prover struct {
	dir   string
	root  *folder.Node
	extra config.Globs // worktreeCare.buildOutput
}

// ruleFor returns the rule that the folder at rel falls under, or nil.
func (p prover) ruleFor(rel string, dir *folder.Node) *rule {
	if r := p.namedRule(rel, dir); r != nil {
		return r
	}
	// A tool may tag a folder that it was only pointed at, so the tag does not stand in for a rule's proof.
	if p.hasCacheTag(rel, dir) && !isKnownToARule(dir) {
		return wholeFolder
	}
	return nil
}

// namedRule is ruleFor with no regard to a cache tag.
func (p prover) namedRule(rel string, dir *folder.Node) *rule {
	var best *rule
	for _, candidates := range [][]folderPattern{builtIn().byName[dir.Name], builtIn().wildcards} {
		for _, candidate := range candidates {
			isMoreSpecific := best == nil || (best.Inside == "" && candidate.rule.Inside != "")
			if isMoreSpecific && p.fits(candidate, rel, dir) {
				best = candidate.rule
			}
		}
	}
	if best == nil && p.extra.Match(dir.Name, rel) {
		return wholeFolder
	}
	return best
}

// isKnownToARule reports whether dir looks like a rule's folder, though the proof may be lacking.
func isKnownToARule(dir *folder.Node) bool {
	for _, candidate := range builtIn().wildcards {
		if candidate.rule.Inside != "" && dir.Child(candidate.rule.Inside) != nil {
			return true
		}
	}
	for _, candidate := range builtIn().byName[dir.Name] {
		if candidate.rule.Class == Dependencies && candidate.pattern == dir.Name {
			return true
		}
	}
	return false
}

func (p prover) fits(candidate folderPattern, rel string, dir *folder.Node) bool {
	r := candidate.rule
	if !matches(candidate.name, dir.Name) || !r.fitsEntries(dir) {
		return false
	}
	above := rel
	for range strings.Count(candidate.pattern, "/") + 1 {
		above = path.Dir(above)
	}
	if !matches(candidate.pattern, strings.TrimPrefix(rel, above+"/")) {
		return false
	}
	return len(r.Beside) == 0 || len(r.Beside.files(p.folderAt(above))) > 0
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
		if !r.Only.matchName(name) && !IsDesktopLitter(name) {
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
			if len(appendFiles(nil, p.folderAt(rel), special.File)) > 0 {
				return special.Run, text.Raw(rel)
			}
		}
		if dir == "" && len(r.Beside.files(p.folderAt(rel))) > 0 {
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

// hasCacheTag follows the Cache Directory Tagging Specification, by which the name alone is not enough.
func (p prover) hasCacheTag(rel string, dir *folder.Node) bool {
	const signature = "Signature: 8a477f597d28d172789f06886806bc55"
	tag := dir.Child(cacheTagName)
	return tag != nil && tag.IsFile() && bytes.HasPrefix(p.read(rel+"/"+cacheTagName, 256), []byte(signature))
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

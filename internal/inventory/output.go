package inventory

import (
	"slices"

	"worktree-care/internal/folder"
	"worktree-care/internal/inventory/known"
)

// fate is what becomes of an entry in a folder of compiler output.
type fate int

const (
	dropped fate = iota // with all that is in it
	filler              // an empty folder or desktop litter, which goes only if its folder goes
	kept                // as data, with all that is in it
	stored              // as a dependency folder
	divided             // a folder whose entries have fates of their own
)

// scope is a folder of compiler output, with the rule that lists what its tool makes.
type scope struct {
	top  string
	rule *rule
}

// inner returns the path of an entry from the scope's folder, starting with a slash.
func (in scope) inner(rel string) string { return rel[len(in.top):] }

// outputPlan holds the fates in one folder of compiler output.
type outputPlan struct {
	prover
	fates  map[*folder.Node]fate  // an entry that it lacks is dropped, or shares the fate of a folder above
	stored map[*folder.Node]*rule // the rule of each dependency folder
}

func (p prover) planOutput(in scope, dir *folder.Node) outputPlan {
	plan := outputPlan{prover: p, fates: map[*folder.Node]fate{}, stored: map[*folder.Node]*rule{}}
	if plan.decideFolder(in, in.top, dir, false) != divided {
		return plan
	}
	plan.fates[dir] = divided
	// What stays must stay ignored. And with no proof left, a clone that comes back would look like somebody's own
	// repository, and a product like data.
	plan.keepFile(dir.Child(".gitignore"))
	var proofs []string
	if len(plan.stored) > 0 {
		proofs = []string{in.rule.Inside}
	}
	if !in.rule.Folders.MatchName(dir.Name) {
		proofs = slices.Concat(proofs, in.rule.KnownBy)
	}
	for _, proof := range proofs {
		plan.keepFile(dir.Child(proof))
	}
	return plan
}

func (plan outputPlan) keepFile(n *folder.Node) {
	if n != nil && n.IsFile() {
		plan.fates[n] = kept
	}
}

// decideFolder decides on each entry of dir. If listed is set, the rule lists dir or a folder above it.
func (plan outputPlan) decideFolder(in scope, rel string, dir *folder.Node, listed bool) fate {
	someGo := listed
	someStay := false
	holdsBinaries := !listed && in.holdsBinaries(rel, dir)
	for i := range dir.Children {
		child := &dir.Children[i]
		childRel := rel + "/" + child.Name
		isMade := listed || in.lists(childRel, dir, child) || (holdsBinaries && plan.goesWithBinaries(in, childRel, child))
		childFate := plan.decideEntry(in, childRel, dir, child, isMade)
		if childFate == dropped {
			someGo = true
			continue
		}
		plan.fates[child] = childFate
		if childFate != filler {
			someStay = true
		}
	}
	switch {
	case someStay:
		return divided
	case someGo:
		return dropped
	default:
		return filler
	}
}

func (plan outputPlan) decideEntry(in scope, rel string, parent, n *folder.Node, listed bool) fate {
	if n.IsDir() {
		return plan.decideSubfolder(in, rel, parent, n, listed)
	}
	switch {
	case listed && !plan.isPrecious(in, rel, parent, n):
		return dropped
	case known.IsDesktopLitter(n.Name):
		return filler
	default:
		return kept
	}
}

func (plan outputPlan) decideSubfolder(in scope, rel string, parent, dir *folder.Node, listed bool) fate {
	var own *rule
	if !listed {
		own = plan.ruleFor(rel, dir)
	}
	switch {
	case own != nil && own.Class == Dependencies:
		return plan.store(dir, own)
	case hasRepositoryEntries(dir):
		return plan.store(dir, in.rule)
	case plan.isPrecious(in, rel, parent, dir):
		return kept
	case own != nil:
		return plan.decideFolder(scope{top: rel, rule: own}, rel, dir, false)
	default:
		return plan.decideFolder(in, rel, dir, listed)
	}
}

func (plan outputPlan) store(dir *folder.Node, r *rule) fate {
	if !isStorable(dir) {
		return kept
	}
	plan.stored[dir] = r
	return stored
}

// lists reports whether the scope's rule names the entry as one that its tool makes.
func (in scope) lists(rel string, parent, n *folder.Node) bool {
	inner := in.inner(rel)
	for marker, names := range in.rule.MakesBeside {
		if parent.Child(marker) != nil && names.MatchEntry(inner, n) {
			return true
		}
	}
	return in.rule.Makes.MatchEntry(inner, n)
}

// holdsBinaries reports whether the tool writes its programs and libraries to the folder at rel.
func (in scope) holdsBinaries(rel string, dir *folder.Node) bool {
	isMarker := func(n folder.Node) bool { return in.rule.BinariesBeside.MatchEntry("", &n) }
	return in.rule.Binaries.MatchEntry(in.inner(rel), dir) || slices.ContainsFunc(dir.Children, isMarker)
}

// goesWithBinaries is lists for an entry of such a folder.
func (p prover) goesWithBinaries(in scope, rel string, n *folder.Node) bool {
	return in.rule.WithBinaries.MatchEntry(in.inner(rel), n) || p.isBinary(rel, n)
}

var libraryNames = known.Patterns{"*.a", "*.so", "*.so.[0-9]*", "*.dylib"}

// programMagics start an ELF file, a 64-bit Mach-O file and a universal binary.
var programMagics = []string{"\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"}

// isBinary tells what a linker wrote from a script, which a person may have written.
func (p prover) isBinary(rel string, n *folder.Node) bool {
	// Split debug symbols are executable ELF files too.
	if n.IsDir() || builtIn().Symbols.Names.MatchName(n.Name) {
		return false
	}
	if libraryNames.MatchName(n.Name) {
		return true
	}
	isExecutable := n.IsFile() && n.Mode&0o100 != 0
	return isExecutable && slices.Contains(programMagics, string(p.read(rel, 4)))
}

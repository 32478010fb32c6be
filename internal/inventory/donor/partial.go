package donor

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/inventory/known"
)

// The checks in this file find an install that is less than a plain one here would be.

// libc is the C library of this machine, as npm names it, or "" where that does not matter.
var libc = sync.OnceValue(func() string {
	if runtime.GOOS != "linux" {
		return ""
	}
	musl, _ := filepath.Glob("/lib/ld-musl-*") // the patterns are sound
	glibc, _ := filepath.Glob("/lib*/ld-linux*")
	if len(musl) > 0 && (len(glibc) == 0 || fileio.Exists("/etc/alpine-release")) {
		return "musl"
	}
	return "glibc"
})

// namesOtherLibc goes by the custom for the names of native packages, since many lock files do not say.
func namesOtherLibc(name string) bool {
	isForMusl := strings.Contains(name, "musl")
	isForGlibc := strings.Contains(name, "-gnu") || strings.Contains(name, "glibc")
	return (isForMusl && libc() == "glibc") || (isForGlibc && libc() == "musl")
}

// suitsThisMachine reports whether npm would install the package at rel here.
func (p npmPackage) suitsThisMachine(rel string) bool {
	suitsLibc := p.Libc.admits(libc()) && (len(p.Libc) > 0 || !namesOtherLibc(rel))
	return p.OS.admits(runtime.GOOS) && p.CPU.admits(nodeCPU()) && suitsLibc
}

func (p npmPackage) isNative() bool { return len(p.OS)+len(p.CPU)+len(p.Libc) > 0 }

// checkOptionalPackages passes over a lone one whose build has failed, as npm does.
func (p *Project) checkOptionalPackages(installed map[string]npmPackage) error {
	hasSome := false
	for _, have := range installed {
		hasSome = hasSome || have.Optional
	}
	wanted := map[string]bool{}
	for rel, locked := range p.locked {
		_, isInstalled := installed[rel]
		for name := range locked.OptionalDependencies {
			wanted[known.NodeModules+"/"+name] = wanted[known.NodeModules+"/"+name] || isInstalled || !IsInNodeModules(rel)
		}
	}
	for _, rel := range slices.Sorted(maps.Keys(p.locked)) {
		locked := p.locked[rel]
		if _, isInstalled := installed[rel]; isInstalled || !IsInNodeModules(rel) || !locked.suitsThisMachine(rel) {
			continue
		}
		if (locked.isNative() && !locked.Peer) || (wanted[rel] && !hasSome) {
			return fmt.Errorf("it lacks the optional package %s", rel)
		}
	}
	return nil
}

var yarnEntryPattern = regexp.MustCompile(`(?m)^"?(@?[^@\s"]+)@`)

func yarnPackageNames(lock []byte) (names []string) {
	for _, match := range yarnEntryPattern.FindAllSubmatch(lock, -1) {
		names = append(names, string(match[1]))
	}
	return names
}

// checkYarnNatives goes by names such as @esbuild/linux-x64, since yarn notes neither platforms nor --ignore-optional.
func (p *Project) checkYarnNatives(top *folder.Node) error {
	for _, name := range p.yarnNames {
		isForHere := strings.Contains(name+"-", runtime.GOOS+"-"+nodeCPU()+"-") && !namesOtherLibc(name)
		if isForHere && top.Find(name) == nil {
			return fmt.Errorf("it lacks the optional package %s", name)
		}
	}
	return nil
}

// checkNoLocalCopy refuses a folder that npm packs and copies, as with install-links, in place of linking to it.
func checkNoLocalCopy(packages map[string]npmPackage) error {
	for _, rel := range slices.Sorted(maps.Keys(packages)) {
		if one := packages[rel]; strings.HasPrefix(one.Resolved, "file:") && one.Integrity == "" && !one.Link {
			return fmt.Errorf("npm copies the local package %s into it, which may differ between worktrees", rel)
		}
	}
	return nil
}

var ignoreScriptsPattern = regexp.MustCompile(`(?m)^\s*(--)?ignore-scripts[ =]+"?true`)

// skipsScripts reports whether the project's own settings make a plain install run none.
func (p *Project) skipsScripts() bool {
	return slices.ContainsFunc([]string{".npmrc", ".yarnrc"}, func(name string) bool {
		settings, _ := fileio.ReadFile(p.path(name), MaxInput) // most projects have neither
		return ignoreScriptsPattern.Match(settings)
	})
}

var errWithoutScripts = errors.New("it was installed without scripts")

// checkAddonsBuilt looks for what node-gyp would have left, since npm does not note --ignore-scripts.
func (p *Project) checkAddonsBuilt(installed map[string]npmPackage, folders map[string]*folder.Node) error {
	for _, rel := range slices.Sorted(maps.Keys(installed)) {
		dir := findAmong(folders, path.Join(p.Dir, rel))
		have := installed[rel]
		// One with optional packages gets its binary from those.
		if !have.HasInstallScript || len(have.OptionalDependencies) > 0 || dir.Child("binding.gyp") == nil {
			continue
		}
		if dir.Child("build") == nil && !known.HoldsAny(dir, known.Patterns{"*.node"}) && !p.skipsScripts() {
			return fmt.Errorf("%w: %s is not built", errWithoutScripts, rel)
		}
	}
	return nil
}

// checkPatched requires each line that a patch of patch-package adds.
func (p *Project) checkPatched() error {
	for _, rel := range p.patches {
		patch, _ := fileio.ReadFile(p.path(rel), MaxInput) // it has been read as an input
		var content []byte
		for line := range bytes.Lines(fileio.DecodeText(patch)) {
			line = bytes.TrimSpace(line)
			file, isHeader := bytes.CutPrefix(line, []byte("+++ "))
			added, adds := bytes.CutPrefix(line, []byte("+"))
			switch {
			case isHeader: // a file that is not there may be in a member's folder
				content, _ = fileio.ReadFile(p.path(strings.TrimPrefix(string(file), "b/")), MaxInput)
			case adds && content != nil && !bytes.Contains(content, added) && !p.skipsScripts():
				return fmt.Errorf("%w: %s is not applied", errWithoutScripts, rel)
			}
		}
	}
	return nil
}

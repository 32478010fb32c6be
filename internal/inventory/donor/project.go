// Package donor reads what npm and yarn have installed, and tells whether another checkout could use it as it is.
package donor

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"worktree-care/internal/fileio"
	"worktree-care/internal/inventory/known"
)

const (
	manifestName = "package.json"
	yarnLock     = "yarn.lock"
)

var (
	npmLocks = []string{"npm-shrinkwrap.json", "package-lock.json"} // npm reads the first that is there
	// toolSettings choose the layout of an install, and the Node that its native modules are built for.
	toolSettings = []string{".yarnrc.yml", ".nvmrc", ".node-version"}
	patchFolders = []string{"patches", ".yarn/patches"}
	// yarnCopiesPattern fits a package that is named by a path, with "file:" or without.
	yarnCopiesPattern = regexp.MustCompile(`@file:|(?m)^\S.*@(\.\.?|~)?/`)
	patchDirFlag      = regexp.MustCompile(`--patch-dir[= ]+['"]?([^\s'";&]+)`)
)

// ErrNoLockFile is for a folder that is no Project.
var ErrNoLockFile = errors.New("it has no lock file of npm or yarn")

// Project is a folder of a checkout with a lock file of npm or yarn. Theirs are the only dependency folders
// that are known to work at another path.
type Project struct {
	Checkout string
	Dir      string // relative to the checkout, which is "."
	// Changed is when its lock files or patches were last written.
	Changed time.Time

	members    []string              // its workspaces, relative to Dir
	inputs     map[string]string     // the digest of each file that an install depends on, by its path from Dir
	locked     map[string]npmPackage // nil unless npm's lock file lists them
	yarnNames  []string              // of the packages in yarn's lock file
	patches    []string              // those of patch-package, relative to Dir
	hasScripts bool                  // that run after the installer has written its stamp
}

// packageManifest is what we read of a package.json.
type packageManifest struct {
	Workspaces json.RawMessage   `json:"workspaces"`
	Scripts    map[string]string `json:"scripts"`
}

// ReadProject reads the project in the folder dir of a checkout. The error says why no other install can serve it.
func ReadProject(checkout, dir string) (*Project, error) {
	p := &Project{Checkout: checkout, Dir: dir, inputs: map[string]string{}}
	if err := p.readLockFiles(); err != nil {
		return nil, err
	}
	data, err := p.readInput(manifestName)
	if err != nil {
		return nil, err
	}
	var manifest packageManifest
	_ = json.Unmarshal(fileio.DecodeText(data), &manifest) // what the installer cannot read either names nothing
	p.findMembers(manifest)
	p.hasScripts = len(installScriptsOf(manifest.Scripts)) > 0

	others := slices.Clone(toolSettings)
	for _, member := range p.members {
		others = append(others, member+"/"+manifestName)
	}
	for _, rel := range others {
		if _, err := p.readInput(rel); err != nil {
			return nil, err
		}
	}
	return p, p.readPatches(manifest)
}

func (p *Project) path(rel string) string { return filepath.Join(p.Checkout, p.Dir, rel) }

// readInput adds a file to the inputs. One that is not there gives nil.
func (p *Project) readInput(rel string) ([]byte, error) {
	if !fileio.Exists(p.path(rel)) {
		return nil, nil
	}
	data, err := fileio.ReadFile(p.path(rel), MaxInput)
	p.inputs[rel] = digestOfInput(rel, data)
	return data, err
}

func (p *Project) noteChange(rel string) {
	if info, err := os.Stat(p.path(rel)); err == nil && info.ModTime().After(p.Changed) {
		p.Changed = info.ModTime()
	}
}

func (p *Project) readLockFiles() error {
	for _, name := range append(slices.Clone(npmLocks), yarnLock) {
		data, err := p.readInput(name)
		if err != nil {
			return err
		}
		p.noteChange(name)
		if name != yarnLock && p.locked == nil {
			p.locked = parseNpmPackages(data)
		}
		if name == yarnLock && yarnCopiesPattern.Match(data) {
			return errors.New("yarn copies a local package into it, which may differ between worktrees")
		}
		if name == yarnLock {
			p.yarnNames = yarnPackageNames(data)
		}
	}
	if err := checkNoLocalCopy(p.locked); err != nil {
		return err
	}
	if len(p.inputs) == 0 {
		return ErrNoLockFile
	}
	return nil
}

// findMembers takes the manifest's workspaces, and the folders that npm links as if they were.
func (p *Project) findMembers(manifest packageManifest) {
	var workspaces struct {
		Packages []string `json:"packages"`
	}
	if json.Unmarshal(manifest.Workspaces, &workspaces.Packages) != nil {
		_ = json.Unmarshal(manifest.Workspaces, &workspaces) // yarn's other form, or none
	}
	candidates := slices.Collect(maps.Keys(p.locked))
	for _, pattern := range workspaces.Packages {
		// A pattern that is bad, or that leads outside, matches nothing.
		_ = doublestar.GlobWalk(os.DirFS(p.path(".")), path.Clean(pattern), func(rel string, e fs.DirEntry) error {
			if e.IsDir() && e.Name() == known.NodeModules {
				return doublestar.SkipDir
			}
			candidates = append(candidates, rel)
			return nil
		}, doublestar.WithNoFollow())
	}
	for _, rel := range candidates {
		isInside := rel != "" && path.Clean(rel) != "." && filepath.IsLocal(path.Join(p.Dir, rel))
		if isInside && !IsInNodeModules(rel) && fileio.Exists(p.path(rel+"/"+manifestName)) {
			p.members = append(p.members, rel)
		}
	}
	slices.Sort(p.members)
	p.members = slices.Compact(p.members)
}

// IsInNodeModules reports whether a path is or lies in one.
func IsInNodeModules(rel string) bool {
	return strings.Contains("/"+rel+"/", "/"+known.NodeModules+"/")
}

// readPatches adds the files of patch-package and of `yarn patch`.
func (p *Project) readPatches(manifest packageManifest) error {
	folders := slices.Clone(patchFolders)
	for _, member := range p.members {
		folders = append(folders, member+"/patches")
	}
	for _, script := range manifest.Scripts {
		if match := patchDirFlag.FindStringSubmatch(script); match != nil {
			folders = append(folders, path.Clean(match[1]))
		}
	}
	runsPatchPackage := strings.Contains(fmt.Sprint(installScriptsOf(manifest.Scripts)), "patch-package")
	for _, dir := range folders {
		if info, err := os.Stat(p.path(dir)); err != nil || !info.IsDir() {
			continue
		}
		err := fs.WalkDir(os.DirFS(p.path(dir)), ".", func(rel string, e fs.DirEntry, err error) error {
			if err != nil || known.IsDesktopLitter(e.Name()) {
				return err
			}
			p.hasScripts = true
			p.noteChange(path.Join(dir, rel)) // a folder's time shows a patch that was deleted
			if !e.IsDir() {
				if runsPatchPackage && !strings.HasPrefix(dir, ".yarn") {
					p.patches = append(p.patches, path.Join(dir, rel))
				}
				_, err = p.readInput(path.Join(dir, rel))
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// TopFolder is the node_modules beside the lock file, relative to the checkout.
func (p *Project) TopFolder() string { return path.Join(p.Dir, known.NodeModules) }

// Folders lists where an install may make folders, relative to the checkout. The TopFolder is last.
func (p *Project) Folders() []string {
	var folders []string
	for _, member := range p.members {
		folders = append(folders, path.Join(p.Dir, member, known.NodeModules))
	}
	return append(folders, p.TopFolder())
}

// Recipe is the same for two projects if an install of one serves the other.
func (p *Project) Recipe() string {
	recipe := fmt.Appendf(nil, "%s/%s/%s\x00%s\x00", runtime.GOOS, runtime.GOARCH, libc(), p.Dir)
	for _, rel := range slices.Sorted(maps.Keys(p.inputs)) {
		recipe = fmt.Appendf(recipe, "%s\x00%s\x00", rel, p.inputs[rel])
	}
	return digestOf(recipe)
}

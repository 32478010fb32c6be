package donor

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"

	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/inventory/known"
)

// npmPackage is an entry of npm's lock file or of its stamp, which have one format.
type npmPackage struct {
	Version     string       `json:"version"`
	Optional    bool         `json:"optional"`
	DevOptional bool         `json:"devOptional"`
	Peer        bool         `json:"peer"`
	Extraneous  bool         `json:"extraneous"`
	OS          platformList `json:"os"`
	CPU         platformList `json:"cpu"`
	Libc        platformList `json:"libc"`

	Resolved             string         `json:"resolved"`
	Integrity            string         `json:"integrity"`
	Link                 bool           `json:"link"`
	HasInstallScript     bool           `json:"hasInstallScript"`
	OptionalDependencies map[string]any `json:"optionalDependencies"`
}

// isRequired reports whether every full install has the package.
func (p npmPackage) isRequired() bool {
	return !p.Optional && !p.DevOptional && !p.Peer && !p.Extraneous
}

// parseNpmPackages returns them by their paths, or nil for a file that does not list them so.
func parseNpmPackages(data []byte) map[string]npmPackage {
	var file struct {
		Packages map[string]npmPackage `json:"packages"`
	}
	if json.Unmarshal(fileio.DecodeText(data), &file) != nil {
		return nil
	}
	return file.Packages
}

// platformList has the systems or processors that a package is for. A name after a "!" is one that it is not for.
type platformList []string

// UnmarshalJSON takes a single name too, as npm does.
func (l *platformList) UnmarshalJSON(data []byte) error {
	var single string
	if json.Unmarshal(data, &single) == nil {
		*l = platformList{single}
		return nil
	}
	return json.Unmarshal(data, (*[]string)(l))
}

func (l platformList) admits(name string) bool {
	namesSome := slices.ContainsFunc(l, func(entry string) bool { return !strings.HasPrefix(entry, "!") })
	isNamed := slices.Contains(l, name) || slices.Contains(l, "any")
	return !slices.Contains(l, "!"+name) && (isNamed || !namesSome)
}

// nodeCPU is Node's name for this machine's processor.
func nodeCPU() string {
	if runtime.GOARCH == "amd64" {
		return "x64"
	}
	return runtime.GOARCH
}

var errOtherPlatform = errors.New("it was installed for another platform")

// checkStamp compares what the installer says that it did with what a plain install here would do.
func (p *Project) checkStamp(name string, folders map[string]*folder.Node) error {
	data, err := fileio.ReadFile(p.path(known.NodeModules+"/"+name), MaxInput)
	if err != nil {
		return err
	}
	if name != npmStamp {
		return cmp.Or(p.checkYarnIntegrity(data), p.checkYarnNatives(folders[p.TopFolder()]), p.checkPatched())
	}
	installed := parseNpmPackages(data)
	return cmp.Or(p.checkNpmPackages(installed, folders), checkNoLocalCopy(installed),
		p.checkOptionalPackages(installed), p.checkAddonsBuilt(installed, folders), p.checkPatched())
}

func (p *Project) checkNpmPackages(installed map[string]npmPackage, folders map[string]*folder.Node) error {
	for _, rel := range slices.Sorted(maps.Keys(installed)) {
		have := installed[rel]
		want, isLocked := p.locked[rel]
		switch {
		case !IsInNodeModules(rel):
		case !have.OS.admits(runtime.GOOS) || !have.CPU.admits(nodeCPU()):
			return errOtherPlatform
		case p.locked != nil && (!isLocked || have.Version != want.Version):
			return fmt.Errorf("its %s is not as its lock file says", rel)
		case findAmong(folders, path.Join(p.Dir, rel)) == nil:
			return fmt.Errorf("it lacks %s", rel)
		}
	}
	for _, rel := range slices.Sorted(maps.Keys(p.locked)) {
		if _, isInstalled := installed[rel]; !isInstalled && IsInNodeModules(rel) && p.locked[rel].isRequired() {
			return fmt.Errorf("it lacks %s", rel)
		}
	}
	return nil
}

// findAmong returns the entry at rel in one of the folders, which are given by their paths, or nil.
func findAmong(folders map[string]*folder.Node, rel string) *folder.Node {
	for dir := rel; dir != path.Dir(dir); dir = path.Dir(dir) {
		if inner, isInside := strings.CutPrefix(rel, dir+"/"); isInside && folders[dir] != nil {
			return folders[dir].Find(inner)
		}
	}
	return nil
}

func (p *Project) checkYarnIntegrity(data []byte) error {
	var integrity struct {
		System string   `json:"systemParams"` // such as linux-x64-115
		Flags  []string `json:"flags"`
	}
	_ = json.Unmarshal(data, &integrity) // old ones say neither, and later yarns write no JSON
	if integrity.System != "" && !strings.HasPrefix(integrity.System, runtime.GOOS+"-"+nodeCPU()+"-") {
		return errOtherPlatform
	}
	if slices.Contains(integrity.Flags, "production") {
		return errors.New("it lacks the packages for development")
	}
	if slices.Contains(integrity.Flags, "ignoreScripts") && !p.skipsScripts() {
		return errWithoutScripts
	}
	return nil
}

package inventory

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"worktree-care/internal/inventory/donor"
	"worktree-care/internal/inventory/known"
)

// isChangedByItsInstall reports whether an install writes to a package after it has unpacked it: to build it, to run
// its script, or to apply a patch of the project's.
func (f editFinder) isChangedByItsInstall(in *installedPackage) bool {
	isNativeGem := in.node.Child("ext") != nil && strings.Contains(in.rel, "/gems/")
	return isNativeGem || in.node.Child("binding.gyp") != nil || f.hasInstallScript(in.rel) || f.hasPatch(in.node.Name)
}

func (f editFinder) hasInstallScript(rel string) bool {
	var manifest struct {
		Scripts struct{ Preinstall, Install, Postinstall string }
	}
	_ = json.Unmarshal(f.read(rel+"/package.json", donor.MaxInput), &manifest) // npm would not have run a malformed one
	scripts := manifest.Scripts
	return scripts.Preinstall+scripts.Install+scripts.Postinstall != ""
}

// patchNameParts divides the names that patch-package, pnpm, bun and yarn give their patches, such as
// "@scope+name+1.0.0.patch", "@scope__name@1.0.0.patch" and "name-npm-1.0.0-1a2b.patch".
var patchNameParts = regexp.MustCompile(`[+@]|__|%2F|-npm-|\.patch$`)

func (f editFinder) hasPatch(name string) bool {
	project := f.folderAt(path.Dir(cmp.Or(string(f.d.LockFile), f.d.Path)))
	for _, patch := range (known.Patterns{"patches/*.patch", ".yarn/patches/*.patch"}).Files(project) {
		if slices.Contains(patchNameParts.Split(patch.Name, -1), name) {
			return true
		}
	}
	return false
}

// listedFiles reads the lists in which Python's installers and conda name the files of each package. It gives
// each file, by its path in the worktree, the time of the newest list that has it.
func (p prover) listedFiles(d *DependencyFolder) map[string]time.Time {
	listed := map[string]time.Time{}
	for rel, list := range d.rule.Lists.Files(d.Node) {
		listPath := d.Path + "/" + rel
		for _, file := range parseFileList(list.Name, p.read(listPath, donor.MaxInput)) {
			// Both kinds start from the folder above the list's own.
			file = path.Join(listPath, "../..", file)
			if list.ModTime().After(listed[file]) {
				listed[file] = list.ModTime()
			}
		}
	}
	return listed
}

// parseFileList returns nothing for a malformed list, whose files are then judged as if it were not there.
func parseFileList(name string, content []byte) []string {
	var conda struct{ Files []string }
	if path.Ext(name) == ".json" {
		_ = json.Unmarshal(content, &conda)
		return conda.Files
	}
	rows, _ := csv.NewReader(bytes.NewReader(content)).ReadAll()
	var files []string
	for _, row := range rows {
		files = append(files, row[0])
	}
	return files
}

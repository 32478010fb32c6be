package donor

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"worktree-care/internal/fileio"
)

// installKeys are the keys of a package.json that npm or yarn read when they install, but for "scripts".
var installKeys = []string{
	"name", "version", "workspaces", "packageManager", "engines", "devEngines", "volta", "os", "cpu", "libc",
	"dependencies", "devDependencies", "optionalDependencies", "peerDependencies", "acceptDependencies",
	"bundleDependencies", "bundledDependencies", "dependenciesMeta", "peerDependenciesMeta",
	"overrides", "resolutions", "flat", "installConfig", "bin", "directories", "config", "gypfile", "allowScripts",
}

// idleKeys are known to mean nothing to the scripts of an install either.
var idleKeys = []string{
	"scripts", "description", "keywords", "author", "contributors", "license", "homepage", "bugs", "repository",
	"jest", "eslintConfig", "prettier", "lint-staged",
}

// lifecycleScripts are those that an install runs by itself.
var lifecycleScripts = []string{
	"preinstall", "install", "postinstall", "prepublish", "preprepare", "prepare", "postprepare", "dependencies",
}

// digestOfInput leaves out of a package.json all that no install reads.
func digestOfInput(rel string, data []byte) string {
	var keys map[string]any
	var manifest packageManifest
	decoded := fileio.DecodeText(data)
	if path.Base(rel) != manifestName || json.Unmarshal(decoded, &keys) != nil ||
		json.Unmarshal(decoded, &manifest) != nil {
		return digestOf(data)
	}
	scripts := installScriptsOf(manifest.Scripts)
	maps.DeleteFunc(keys, func(key string, _ any) bool {
		if len(scripts) > 0 { // a script may read any key of its own, as prisma does
			return slices.Contains(idleKeys, key)
		}
		return !slices.Contains(installKeys, key)
	})
	read, _ := json.Marshal([]any{keys, scripts}) // they came from JSON
	return digestOf(read)
}

// installScriptsOf returns the scripts that an install runs, with any other that one of those may call.
func installScriptsOf(scripts map[string]string) map[string]string {
	run := map[string]string{}
	for queue := slices.Clone(lifecycleScripts); len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		if _, seen := run[name]; seen || scripts[name] == "" {
			continue
		}
		run[name] = scripts[name]
		for other := range scripts {
			family, _, _ := strings.Cut(other, ":") // as in "run-s build:*"
			if strings.Contains(scripts[name], other) || strings.Contains(scripts[name], family+":*") {
				queue = append(queue, other, "pre"+other, "post"+other)
			}
		}
	}
	return run
}

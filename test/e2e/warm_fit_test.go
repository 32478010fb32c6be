package e2e_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

func TestWarmGivesOnlyAnInstallThatFits(t *testing.T) {
	const tools = `
		npm() { mkdir -p node_modules/p; echo "{\"packages\": {$1}}" >package-lock.json; echo "{\"packages\": {${2:-$1}}}" >stamp; }
		yarn() { mkdir -p node_modules/p; printf "$1" >yarn.lock; echo "${2:-{\}}" >stamp; name=.yarn-integrity; }
		p='"node_modules/p": {}' name=.package-lock.json
		patch() { echo '{"scripts": {"postinstall": "patch-package"}}' >package.json; mkdir patches
			printf -- '--- a/node_modules/p/a\n+++ b/node_modules/p/a\n@@ -1 +1 @@\n-old\n+new\n' >patches/p+1.patch; }
	`
	native := func(name, more string) string {
		return fmt.Sprintf(`npm "$p"', "node_modules/%s": {"optional": true%s}' "$p"`, name, more)
	}
	here := `, "os": ["` + runtime.GOOS + `"]`
	cpu := strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	const addon = `npm '"node_modules/p": {"hasInstallScript": true}'; touch node_modules/p/binding.gyp`
	const withSetup = `npm "$p"; echo '{"scripts": {"prepare": "npm run setup", "setup": "a"}}' >package.json`
	for name, c := range map[string]struct{ install, change, refusal string }{
		"a new script":                 {`npm "$p"`, `{"scripts": {"lint": "a"}, "jest": {}}`, ""},
		"a new install script":         {`npm "$p"`, `{"scripts": {"postinstall": "a"}}`, "package.json differs"},
		"a script that one calls":      {withSetup, `{"scripts": {"prepare": "npm run setup", "setup": "b"}}`, "package.json differs"},
		"a key that a script may read": {withSetup, `{"scripts": {"prepare": "npm run setup", "setup": "a"}, "prisma": 1}`, "differs"},
		"a new override":               {`npm "$p"`, `{"overrides": {"p": "2"}}`, "package.json differs"},
		"a folder that yarn copies":    {`yarn 'lib@./lib:\n  version "1"\n'`, "", "yarn copies a local package"},
		"a scoped package of yarn":     {`yarn '"@a/b@^1":\n  resolved "https://example.com/@a/b/-/b.tgz"\n'`, "", ""},
		"install-links":                {`npm '"node_modules/p": {"resolved": "file:lib"}'`, "", "npm copies the local package"},
		"no native package":            {native("n", here), "", "lacks the optional package"},
		"another system's package":     {native("n", `, "os": ["aix"]`), "", ""},
		"no optional package": {
			`npm '"": {"optionalDependencies": {"n": "1"}}, "node_modules/n": {"optional": true}, '"$p" "$p"`, "", "lacks the optional",
		},
		"yarn without natives":  {`yarn '"@e/` + runtime.GOOS + "-" + cpu + `@1":\n'`, "", "lacks the optional package"},
		"yarn without scripts":  {`yarn '' '{"flags": ["ignoreScripts"]}'`, "", "without scripts"},
		"an unbuilt addon":      {addon, "", "without scripts"},
		"a built addon":         {addon + ` node_modules/p/a.node`, "", ""},
		"scripts are never run": {addon + `; echo ignore-scripts=true >.npmrc`, "", ""},
		"an unapplied patch":    {`npm "$p"; patch; echo old >node_modules/p/a`, "", "is not applied"},
		"an applied patch":      {`npm "$p"; patch; echo new >node_modules/p/a`, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := sandbox.New(t)
			w.Sh(tools + c.install + `; mv stamp node_modules/$name; git add -A; git commit -qm project
				find . -name .git -prune -o -exec touch -t "$(ago 3600)" {} +`)
			w.In(w.Add("wt", "")).Sh(`[ -z "$1" ] || echo "$1" >package.json`, c.change)
			w.Care("warm", "wt").Says(c.refusal)
			sandbox.Equal(t, "it was given", w.Exists("wt/node_modules/p"), c.refusal == "")
		})
	}
}

package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

const day = 24 * time.Hour

// manyArchives compares a home that has 5,000 archives with one that has one. All are sole copies.
func manyArchives(home string) {
	for _, oldest := range []int{14, 89} {
		one := homeWithArchives(home+"/one-archive", 1, time.Duration(oldest)*day)
		many := homeWithArchives(home+"/many-archives", 5000, time.Duration(oldest)*day)
		compare := func(name, before, script string) {
			in := func(home string) contender {
				const useHome = "export HOME=${PWD%/repo}; "
				return contender{home + "/repo", useHome + before, useHome + "for i in $(seq 10); do " + script + "; done"}
			}
			r := race(2**rounds, in(many), in(one))
			report(fmt.Sprintf("%s, 5,000 archives of %d days / one", name, oldest), r[0], r[1], 1.2)
		}
		compare("list", "", list)
		compare("worktree add", "rm -rf ../added; git worktree prune", "git worktree add -q ../added/a$i")
	}
}

// homeWithArchives makes a home whose repository has three worktrees, the hooks, and archives of every age up to oldest.
func homeWithArchives(home string, count int, oldest time.Duration) string {
	check(os.RemoveAll(home))
	defer useHome(home)()
	project(home, 20)
	repo := home + "/repo"
	sh(repo, `for name in w1 w2 w3 model; do git worktree add -q ../worktrees/$name; done; echo note >../worktrees/model/notes`)
	sh(repo, `"`+*archiver+`" remove --force model`)
	multiply(repo, must(filepath.Glob(home + archivesDir + "/*-*"))[0], count, oldest)

	found := ask[struct{ Archives []struct{} }](repo, "archives").Archives
	if len(found) != count {
		panic(fmt.Sprintf("the program finds %d archives of %d", len(found), count))
	}
	// After a pass, the hooks start no other while we measure.
	sh(repo, settle+"; git worktree-care clean --auto; git worktree-care install; "+list)
	return home
}

// multiply replaces an archive by copies, each with its own id, branch, path, age and ref.
// To write so many for real would take minutes.
func multiply(repo, model string, count int, oldest time.Duration) {
	modelID := filepath.Base(model)
	modelRef := "refs/worktree-care-archive-" + modelID
	commit := sh(repo, "git rev-parse "+modelRef).output
	manifest := string(must(os.ReadFile(model + "/manifest.toml")))
	manifest = manifest[:strings.LastIndex(manifest, "# sha256 ")]
	createdLine := regexp.MustCompile(`(?m)^created = .*`)

	var refs strings.Builder
	for i := range count {
		created := time.Now().UTC().Add(-oldest / time.Duration(count) * time.Duration(i+1))
		id := fmt.Sprintf("%s-%08x", created.Format("20060102"), i)
		dir := filepath.Join(filepath.Dir(model), id)
		check(os.CopyFS(dir, os.DirFS(model)))
		body := strings.NewReplacer(modelID, id, `model"`, fmt.Sprintf(`task-%d"`, i)).Replace(manifest)
		body = createdLine.ReplaceAllString(body, "created = "+created.Format(time.RFC3339))
		body += fmt.Sprintf("# sha256 %x\n", sha256.Sum256([]byte(body)))
		check(os.WriteFile(dir+"/manifest.toml", []byte(body), 0o600))
		fmt.Fprintf(&refs, "create refs/worktree-care-archive-%s %s\n", id, commit)
	}
	fmt.Fprintf(&refs, "delete %s\n", modelRef)
	check(os.WriteFile(repo+"/../refs", []byte(refs.String()), 0o600))
	sh(repo, "git update-ref --stdin <../refs")
	check(os.RemoveAll(model))
}

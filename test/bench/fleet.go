package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
)

// project makes NAME/repo, with that many files and a remote, and a 3,000-file NAME/node_modules to copy.
func project(dir string, files int) {
	check(os.MkdirAll(dir, 0o755))
	random := rand.New(rand.NewPCG(1, 2))
	words := strings.Fields("user order cart index util api view model store auth page list item form test config client server route hook")
	word := func() string { return words[random.IntN(len(words))] }
	var stream strings.Builder
	stream.WriteString("commit refs/heads/main\ncommitter Bench <bench@example.com> 1700000000 +0000\ndata 5\nfirst\n")
	add := func(path, content string) {
		fmt.Fprintf(&stream, "M 100644 inline %s\ndata %d\n%s\n", path, len(content), content)
	}
	add(".gitignore", "node_modules\n")
	add("package.json", "{}\n")
	for i := range files - 2 {
		add(fmt.Sprintf("src/%s%d/part%d/%s_%s%d.ts", words[i/200%len(words)], i/4000, i/20%10, word(), word(), i%20),
			strings.Repeat(fmt.Sprintf("export const %s = %d\n", word(), random.Int()), 25))
	}
	check(os.WriteFile(dir+"/stream", []byte(stream.String()), 0o644))
	for i := range 3000 {
		pkg := fmt.Sprintf("%s/node_modules/pkg%d/lib", dir, i/20)
		check(os.MkdirAll(pkg, 0o755))
		check(os.WriteFile(fmt.Sprintf("%s/%d.js", pkg, i%20), []byte("module.exports = 1\n"), 0o644))
	}
	sh(dir, `git init -q --bare origin.git; git init -q repo; cd repo; git fast-import --quiet <../stream; rm ../stream
		git reset -q --hard; git remote add origin "$PWD/../origin.git"; git push -qu origin main`)
}

// built returns the folder of a fleet, which fill makes unless an earlier run did.
func built(home, name string, fill func(dir string)) string {
	dir := home + "/" + name
	if _, err := os.Stat(dir + "/whole"); err != nil {
		check(os.RemoveAll(dir))
		fill(dir)
		sh(dir, "touch whole")
	}
	return dir + "/repo"
}

// settle refreshes each index, as the first `git status` of any user would, and lets the files grow old enough to cache.
const settle = `sleep 1; for w in ../worktrees/*; do git -C "$w" status >/dev/null; done; sleep 3`

// fleet has worktrees of 2,000 files that are merged, squashed, pushed and dirty in turn. Every fifth has node_modules.
func fleet(home string, worktrees int) string {
	return built(home, fmt.Sprint("fleet", worktrees), func(dir string) {
		project(dir, 2000)
		sh(dir+"/repo", fmt.Sprintf(`for i in $(seq %d); do
			w=../worktrees/w$i; git worktree add -q -b w$i $w
			for step in 1 2; do echo $step >>$w/work$i; git -C $w add work$i; git -C $w commit -qm "Step $step"; done
			case $((i %% 4)) in
			0) git merge -q --no-ff --no-edit w$i ;;
			1) git merge -q --squash w$i >/dev/null 2>&1; git commit -qm "Squash $i" ;;
			2) git push -q origin w$i ;;
			3) echo edit >>$w/package.json; echo note >$w/notes ;;
			esac
			[ $((i %% 5)) != 0 ] || cp -R ../node_modules $w/
		done; git push -q origin main; `, worktrees)+settle)
	})
}

// huge has one worktree of 200,000 files with a commit of its own, and a base that is 10,000 commits ahead.
func huge(home string) string {
	return built(home, "huge", func(dir string) {
		project(dir, 200_000)
		var stream strings.Builder
		for i := range 10_000 {
			fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter Bench <bench@example.com> %d +0000\ndata 4\nmore\n", 1700000001+i)
			if i == 0 {
				stream.WriteString("from refs/heads/main^0\n")
			}
			fmt.Fprintf(&stream, "M 100644 inline later/%d\ndata 6\n%05d\n\n", i%100, i)
		}
		check(os.WriteFile(dir+"/stream", []byte(stream.String()), 0o644))
		sh(dir+"/repo", `w=../worktrees/w; git worktree add -q -b w $w; echo 1 >$w/work; git -C $w add work; git -C $w commit -qm Work
			git fast-import --quiet <../stream; git push -q origin main; `+settle)
	})
}

// plain has no worktrees yet.
func plain(home string) string {
	return built(home, "plain", func(dir string) { project(dir, 2000) })
}

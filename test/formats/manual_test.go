package formats_test

import (
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

func readPage(t *testing.T, name string) string {
	page, err := os.ReadFile(sandbox.Source() + "/man/" + name)
	sandbox.Must(t, err)
	return string(page)
}

// stepsUnder is stepsIn for the page on archives.
func stepsUnder(t *testing.T, heading string) []string {
	if runtime.GOOS != "linux" && heading != "GETTING A PART BACK BY HAND" {
		t.Skip("these steps set times as only GNU touch can")
	}
	return stepsIn(t, "git-worktree-care-archives.md", heading)
}

// stepsIn returns the shell blocks in a section of the manual.
func stepsIn(t *testing.T, page, heading string) (steps []string) {
	_, section, _ := strings.Cut(readPage(t, page), "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(section, -1) {
		steps = append(steps, block[1])
	}
	return steps
}

// allSteps is the script that gets a whole worktree back.
func allSteps(t *testing.T) string {
	return stepsUnder(t, "GETTING A PART BACK BY HAND")[0] + strings.Join(stepsUnder(t, "GETTING EVERYTHING BACK BY HAND"), "")
}

func TestTheManualsStepsOpenVersion1(t *testing.T) {
	w, _ := withFixtures(t)
	w.Need("zstd")
	for _, a := range w.Archives() {
		byHand := w.Path(a.Branch + " by hand")
		w.With("archive="+a.Dir, "to="+byHand, "PATH="+os.Getenv("PATH")).Sh(allSteps(t))
		w.Care("restore", a.ID, "--repo", w.Repo, "--to", w.Path(a.Branch)).OK()
		got := w.Snapshot(byHand, ".git", "lib/.git")
		sandbox.Equal(t, a.Branch, got, w.Snapshot(w.Path(a.Branch), ".git", "lib/.git"))
	}
}

func TestTheManualsStepsGetATrimBack(t *testing.T) {
	w := sandbox.New(t)
	w.Need("zstd")
	w.Config("keepRecent", "0", "keepBuildOutput", "0")
	dir := w.Add("topic", someDependencies)
	before := w.Snapshot(dir, ".git")
	trim := w.Clean("--trim-only")[0].Archive
	sandbox.Equal(t, "the folder is there", w.Exists(dir+"/node_modules"), false)
	whole := stepsUnder(t, "GETTING EVERYTHING BACK BY HAND")
	steps := stepsUnder(t, "GETTING A PART BACK BY HAND")[0] + whole[0] + whole[len(whole)-1]
	w.With("to=" + dir).Sh(`archive=` + archives + `/` + trim + "\n" + steps)
	sandbox.Equal(t, "files", w.Snapshot(dir, ".git"), before)
}

const someDependencies = `echo note >notes; build; seq 400000 >node_modules/large; ln -s pkg/blob node_modules/link
	ln node_modules/large node_modules/twin; echo last >'node_modules/z z'`

func TestTheManualsStepsGetEverythingBack(t *testing.T) {
	for name, work := range map[string]string{
		"clean":           ``,
		"staged and more": `commit own; echo staged >>file; git add file; echo edited >>file; echo secret >.env`,
		"dependencies":    someDependencies,
		"linked":          `build; ln node_modules/pkg/blob ~/store`,
		"all kinds": `git submodule -q update --init; (cd 'my lib'; commit inner; echo edited >>a)
			git sparse-checkout set --no-cone '/*' '!/many/1*'; commit "$(printf 'odd \377\n name')"; commit dropped; git reset -q --hard HEAD^
			echo intent >later; git add -N later; git update-index --assume-unchanged package.json; echo hidden >>package.json
			mkdir -m 700 empty; ln -s nowhere link; echo new >new; ln new hard; mkfifo fifo; chmod 640 file; chmod 750 many; touch -t 200101010000 file`,
	} {
		t.Run(name, func(t *testing.T) {
			w := sandbox.New(t)
			w.Need("zstd")
			w.Sh(`git init -q ~/lib; (cd ~/lib; commit a); git submodule -q add ~/lib 'my lib'
				mkdir many; for n in $(seq 62); do echo $n >many/$n; done; git add .; git commit -qm many; git push -q`)
			dir := w.Add("topic", work)
			const view = `git rev-parse HEAD; git status --porcelain=v2; git ls-files --stage -v; git config core.sparseCheckout || :
				git reflog --format='%H %gs' | grep -v ' $' || :; if [ -e 'my lib/.git' ]; then git -C 'my lib' status --short; git -C 'my lib' reflog; fi`
			files, said := w.Snapshot(dir, ".git"), w.In(dir).Sh(view)
			w.Care("remove", "--force", dir).OK()
			archive, to := w.Archives()[0].Dir, w.Path("by hand")

			w.Sh(`cd; rm -rf repo lib; git clone -q --no-local origin.git repo`)
			w.With("archive="+archive, "to="+to, "PATH="+os.Getenv("PATH")).Sh(allSteps(t))
			sandbox.Equal(t, "files", w.Snapshot(to, ".git"), files)
			sandbox.Equal(t, "git's view", w.In(to).Sh(view), said)
			w.Sh(`git fsck --no-dangling; git gc -q --prune=now`)
		})
	}
}

func TestTheManualsStepsGetAPartBack(t *testing.T) {
	w := sandbox.New(t)
	w.Need("zstd")
	dir := w.Add("topic", `echo staged >>file; git add file; echo edited >>file; echo secret >.env`)
	const edits = `git diff --cached; git diff`
	want := w.In(dir).Sh(edits)
	w.Care("remove", "--force", dir).OK()
	w = w.With("archive=" + w.Archives()[0].Dir)
	steps := stepsUnder(t, "GETTING A PART BACK BY HAND")
	sandbox.Equal(t, "the ignored file", w.Sh(steps[0]+steps[1]), "secret")
	w.Sh(steps[2])
	sandbox.Equal(t, "edits", w.Sh(edits), want)
}

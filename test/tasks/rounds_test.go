package tasks

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

// game plays a task that lands in parts. It knows the files of both sides by name, and shares no code with the program.
type game struct {
	w, task        *sandbox.World
	random         *rand.Rand
	target, landed map[string]string // landed is the task's side as of the last round
	frozen         map[string]bool   // the target has changed these, so the task leaves them alone
}

func filesOf(w *sandbox.World) map[string]string {
	files := map[string]string{}
	for line := range strings.Lines(w.Sh(`git grep -e '' HEAD -- 'f-*' || true`)) {
		parts := strings.Split(strings.TrimSpace(line), ":")
		files[parts[1]] = parts[2]
	}
	return files
}

// work makes a few commits. There are few names and values, so that the same patch comes again.
func (r game) work() {
	for range 1 + r.random.IntN(3) {
		name := fmt.Sprint("f-", r.random.IntN(4))
		touched := strings.Fields(r.task.Sh(`git show --format= --name-only HEAD`))
		canRevert := len(touched) == 1 && strings.HasPrefix(touched[0], "f-") && !r.frozen[touched[0]]
		switch choice := r.random.IntN(4); {
		case choice == 0 && canRevert:
			r.task.Sh(`git revert --no-edit HEAD`)
		case r.frozen[name]:
		case choice == 1:
			r.task.Sh(`rm -f "$1"; git add -A; git diff --cached --quiet || git commit -qm delete`, name)
		default:
			r.task.Sh(`echo "$2" >"$1"; git add -A; git diff --cached --quiet || git commit -qm edit`, name, fmt.Sprint(r.random.IntN(2)))
		}
	}
}

func (r game) land(how string) {
	switch how {
	case "elsewhere":
		r.w.Sh(`git diff --binary last job | git apply --index; git commit -qm squashed`)
	case "adopt":
		r.w.Care(approved(r.w, "rebase", "job", "start")...).OK()
		fallthrough
	default:
		r.task.Sh(`care validate`)
		r.w.Care(approved(r.w, "integrate", "job", how)...).OK()
	}
}

func TestEachRoundLandsExactlyWhatIsNew(t *testing.T) {
	t.Parallel()
	games := 3
	if sandbox.Long() {
		games = 60
	}
	for number := range games {
		t.Run(fmt.Sprint(number), func(t *testing.T) {
			w := sandbox.New(t)
			task := w.In(start(w, "job", "git branch last").Path)
			r := game{w, task, sandbox.Random(t), map[string]string{}, map[string]string{}, map[string]bool{}}
			for round := range 5 {
				r.work()
				now := filesOf(task)
				if maps.Equal(now, r.landed) {
					continue
				}
				for name := range r.landed {
					if now[name] == "" {
						delete(r.target, name)
					}
				}
				for name, content := range now {
					if r.landed[name] != content {
						r.target[name] = content
					}
				}
				how := []string{"squash", "squash", "apply", "merge", "adopt", "elsewhere"}[r.random.IntN(6)]
				t.Logf("round %d, by %s: %v", round, how, now)
				r.land(how)
				sandbox.Equal(t, "the target's files", filesOf(w), r.target)
				r.landed = filesOf(task)
				w.Sh(`git branch -f last job; commit other`)
				if name := fmt.Sprint("f-", r.random.IntN(12)); r.target[name] != "" && how != "elsewhere" {
					w.Sh(`git rm -q "$1"; git commit -qm 'Not wanted'`, name)
					delete(r.target, name)
					r.frozen[name] = true
				}
			}
		})
	}
}

func TestAStackIsReplayedWithoutItsLandedParent(t *testing.T) {
	for name, landing := range map[string]string{
		"squashed":                       `git merge -q --squash low; git commit -qm squashed`,
		"squashed and edited":            `git merge -q --squash low; git commit -qm squashed; echo new >shared; git commit -qam edited`,
		"gone on since":                  `(cd ~/low; git rm -q shared; commit later); git merge -q --squash low; git commit -qm squashed`,
		"squashed with more, and edited": `git merge -q --squash low; commit more; echo new >shared; git commit -qam edited`,
		"picked":                         `commit other; git cherry-pick main..low`,
	} {
		t.Run(name, func(t *testing.T) {
			w := sandbox.New(t)
			w.Add("low", `commit shared one; commit shared two`)
			start(w, "high", "commit own", "--base", "low", "--target", "main")
			w.Sh(landing)
			sandbox.Equal(t, "the files of the plan", compare(w, "high").Files, []string{"own"})
			w.Care(approved(w, "rebase", "high", "start")...).OK()
			sandbox.Equal(t, "the commits ahead", w.Sh(`git log --format=%s main..high`), "Edit own")
		})
	}
}

func TestWorkThatWasRevertedLandsAgain(t *testing.T) {
	w := sandbox.New(t)
	task := w.In(start(w, "job", "commit feature; care validate").Path)
	w.Sh(`commit other`)
	w.Care(approved(w, "integrate", "job", "squash")...).OK()
	w.Sh(`git revert --no-edit HEAD`)
	task.Sh(`commit fix`)
	sandbox.Equal(t, "the files of the plan", compare(w, "job").Files, []string{"feature", "fix"})
}

func TestWhatNoMergeFollowsIsPointedOut(t *testing.T) {
	w := sandbox.New(t)
	task := w.In(start(w, "job", "commit feature; commit key").Path)
	w.Sh(`git cherry-pick job`)
	task.Sh(`git rm -q key; git commit -qm delete; care validate`)
	w.Care("compare", "job").OK().Says("key was made and deleted here, and stays in main")
	w.Care(approved(w, "integrate", "job", "squash")...).OK()
	w.Sh(`git rm -q feature; git commit -qm 'Back out'`)
	w.Care("compare", "job").OK().Says("main has undone by hand what landed")
}

func TestATaskThatHasMergedItsOwnSquash(t *testing.T) {
	w := sandbox.New(t)
	task := w.In(start(w, "job", "commit feature; commit feature; care validate").Path)
	w.Care(approved(w, "integrate", "job", "squash")...).OK()
	w.Sh(`commit other`)
	task.Sh(`git merge -q --no-edit main; commit feature more; care validate`)
	w.Sh(`commit later`)
	w.Care("compare", "job", "--patch").OK().StdoutSays("Files M feature Dirty", "+more")
	w.Care(approved(w, "rebase", "job", "start")...).OK()
	sandbox.Equal(t, "the commits ahead", w.Sh(`git log --format=%s main..job`), "Edit feature")
}

func TestALandedCommitThatWasAmendedIsPointedOut(t *testing.T) {
	w := sandbox.New(t)
	task := w.In(start(w, "job", "echo key >key; git add key; commit feature; care validate").Path)
	w.Sh(`commit other`)
	w.Care(approved(w, "integrate", "job", "squash")...).OK()
	task.Sh(`git rm -q key; git commit -q --amend --no-edit`)
	w.Care("compare", "job").OK().Says("was rewritten here since; what it added stays in main")
}

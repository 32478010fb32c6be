package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/scope"
	"worktree-care/internal/text"
)

// Blocked is the space that one cause keeps from a pass.
type Blocked struct {
	Cause     policy.Reason `json:"cause"`
	Bytes     int64         `json:"bytes"`
	Worktrees []text.Raw    `json:"worktrees"`
	Remedy

	Title string `json:"-"`
}

// Remedy is how to free some space: do what the hints say, and then run the commands in their order.
type Remedy struct {
	Hints    []text.Raw `json:"hints"`
	Commands []text.Raw `json:"commands"`
}

// causeTitles has the causes whose own names do not fit after "held by".
var causeTitles = map[policy.Reason]string{
	policy.Recent:      "recent use",
	policy.Session:     "sessions",
	policy.Process:     "processes",
	policy.StaleLocked: "dead locks",
	policy.Locked:      "locks",
	policy.TooLarge:    "data over the limit",
	policy.Waiting:     "waits",
	policy.Task:        "tasks",
	policy.Attached:    "being only attached",
	policy.Kept:        "worktreeCare.keep",
	policy.Base:        "base branches",
	policy.Operation:   "git operations",
	policy.Nested:      "repositories inside",
	policy.Submodule:   "busy submodules",
	policy.Mount:       "mounts",
	policy.Unborn:      "unborn branches",
	policy.Undeletable: "lack of access",
	policy.OtherUser:   "other owners",
	policy.NoGain:      "lack of gain",
	policy.Missing:     "vanished folders",
	policy.Broken:      "broken links",
	policy.Unreadable:  "failed probes",
}

// remedyWriter gathers the commands for several worktrees. Those that need the same flags share a command.
type remedyWriter struct {
	all      bool // the commands need --all to know the names
	hints    []string
	first    []string
	removals map[string][]string // the arguments, by the words before them
}

// add takes the word of the shell that names the worktree.
func (r *remedyWriter) add(a reclaim.Assessment, hold policy.Obstruction, word string) {
	w := a.Worktree
	for _, blocker := range hold.First {
		hint := cmp.Or(blocker.Next, blocker.Detail)
		switch {
		case blocker.Reason == policy.Locked && !w.IsStray():
			r.first = append(r.first, "git -C "+text.ShellPath(w.Repo.Path)+" worktree unlock "+text.ShellPath(w.Path))
		case blocker.Reason == policy.Base, blocker.Reason == policy.Broken: // the hint is a command
			r.first = append(r.first, hint)
		case !slices.Contains(r.hints, hint):
			r.hints = append(r.hints, hint)
		}
	}
	words := []string{"git"}
	if hold.NeedsLockLapse {
		words = append(words, "-c", "worktreeCare.keepStaleLock=0")
	}
	words = append(words, "worktree-care", "remove")
	if r.all {
		words = append(words, "-a")
	}
	if hold.NeedsStop {
		words = append(words, "--stop")
	}
	if hold.NeedsForce {
		words = append(words, "--force")
	}
	if r.removals == nil {
		r.removals = map[string][]string{}
	}
	command := strings.Join(words, " ")
	r.removals[command] = append(r.removals[command], word)
}

// remedy repeats a command rather than let it grow past one line of a terminal.
func (r *remedyWriter) remedy() Remedy {
	const longest = 76
	commands := r.first
	for _, command := range slices.Sorted(maps.Keys(r.removals)) {
		line := command
		for _, word := range slices.Sorted(slices.Values(r.removals[command])) {
			if line != command && len(line)+1+len(word) > longest {
				commands = append(commands, line)
				line = command
			}
			line += " " + word
		}
		commands = append(commands, line)
	}
	return Remedy{Hints: text.Raws(r.hints), Commands: text.Raws(commands)}
}

// wordsFor names each worktree for a command: by its short name, unless that could also mean another.
func wordsFor(sc scope.Scope, assessed []reclaim.Assessment) map[string]string {
	names := scope.ShortNamesOf(sc.Groups)
	onBranch := map[string][]string{}
	for _, a := range assessed {
		onBranch[a.Worktree.Head.Branch] = append(onBranch[a.Worktree.Head.Branch], a.Worktree.Path)
	}
	words := map[string]string{}
	for _, a := range assessed {
		path := a.Worktree.Path
		name := names.Of(path)
		if name == path || slices.ContainsFunc(onBranch[name], func(other string) bool { return other != path }) {
			words[path] = text.ShellPath(path)
		} else {
			words[path] = text.ShellQuote(name)
		}
	}
	return words
}

// blockedOf sorts what a pass would leave by its cause, the most first.
func blockedOf(
	sc scope.Scope, assessed []reclaim.Assessment, strays []inventory.Stray, bytesLeft func(reclaim.Assessment) int64,
) []Blocked {
	words := wordsFor(sc, assessed)
	movedTo := movedByAdmin(strays)
	byCause := map[policy.Reason]*Blocked{}
	remedies := map[policy.Reason]*remedyWriter{}
	for _, a := range assessed {
		if a.Verdict.Action == policy.Remove {
			continue
		}
		hold := a.Rules().ObstructionOf(a.Worktree.Facts, a.Verdict)
		if byCause[hold.Cause] == nil {
			byCause[hold.Cause] = &Blocked{Cause: hold.Cause, Title: cmp.Or(causeTitles[hold.Cause], string(hold.Cause))}
			remedies[hold.Cause] = &remedyWriter{all: sc.NeedsAllFlag()}
		}
		held := byCause[hold.Cause]
		held.Bytes += bytesLeft(a)
		held.Worktrees = append(held.Worktrees, text.Raw(a.Worktree.Path))
		steps := remedies[hold.Cause]
		if path, moved := movedTo[a.Worktree.Admin]; moved { // forgetting it would break the checkout there
			steps.first = append(steps.first, "git -C "+text.ShellPath(path)+" worktree repair")
		} else {
			steps.add(a, hold, words[a.Worktree.Path])
		}
	}
	all := []Blocked{}
	for _, cause := range slices.Sorted(maps.Keys(byCause)) {
		byCause[cause].Remedy = remedies[cause].remedy()
		all = append(all, *byCause[cause])
	}
	slices.SortStableFunc(all, func(a, b Blocked) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return all
}

// movedByAdmin gives the new path of each worktree that was moved, by its admin folder.
func movedByAdmin(strays []inventory.Stray) map[string]string {
	paths := map[string]string{}
	for _, stray := range strays {
		if admin, err := git.DirOf(stray.Path); err == nil && stray.Cause == inventory.Moved {
			paths[admin] = stray.Path
		}
	}
	return paths
}

package crash_test

import (
	"os"
	"strings"
	"time"

	"worktree-care/test/sandbox"
)

// lateWrite makes a removal turn back after it has deleted nearly everything.
var lateWrite = []string{"FAULT_RUN_AT=delete", "FAULT_RUN=" + writeLate(".worktree-care-*/src/")}

// lateDependency makes a trim turn back after it has deleted nearly all of the first folder.
var lateDependency = []string{"FAULT_RUN_AT=trim", "FAULT_RUN=" + writeLate("wt/.worktree-care-*/pkg/")}

// writeLate returns a script that moves a new file into a folder under the home folder.
func writeLate(dir string) string {
	return "cd; echo late >late; sync late; touch moving; mv late " + dir + "; touch wrote"
}

// takeLateWrite requires that file in dir, if it was moved, and deletes it.
// The kill may have ended the script before its last command.
func takeLateWrite(w *sandbox.World, dir string) {
	w.T.Helper()
	if w.Exists("wrote") || (w.Exists("moving") && !w.Exists("late")) {
		sandbox.Equal(w.T, "the late write", w.In(dir).Sh(`cat late; rm late`), "late")
	}
}

var scenarios = []scenario{
	{name: "trim", more: cache, config: trimsNow, command: "clean", noHusk: true, check: inPlace},
	{
		name: "trim in batches", small: true, more: manyBatches, prepare: leaveRoomForABatch,
		config: trimsNow, command: "clean", noHusk: true, check: inPlaceOnceThereIsRoom,
	},
	{name: "trim that turns back", env: lateDependency, config: trimsNow, command: "clean", check: keepsLateDependency},
	{name: "putting back", prepare: trim, command: "restore wt", noHusk: true, check: inPlace},
	{name: "removal that takes over a trim", prepare: trim, command: "remove --force wt", check: wholeOrRestorable},
	{name: "restore of what was taken over", long: true, command: "restore wt", check: wholeOrRestorable,
		prepare: func(w *sandbox.World) {
			trim(w)
			remove(w)
		},
	},
	{name: "sweep", prepare: withTwinToDrop, command: "archives drop", check: wholeOrRestorable},
	{name: "archive", command: "archive wt", check: func(w *sandbox.World, wt likeness) {
		wt.standsExactly(w)
		sandbox.Equal(w.T, "build output", buildOf(w, wt.path), wt.build)
		w.Run(sandbox.Program, "archives", "verify").OK()
	}},
	{name: "remove", command: "remove --force wt", check: wholeOrRestorable},
	{
		name: "pass that deletes a branch", long: true, config: append([]string{"deleteBranch", "true", "keep", "wt"}, removesNow...), command: "clean",
		prepare: func(w *sandbox.World) {
			w.Add("done", `commit done; echo secret >.env; git -C ~/repo merge -q done; git push -q origin main`)
		},
		check: func(w *sandbox.World, _ likeness) {
			likeness{path: w.Path("done")}.bringBack(w)
			sandbox.Equal(w.T, "the finished worktree", w.In("done").Sh(`git status -sb; cat done .env`), "## done\ndone\nsecret")
		},
	},
	{name: "restore", prepare: remove, command: "restore wt", check: wholeOrRestorable},
	{
		name: "restore of a deleted branch into an empty folder", command: "restore wt",
		prepare: func(w *sandbox.World) {
			remove(w)
			w.Sh(`mkdir ~/wt; git branch -qD wt`)
		},
		check: func(w *sandbox.World, wt likeness) {
			_ = os.Remove(wt.path) // if it is still empty
			wt.bringBack(w)
			wt.stands(w)
		},
	},
	{name: "removal that moves a linked folder", more: linked, command: "remove --force wt", check: linkedAgain},
	{name: "restore of a linked folder", more: linked, prepare: remove, command: "restore wt", check: linkedAgain},
	{
		name: "removal of a linked folder that turns back", more: linked, env: lateWrite, command: "remove --force wt",
		check: func(w *sandbox.World, wt likeness) {
			keepsLateWrite(w, wt)
			wt.hasItsBuild(w)
		},
	},
	{
		name: "recovery of a move", more: linked, prepare: crash("move", nil, "remove --force wt"), long: true,
		command: "clean", check: linkedAgain,
	},
	{name: "shedding", more: linked + editedDependency, prepare: removeLongAgo, command: "clean", check: hasShed},
	{
		name: "shedding of stored folders", long: true, more: editedDependency, prepare: removeLongAgo, command: "clean",
		check: func(w *sandbox.World, wt likeness) {
			w.Sh(`care archives verify; care restore wt; test -e ~/wt/edited/node_modules`)
			wt.stands(w)
			wt.hasNoHalfBuild(w)
		},
	},
	{name: "expire", prepare: remove, config: expiresNow, command: "clean", check: goneOrRestorable},
	{name: "removal that turns back", env: lateWrite, command: "remove --force wt", check: keepsLateWrite},
	{name: "open", long: true, prepare: remove, command: "open wt -- true", check: opens},
	{name: "session start", long: true, prepare: remove, command: "session start --id job --cwd ../wt/src", check: opens},
	{name: "warm", prepare: withInstallToGive, command: "warm cold", check: isWarmOrCold},
	{name: "new", command: "new topic --task 7", check: wholeWithRecordOrNothing},
	{name: "remove with a record", prepare: managed, command: "remove --force topic", check: keepsRecord},
	{name: "restore with a record", long: true, command: "restore topic", check: keepsRecord, prepare: func(w *sandbox.World) {
		managed(w)
		w.Care("remove", "--force", "topic").OK()
	}},
	{name: "integrate by merging", onlyGitWrites: true, prepare: reviewed, command: "integrate topic merge", check: integrates("merge")},
	{name: "integrate by applying", onlyGitWrites: true, long: true, prepare: reviewed, command: "integrate topic apply", check: integrates("apply")},
	{name: "install, run again", prepare: withOwnHooks, command: install, check: hooksWorkUntil(install, "installed")},
	{name: "install, undone", long: true, prepare: withOwnHooks, command: install, check: hooksWorkUntil(uninstall, "original")},
	{
		name: "uninstall", long: true, command: uninstall, check: hooksWorkUntil(uninstall, "original"),
		prepare: func(w *sandbox.World) {
			withOwnHooks(w)
			w.Sh("care " + install)
		},
	},

	{name: "recovery of a parked trim", long: true, prepare: crash("parked", trimsNow, "clean"), command: "clean", check: inPlace},
	{name: "recovery of a trim", long: true, prepare: crash("trim", trimsNow, "clean"), command: "clean", check: inPlace},
	{
		name: "recovery of a trim in batches", long: true, small: true, more: manyBatches,
		command: "clean", noHusk: true, check: inPlaceOnceThereIsRoom,
		prepare: func(w *sandbox.World) {
			leaveRoomForABatch(w)
			crash("batch", trimsNow, "clean")(w)
		},
	},
	{name: "recovery of an archive", long: true, prepare: crash("verify", nil, "archive wt"), command: "clean", check: inPlace},
	{name: "recovery of a folder set aside", long: true, prepare: crash("aside", nil, "remove --force wt"), command: "clean", check: inPlace},
	{name: "recovery of a deletion", prepare: crash("delete", nil, "remove --force wt"), command: "clean", check: wholeOrRestorable},
	{
		name: "recovery of a deletion that turns back", command: "clean", check: keepsLateWrite,
		prepare: func(w *sandbox.World) {
			crash("delete", nil, "remove --force wt")(w)
			w.Sh(`rm ~/.worktree-care-*/notes; mkdir -p ~/wt/src; echo late >~/wt/src/late; touch ~/wrote`)
		},
	},
	{
		name: "recovery of a restore", long: true, command: "clean", check: wholeOrRestorable,
		prepare: func(w *sandbox.World) {
			remove(w)
			crash("attach", nil, "restore wt")(w)
		},
	},
	{name: "recovery of a new worktree", long: true, prepare: crash("mark", nil, "new topic --task 7"), command: "clean", check: wholeWithRecordOrNothing},
	{
		name: "recovery of an expiry", long: true, command: "clean", check: goneOrRestorable,
		prepare: func(w *sandbox.World) {
			remove(w)
			crash("rmdir", expiresNow, "clean")(w)
		},
	},
}

// withInstallToGive makes ~/cold, which lacks what ~/donor has.
func withInstallToGive(w *sandbox.World) {
	w.Add("donor", `commit package-lock.json '{}'; build; echo '{}' >node_modules/.package-lock.json
		find . -exec touch -t "$(ago 3600)" {} +; git worktree add -q -b cold ~/cold`)
}

func isWarmOrCold(w *sandbox.World, _ likeness) {
	w.Sh(`care warm cold; diff -r ~/cold/node_modules ~/donor/node_modules`)
}

func remove(w *sandbox.World) { w.Care("remove", "--force", "wt").OK() }

// linked makes the first dependency folder of work a linked one.
const linked = `; touch src/package-lock.json; ln node_modules/pkg/blob ~/store`

// editedDependency adds a third, which shows a hand edit.
const editedDependency = `; mkdir edited; touch edited/package.json edited/package-lock.json; build edited/node_modules
	touch -t 200101010000 edited/node_modules/.package-lock.json`

// linkedAgain is wholeOrRestorable, with the folder moved and not copied. The copy of a world keeps its links.
func linkedAgain(w *sandbox.World, wt likeness) {
	wholeOrRestorable(w, wt)
	w.Sh(`test ~/store -ef ~/wt/node_modules/pkg/blob; care archives verify`)
}

func removeLongAgo(w *sandbox.World) {
	remove(w)
	w.AgeArchives(100 * 24 * time.Hour)
}

func hasShed(w *sandbox.World, wt likeness) {
	w.Sh(`test -z "$(find ~/store -links 2)"; care archives verify; care restore wt`)
	wt.stands(w)
	wt.hasNoHalfBuild(w)
	w.In("wt").Sh(`test -e edited/node_modules; test ! -e node_modules; test ! -e src/node_modules`)
}

func trim(w *sandbox.World) {
	w.T.Helper()
	configured(w, trimsNow...).Care("clean").OK()
	sandbox.Equal(w.T, "the dependency folder stays", w.Exists("wt/node_modules"), false)
}

// withTwinToDrop removes ~/wt and a worktree that shares some of its pieces, whose archive is the argument.
func withTwinToDrop(w *sandbox.World) {
	w.Add("twin", `cp -a ~/wt/node_modules .; seq 5000 >own`)
	w.Care("remove", "--force", "twin").OK()
	w.Sh(`echo "$1" >~/arguments`, w.Archives()[0].ID)
	remove(w)
}

// crash prepares by killing a first command, which must leave work in the journal.
func crash(step string, config []string, command string) func(*sandbox.World) {
	return func(w *sandbox.World) {
		killAt(configured(w, config...), step, strings.Fields(command)...)
		w.Care("archives").OK().Says("is under way or was interrupted")
	}
}

func inPlace(w *sandbox.World, wt likeness) {
	wt.hasNoHalfBuild(w)
	w.Sh(`rm -rf ~/wt/ignored/cache`)
	wt.bringBack(w)
	wt.without("ignored/cache").stands(w)
	wt.hasItsBuild(w)
}

func inPlaceOnceThereIsRoom(w *sandbox.World, wt likeness) {
	w.Sh(`rm ~/filler`)
	inPlace(w, wt)
}

func keepsLateDependency(w *sandbox.World, wt likeness) {
	takeLateWrite(w, "wt/node_modules/pkg")
	wt.bringBack(w)
	wt.stands(w)
	sandbox.Equal(w.T, "dependency folders", untimed(buildOf(w, wt.path)), untimed(wt.build))
}

func wholeOrRestorable(w *sandbox.World, wt likeness) {
	wt.bringBack(w)
	wt.standsExactly(w)
	wt.hasItsBuild(w)
}

func goneOrRestorable(w *sandbox.World, wt likeness) {
	if len(w.Archives()) > 0 {
		wholeOrRestorable(w, wt)
	}
}

func keepsLateWrite(w *sandbox.World, wt likeness) {
	takeLateWrite(w, "wt/src")
	wt.bringBack(w)
	wt.stands(w)
}

func opens(w *sandbox.World, wt likeness) {
	w.Run(sandbox.Program, "open", "wt", "--", "test", "-e", "notes").OK()
	wt.standsExactly(w)
}

const (
	install   = "install --agents=claude"
	uninstall = "uninstall --global"
	// setUpFiles describes every file that install may touch.
	setUpFiles = `(cd; find repo/.git/hooks* repo/.git/config .gitconfig .claude .local/share/git-worktree-care/hooks \
		-type f -exec cksum {} + -o -print 2>&- | sort)`
)

// withOwnHooks gives the user a hook that takes a line of ours, one that has to move, and an agent's settings.
func withOwnHooks(w *sandbox.World) {
	w.Sh(`printf '#!/bin/sh\necho checkout >>~/ran\n' >.git/hooks/post-checkout
		printf '#!/bin/sh\necho transaction >>~/ran\n' >~/script; ln -s ~/script .git/hooks/reference-transaction
		chmod +x ~/script .git/hooks/post-checkout
		mkdir ~/.claude; echo '{"model": "any"}' >~/.claude/settings.json
		` + setUpFiles + ` >~/original; care ` + install + `; ` + setUpFiles + ` >~/installed; care ` + uninstall)
}

func hooksWorkUntil(command, want string) func(*sandbox.World, likeness) {
	return func(w *sandbox.World, _ likeness) {
		ran := w.Sh(`: >~/ran; git checkout -q -b topic 2>&1; sort -u ~/ran`)
		sandbox.Equal(w.T, "the user's hooks that ran", ran, "checkout\ntransaction")
		awaitOrphans(w) // such as a pass that our own hook started
		sandbox.Equal(w.T, "files after "+command, w.Sh(`care `+command+` >/dev/null; `+setUpFiles), w.Sh(`cat ~/`+want))
	}
}

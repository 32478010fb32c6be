package e2e

import (
	"strconv"
	"testing"

	"worktree-care/test/sandbox"
)

// outsideTools has functions that make a tool's folder for a project, as the tool left it long ago.
const outsideTools = `
old() { find "$1" -exec touch -h -t 202001010000 {} +; }
xcode() {
	out=~/Library/Developer/Xcode/DerivedData/$1; build "$out/Build/Intermediates.noindex"; build "$out/Index.noindex"
	: >"$out/Build/Intermediates.noindex/build.db"
	printf '<?xml version="1.0"?><plist version="1.0"><dict><key>WorkspacePath</key><string>%s</string></dict></plist>' \
		"$(echo "$2" | sed 's/&/\&amp;/g')" >"$out/info.plist"
	old "$out"
}
bazel() {
	out=${3:-$HOME/.cache/bazel/_bazel_me}/$1; build "$out/execroot/_main/bazel-out"; build "$out/external/lib"
	mkdir "$out/server"; ln -s "$2/file" "$out/execroot/_main/file"; printf %s "$2" >"$out/DO_NOT_BUILD_HERE"
	chmod -R a-w "$out/external" "$out/execroot"
	old "$out"
}
`

const (
	derivedData = "Library/Developer/Xcode/DerivedData/"
	outputBases = ".cache/bazel/_bazel_me/"
)

func TestOutsideOutputGoesWithItsWorktree(t *testing.T) {
	for _, command := range []string{"trim", "remove"} {
		t.Run(command, func(t *testing.T) {
			w := idle(t)
			w.Add("r&d", outsideTools+`xcode App "$PWD/ios/App.xcodeproj"; bazel 1 "$PWD"
				bazel 2 "$PWD" ~/elsewhere; ln -s ~/elsewhere/2/execroot/_main/bazel-out .; git add .; git commit -qm Link; git push -q origin HEAD`)
			w = w.Unprivileged()
			const made = 6 << 16
			if bytes := w.Status("r&d").Bytes; bytes.BuildOutput < made || bytes.Total < bytes.BuildOutput {
				t.Fatalf("the sizes lack the outside output: %+v", bytes)
			}
			result := sandbox.Ask[struct{ Results []sandbox.Outcome }](w, command, "r&d").Results[0]
			sandbox.Equal(t, "the action", result.Action, command)
			sandbox.Equal(t, "it counts as deleted", result.Deleted >= made, true)
			sandbox.Equal(t, "what is left", w.Sh(`cd; find "$@" elsewhere -mindepth 1`, derivedData, outputBases), "")
			w.Sh(`care open 'r&d' -- test -s file`)
		})
	}
}

func TestOutsideOutputNeedsProof(t *testing.T) {
	w := idle(t)
	w.Add("wt", outsideTools+`bazel main ~/repo; ln -s ~/`+outputBases+`main/execroot/_main/bazel-out .
		bazel sibling ~/wt2; bazel relative wt; bazel escape ~/wt/../repo; xcode Other ~/wt2/App.xcodeproj
		ln -s ~/repo linked; xcode Linked ~/wt/linked/App.xcodeproj
		bazel unnamed ~/wt; rm "$out/DO_NOT_BUILD_HERE"
		xcode Torn ~/wt/App.xcodeproj; echo '<plist><dict><key>' >"$out/info.plist"
		bazel real ~/wt ~/precious; ln -s ~/precious/real ~/`+outputBases+`link
		git init -q ignored/clone; bazel inner ~/wt/ignored/clone; build`)
	snapshot := func() []map[string]string {
		return []map[string]string{w.Snapshot(w.Path(derivedData)), w.Snapshot(w.Path(outputBases)), w.Snapshot(w.Path("precious"))}
	}
	before := snapshot()
	cleaned(w, verdicts{"wt": "trim nested"})
	sandbox.Equal(t, "the folders of others", snapshot(), before)
}

func TestDataInOutsideOutputStays(t *testing.T) {
	w := idle(t)
	w.Add("wt", outsideTools+`xcode Plain ~/wt/A.xcodeproj; git clone -q ~/origin.git "$out/SourcePackages/checkouts/lib"
		xcode App ~/wt/B.xcodeproj; cd "$out"; mkdir -p Build/Products/Release/App.dSYM
		touch notes.md Build/signing.p12 Build/Products/Release/App.dSYM/symbols
		git clone -q ~/origin.git SourcePackages/checkouts/lib; echo patched >>SourcePackages/checkouts/lib/file`)
	w.Care("trim", "wt").OK().Says("the data in Xcode's folder ~/" + derivedData + "App stays")
	left := w.In(derivedData).Sh(`find . -name lib -prune -print -o -type f -print | LC_ALL=C sort`)
	sandbox.Equal(t, "what is left", left, `./App/Build/Products/Release/App.dSYM/symbols
./App/Build/signing.p12
./App/SourcePackages/checkouts/lib
./App/info.plist
./App/notes.md`)
	sandbox.Equal(t, "the build output that is left", w.Status("wt").Bytes.BuildOutput, 0)
	w.Care("remove", "wt").OK().Says("stays", "delete what you do not need")
	w.In(derivedData).Sh(`grep -q patched App/SourcePackages/checkouts/lib/file`)
}

func TestUseOfOutsideOutputIsUseOfTheWorktree(t *testing.T) {
	w := sandbox.New(t)
	for _, name := range []string{"written", "held", "served", "ended"} {
		w.Add(name, outsideTools+`bazel "${PWD##*/}" "$PWD"`)
		age(w, name, 30*day)
	}
	bases := w.In(outputBases)
	bases.Sh(`touch written/command.log`)
	holder := running(w, `exec 3<~/`+outputBases+`held/DO_NOT_BUILD_HERE; ready; exec sleep 600`)
	server := running(w, `ready; exec sleep 600`)
	bases.Sh(`echo "$1" >served/server/server.pid.txt; echo "$2" >ended/server/server.pid.txt
		touch -t 202001010000 */server/server.pid.txt`, strconv.Itoa(server.PID), strconv.Itoa(endedPID))
	cleaned(w, verdicts{"written": "keep recent", "held": "keep process", "served": "keep process", "ended": "remove empty"})
	sandbox.Equal(t, "the output bases", bases.Sh(`echo *`), "held served written")

	w.Care("remove", "--stop", "held").OK()
	holder.Wait().Exit(terminated)
	fails(w, 3, "process", "remove", "--stop", "served")
}

func TestOutsideOutputGoesWithWhatIsLeftOfAWorktree(t *testing.T) {
	for name, script := range map[string]string{"no folder": `rm -r ~/wt`, "stray": `rm -r ~/repo/.git/worktrees/wt`} {
		t.Run(name, func(t *testing.T) {
			w := idle(t)
			w.Add("wt", outsideTools+`xcode App ~/wt/App.xcodeproj; `+script)
			w.Care("clean").OK()
			sandbox.Equal(t, "the folder is there after a pass", w.Exists(derivedData+"App"), true)
			w.Care("remove", "--force", w.Path("wt")).OK()
			sandbox.Equal(t, "the folder is there", w.Exists(derivedData+"App"), false)
		})
	}
}

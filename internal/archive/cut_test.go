package archive

import (
	"fmt"
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"worktree-care/internal/folder"
)

func fileMember(rel string, size int64) member {
	return member{rel: rel, node: &folder.Node{Mode: unix.S_IFREG, Size: size}}
}

func TestALargeFileHasChunksOfItsOwn(t *testing.T) {
	for size, want := range map[int64]int{0: 0, largeFile - 1: 0, largeFile: 1, largeChunk: 1, largeChunk + 1: 2} {
		cuts := cutMembers([]member{fileMember("a", size)})
		if len(cuts)-1 != want || len(cuts[0].group) != 1 {
			t.Errorf("%d bytes: got %d cuts, want a header and %d chunks", size, len(cuts), want)
		}
	}
}

func TestANewFileMovesOnlyTheCutsAroundIt(t *testing.T) {
	var members []member
	for i := range 2000 {
		members = append(members, fileMember(fmt.Sprint("file-", i), 20<<10))
	}
	groupsOf := func(members []member) (groups []string) {
		count := 0
		for _, c := range cutMembers(members) {
			count += len(c.group)
			groups = append(groups, fmt.Sprint(c.group[0].rel, " ", len(c.group)))
		}
		if count != len(members) {
			t.Fatalf("the cuts have %d of %d members", count, len(members))
		}
		return groups
	}
	before := groupsOf(members)
	after := groupsOf(slices.Insert(members, 700, fileMember("new", 20<<10)))
	moved := slices.DeleteFunc(after, func(group string) bool { return slices.Contains(before, group) })
	if len(before) < 20 || len(moved) == 0 || len(moved) > 2 {
		t.Errorf("%d of %d groups are new: %q", len(moved), len(before), moved)
	}
}

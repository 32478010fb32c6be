package main

import (
	"os"
	"strconv"
)

// disk is a loop-mounted file system that nothing else writes to. It holds the home folder, and so the archives.
type disk struct {
	dir  string // has the image and the mount point
	home string
	repo string
}

var makeFileSystem = map[string]string{
	"ext4":  "mkfs.ext4 -q -E lazy_itable_init=0,lazy_journal_init=0",
	"xfs":   "mkfs.xfs -q",
	"btrfs": "mkfs.btrfs -q",
}

// onDisk runs a measure on a new file system, which has a repository with no worktrees, and no waits. It needs root.
func onDisk(parent, fileSystem string, measure func(disk)) {
	dir := must(os.MkdirTemp(parent, fileSystem+"-"))
	defer os.RemoveAll(dir)
	sh(dir, "mkdir mount; truncate -s 12G image; "+makeFileSystem[fileSystem]+" image; mount -o loop image mount")
	defer sh(dir, "umount mount")

	d := disk{dir: dir, home: dir + "/mount/home", repo: dir + "/mount/home/repo"}
	defer useHome(d.home)()
	project(d.home, 200)
	sh(d.home, `rm -r node_modules
		for key in keepRecent keepPushed keepLocal keepBuildOutput; do git config --global worktreeCare.$key 0; done`)
	measure(d)
}

// used returns the bytes that df counts. XFS and btrfs free blocks in the background, which a new mount waits for.
func (d disk) used() int64 {
	return number(sh(d.dir, "umount mount; mount -o loop image mount; df -B1 --output=used mount | tail -1"))
}

// sizeOf returns the bytes that du counts for a path under the home folder, which need not be there.
func (d disk) sizeOf(path string) int64 {
	if _, err := os.Stat(d.home + path); err != nil {
		return 0
	}
	return number(sh(d.home, "du -sB1 ."+path+" | cut -f1"))
}

func number(r run) int64 { return must(strconv.ParseInt(r.output, 10, 64)) }

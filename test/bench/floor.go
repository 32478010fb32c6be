package main

import (
	"os"
	"runtime"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

// floor is the least that any report must do: one lstat of every entry, on all cores, keeping nothing.
func floor(root string) {
	var pool errgroup.Group
	pool.SetLimit(2 * runtime.GOMAXPROCS(0))
	var walk func(path string) error
	walk = func(path string) error {
		fd := must(unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY, 0))
		dir := os.NewFile(uintptr(fd), path)
		defer dir.Close()
		for _, name := range must(dir.Readdirnames(0)) {
			var st unix.Stat_t
			check(unix.Fstatat(fd, name, &st, unix.AT_SYMLINK_NOFOLLOW))
			if st.Mode&unix.S_IFMT == unix.S_IFDIR && !pool.TryGo(func() error { return walk(path + "/" + name) }) {
				check(walk(path + "/" + name))
			}
		}
		return nil
	}
	check(walk(root))
	check(pool.Wait())
}

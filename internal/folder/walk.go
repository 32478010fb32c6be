package folder

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sys/unix"
)

// Walk reads the tree at path. It does not go into anything that is mounted there.
func Walk(ctx context.Context, path string) (*Node, error) {
	return WalkSkipping(ctx, path, nil)
}

// WalkSkipping is Walk, but leaves the folders at some relative paths with no children.
func WalkSkipping(ctx context.Context, path string, skipped []string) (*Node, error) {
	mounts, err := mountsUnder(path)
	if err != nil {
		return nil, err
	}
	root := new(Node)
	device, err := stat(unix.AT_FDCWD, path, root)
	if err != nil {
		return nil, pathError("stat", path, err)
	}
	root.Mount = root.Mount || mounts[path]
	if !root.IsDir() {
		return root, nil
	}
	activeWorkers.Add(1)
	defer activeWorkers.Add(-1)
	w := walker{device: device, mounts: mounts, skipped: map[string]bool{}}
	for _, rel := range skipped {
		w.skipped[path+"/"+rel] = true
	}
	return root, w.read(ctx, unix.AT_FDCWD, path, path, root)
}

type walker struct {
	device  uint64
	mounts  map[string]bool
	skipped map[string]bool
}

// read fills in the children of dir, and then theirs.
func (w walker) read(ctx context.Context, parent int, name, path string, dir *Node) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if w.skipped[path] {
		return nil
	}
	fd, err := openDirUnnoticed(parent, name)
	if errors.Is(err, unix.ENOENT) && parent != unix.AT_FDCWD {
		return nil // deleted since it was listed; a later walk will differ
	}
	if err != nil {
		return pathError("read", path, err)
	}
	defer unix.Close(fd)
	names, err := namesIn(fd)
	if err != nil {
		return pathError("read", path, err)
	}
	slices.Sort(names)
	children := make([]Node, len(names))
	kept := 0
	for _, name := range names {
		child := &children[kept]
		device, err := stat(fd, name, child)
		if errors.Is(err, unix.ENOENT) {
			continue
		}
		if err != nil {
			return pathError("stat", path+"/"+name, err)
		}
		child.Name = name
		// A bind mount from the same disk has the same device,
		// and a btrfs subvolume has another without being a mount.
		child.Mount = child.Mount || (len(w.mounts) > 0 && w.mounts[path+"/"+name])
		if child.IsDir() && device != w.device && !child.Mount {
			child.Mount = otherDeviceIsMount
			accessErr := unix.Faccessat(fd, name, unix.W_OK, 0)
			if errors.Is(accessErr, unix.EROFS) { // a read-only snapshot
				child.Pinned = true
			}
		}
		kept++
	}
	dir.Children = children[:kept]
	var group workGroup
	for i := range dir.Children {
		if child := &dir.Children[i]; child.IsDir() && !child.Mount {
			group.run(func() error { return w.read(ctx, fd, child.Name, path+"/"+child.Name, child) })
		}
	}
	return group.wait()
}

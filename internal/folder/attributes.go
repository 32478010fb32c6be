package folder

import (
	"errors"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// aclAttributes are the attributes in which Linux keeps ACLs.
var aclAttributes = []string{"system.posix_acl_default", "system.posix_acl_access"}

// dropACLs takes from an open file or folder the ACLs that the folder above it passed on.
func dropACLs(f *os.File) {
	for _, name := range aclAttributes {
		_ = unix.Fremovexattr(int(f.Fd()), name) // most have none
	}
}

// setAttributes reports whether the file system took them all.
func setAttributes(f *os.File, attributes map[string]string) bool {
	var names []string
	for name := range attributes {
		if slices.Contains(aclAttributes, name) {
			names = append(names, name) // last, since an ACL may take away the right to set the others
		} else {
			names = slices.Insert(names, 0, name)
		}
	}
	all := true
	for _, name := range names {
		if !ownAttribute(name) {
			continue
		}
		if err := unix.Fsetxattr(int(f.Fd()), name, []byte(attributes[name]), 0); err != nil {
			all = false
		}
	}
	return all
}

// setOwner does as much as the user may: only root gives files away, but anyone picks among their own groups.
func setOwner(f *os.File, uid, gid int) {
	if err := f.Chown(uid, gid); err != nil {
		_ = f.Chown(-1, gid)
	}
}

// MatchAttributes gives the folder to the group, ACLs and extended attributes of the folder from, as far as it may.
func MatchAttributes(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return err
	}
	defer target.Close()
	attributes, err := Attributes(source)
	if err != nil {
		return err
	}
	var info unix.Stat_t
	if err := unix.Fstat(int(source.Fd()), &info); err != nil {
		return pathError("stat", from, err)
	}
	setOwner(target, -1, int(info.Gid))
	dropACLs(target)
	setAttributes(target, attributes)
	return nil
}

// Attributes returns the extended attributes that a user put on an open file or folder.
func Attributes(f *os.File) (map[string]string, error) {
	fd := int(f.Fd())
	list, err := readSized(func(buf []byte) (int, error) { return unix.Flistxattr(fd, buf) })
	if errors.Is(err, unix.ENOTSUP) {
		return nil, nil
	}
	if err != nil || list == "" {
		return nil, pathError("read attributes of", f.Name(), err)
	}
	attributes := map[string]string{}
	for name := range strings.SplitSeq(list, "\x00") {
		if name == "" || !ownAttribute(name) {
			continue
		}
		attributes[name], err = readSized(func(buf []byte) (int, error) { return unix.Fgetxattr(fd, name, buf) })
		if err != nil {
			return attributes, pathError("read attributes of", f.Name(), err)
		}
	}
	return attributes, nil
}

// readSized makes a system call twice: first to learn the size of its answer, then to get it.
func readSized(get func(buf []byte) (int, error)) (string, error) {
	size, err := get(nil)
	if err != nil || size == 0 {
		return "", err
	}
	buf := make([]byte, size)
	size, err = get(buf)
	if err != nil {
		return "", err
	}
	return string(buf[:size]), nil
}

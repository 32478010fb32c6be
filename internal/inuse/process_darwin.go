package inuse

import (
	"context"
	"encoding/binary"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

func listProcesses(ctx context.Context, timeout time.Duration) ([]process, error) {
	return lsofProcesses(ctx, timeout)
}

// argumentsOf reads kern.procargs2, which holds the count of arguments, the program's path, some NULs,
// and then the arguments, each ended by a NUL.
func argumentsOf(pid int) []string {
	const countSize = 4
	raw, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(raw) < countSize { // another user's is hidden
		return nil
	}
	count := int(binary.NativeEndian.Uint32(raw))
	_, rest, _ := strings.Cut(string(raw[countSize:]), "\x00")
	args := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return args[:min(count, len(args))]
}

package archive

import (
	"archive/tar"
	"bufio"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"worktree-care/internal/folder"
)

// Owners and times are kept out of the tar, where they would make every piece differ. They have a stream
// of their own, with a record "UID GID SECONDS.NANOS NAME" NUL for each member, in the same order.

func appendTimes(list []byte, name string, n *folder.Node) []byte {
	return fmt.Appendf(list, "%d %d %d.%09d %s\x00", n.UID, n.GID, n.Modified.Sec, n.Modified.Nsec, name)
}

// timesReader fills in the headers of a tar. It is nil for a tar of format 1, whose headers are whole.
type timesReader struct{ records *bufio.Scanner }

func newTimesReader(r io.Reader) *timesReader {
	records := bufio.NewScanner(r)
	records.Buffer(nil, maxRecord)
	records.Split(splitAtNUL)
	return &timesReader{records: records}
}

func (t *timesReader) fill(h *tar.Header) error {
	if t == nil {
		return nil
	}
	if !t.records.Scan() {
		return errors.Join(fmt.Errorf("it has no time for %q", h.Name), t.records.Err())
	}
	fields := strings.SplitN(t.records.Text(), " ", 4)
	if len(fields) != 4 || fields[3] != h.Name {
		return fmt.Errorf("it has no time for %q", h.Name)
	}
	wholeSeconds, fraction, _ := strings.Cut(fields[2], ".")
	uid, uidErr := strconv.Atoi(fields[0])
	gid, gidErr := strconv.Atoi(fields[1])
	seconds, secondsErr := strconv.ParseInt(wholeSeconds, 10, 64)
	nanos, nanosErr := strconv.ParseInt(fraction, 10, 64)
	h.Uid = uid
	h.Gid = gid
	h.ModTime = time.Unix(seconds, nanos)
	return errors.Join(uidErr, gidErr, secondsErr, nanosErr)
}

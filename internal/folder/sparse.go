package folder

import (
	"bytes"
	"io"
	"os"
)

// holeSize is the block of most file systems, and so the smallest hole.
const holeSize = 4096

var zeros [holeSize]byte

// copySparse fills the new file f, with a hole for each block of zeros.
func copySparse(f *os.File, content io.Reader, buf []byte) error {
	w := sparseWriter{file: f}
	_, err := io.CopyBuffer(&w, content, buf)
	if err != nil || w.written == w.size {
		return err
	}
	return f.Truncate(w.size) // it ends in a hole
}

type sparseWriter struct {
	file    *os.File
	size    int64 // of all that it was given
	written int64 // where the last data ends
}

func (w *sparseWriter) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		length, isHole := nextRun(rest, w.size)
		if !isHole {
			if _, err := w.file.WriteAt(rest[:length], w.size); err != nil {
				return len(p) - len(rest), err
			}
			w.written = w.size + int64(length)
		}
		w.size += int64(length)
		rest = rest[length:]
	}
	return len(p), nil
}

// nextRun measures the blocks at the start of p that are all holes, or all data. P begins at that offset of its file.
func nextRun(p []byte, offset int64) (length int, isHole bool) {
	for length < len(p) {
		toBoundary := holeSize - int((offset+int64(length))%holeSize)
		block := p[length:min(length+toBoundary, len(p))]
		empty := bytes.Equal(block, zeros[:len(block)])
		if length > 0 && empty != isHole {
			break
		}
		isHole = empty
		length += len(block)
	}
	return length, isHole
}

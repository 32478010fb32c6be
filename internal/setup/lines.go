package setup

import (
	"bytes"
	"slices"
)

// stripLines takes out the lines that end with our marker as a comment.
func stripLines(content []byte) []byte {
	var kept []byte
	for line := range bytes.Lines(content) {
		if !bytes.HasSuffix(bytes.TrimSpace(line), []byte("# "+marker)) {
			kept = append(kept, line...)
		}
	}
	return kept
}

// appendLines adds marked lines to the end of a file.
func appendLines(content []byte, lines ...string) []byte {
	content = slices.Clone(content)
	if len(content) > 0 && !bytes.HasSuffix(content, []byte("\n")) {
		content = append(content, '\n')
	}
	for _, line := range lines {
		content = append(content, line+" # "+marker+"\n"...)
	}
	return content
}

package ui

import (
	"bufio"
	"context"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"worktree-care/internal/text"
)

// CanAsk reports whether a person is there to see a question on o and to answer it.
func CanAsk(o *Output) bool {
	return term.IsTerminal(int(o.File.Fd())) && term.IsTerminal(int(os.Stdin.Fd()))
}

// Confirm asks a question to which anything but yes is no.
func (o *Output) Confirm(ctx context.Context, question string) bool {
	o.write(o.paint(Bold, text.Visible(question)) + " [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answer <- line
	}()
	select {
	case line := <-answer:
		return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(line)))
	case <-ctx.Done():
		o.Blank()
		return false
	}
}

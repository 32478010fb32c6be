// Package ui draws text, tables and progress. All that it prints goes through text.Visible,
// so no name can reach the terminal as an escape.
package ui

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/term"

	"worktree-care/internal/text"
)

// Style is an SGR parameter. The zero Style is plain.
type Style string

// The styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Blue   Style = "34"
	Cyan   Style = "36"
)

// Output is a stream that people read.
type Output struct {
	File     *os.File
	Terminal bool
	Color    bool
	Width    int
	Height   int
	screen   *screen
	failure  error // of the first write that failed; the lock of the screen guards it
}

func newOutput(f *os.File) *Output {
	o := &Output{File: f, Terminal: term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"}
	o.measure()
	o.SetColor("auto")
	return o
}

// measure takes anything but a terminal for 80 columns wide, unless COLUMNS says otherwise.
func (o *Output) measure() {
	o.Width, o.Height = 80, 24
	if width, height, err := term.GetSize(int(o.File.Fd())); err == nil && width > 0 {
		o.Width, o.Height = width, height
	} else if width, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && width > 0 {
		o.Width = width
	}
	o.Width = max(o.Width, 40)
}

// SetColor applies git's color.ui to a terminal. NO_COLOR overrides it.
func (o *Output) SetColor(setting string) {
	switch strings.ToLower(setting) {
	case "never", "false", "no", "off", "0":
		o.Color = false
	default:
		o.Color = o.Terminal && os.Getenv("NO_COLOR") == ""
	}
}

// paint styles text that is already safe.
func (o *Output) paint(style Style, safe string) string {
	if !o.Color || style == Plain || safe == "" {
		return safe
	}
	return "\x1b[" + string(style) + "m" + safe + "\x1b[m"
}

func (o *Output) write(s string) {
	o.screen.lock.Lock()
	defer o.screen.lock.Unlock()
	o.screen.replace(nil)
	if _, err := o.File.WriteString(s); o.failure == nil { // that must not stop a removal half way
		o.failure = err
	}
}

// Failure returns the error that kept some text from being written. A reader that has had enough, as head
// does, is none.
func (o *Output) Failure() error {
	o.screen.lock.Lock()
	defer o.screen.lock.Unlock()
	if errors.Is(o.failure, syscall.EPIPE) {
		return nil
	}
	return o.failure
}

// Line prints one line as it is, however long: for paths and commands, which are copied.
func (o *Output) Line(style Style, format string, args ...any) {
	o.write(o.paint(style, text.Visible(fmt.Sprintf(format, args...))) + "\n")
}

// Say prints a sentence, wrapped to the width.
func (o *Output) Say(style Style, format string, args ...any) {
	for _, line := range wrap(text.Visible(fmt.Sprintf(format, args...)), o.Width) {
		o.write(o.paint(style, line) + "\n")
	}
}

// Item prints a sentence that is one of a list: where it wraps, it is indented.
func (o *Output) Item(style Style, format string, args ...any) {
	const indent = "  "
	for i, line := range wrap(text.Visible(fmt.Sprintf(format, args...)), o.Width-len(indent)) {
		prefix := indent
		if i == 0 {
			prefix = ""
		}
		o.write(prefix + o.paint(style, line) + "\n")
	}
}

// Blank prints an empty line.
func (o *Output) Blank() { o.write("\n") }

// Items prints the first few of a list, indented.
func (o *Output) Items(items []string) {
	const most = 20
	for _, item := range items[:min(len(items), most)] {
		o.Line(Plain, "    %s", item)
	}
	if len(items) > most {
		o.Line(Dim, "    and %d more", len(items)-most)
	}
}

// Path prints a path for a script to use: exact, unless a terminal would act on it.
func (o *Output) Path(path string) {
	if o.Terminal {
		path = text.Visible(path)
	}
	o.write(path + "\n")
}

// Patch is Copy for a diff that is part of a report.
func (o *Output) Patch(diff string) {
	if o.Terminal {
		_ = o.Copy(strings.NewReader(diff)) // reading a string cannot fail, and Failure has the rest
	} else {
		o.write(diff)
	}
}

// Copy prints the content of a file or a patch: exact, unless a terminal would act on it.
func (o *Output) Copy(content io.Reader) error {
	if !o.Terminal {
		_, err := io.Copy(o.File, content)
		return err
	}
	patchStyles := map[byte]Style{'+': Green, '-': Red, '@': Cyan}
	r := bufio.NewReader(content)
	for {
		line, err := r.ReadString('\n')
		if line != "" {
			shown := strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    ")
			o.Line(patchStyles[line[0]], "%s", shown)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

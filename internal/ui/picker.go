package ui

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"

	"golang.org/x/term"

	"worktree-care/internal/text"
)

// Option is one thing that can be done with a row.
type Option struct {
	Name  string
	Bytes int64
}

// Choice is a row of the picker. One with no options is shown, and cannot be selected.
type Choice struct {
	Name, Why string
	Size      int64
	Options   []Option
	Picked    int // an index of Options, or None
}

// None is the Picked of a row that is not ticked.
const None = -1

const rowFormat = "%1s %3s %-6s  %s  %8s  %9s  %s"

type picker struct {
	out     *Output
	choices []Choice
	cursor  int
}

// Pick lets the user tick rows, in place, and reports whether they went ahead.
func (o *Output) Pick(ctx context.Context, choices []Choice) (bool, error) {
	before, err := term.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return false, err
	}
	defer func() { _ = term.Restore(int(os.Stdin.Fd()), before) }() // nothing is left to try
	defer o.show(nil)
	p := picker{out: o, choices: choices}
	keys := readKeys()
	for {
		o.measure()
		o.show(p.frame())
		select {
		case <-ctx.Done():
			return false, ctx.Err()
		case key := <-keys:
			switch key {
			case "\r", "\n":
				return true, nil
			case "\x03": // Ctrl-C
				return false, context.Canceled
			case "q", "\x1b", "\x04", "": // also Escape, Ctrl-D and a closed terminal
				return false, nil
			}
			p.press(key)
		}
	}
}

// readKeys gives each key that is pressed, and "" once the terminal is gone.
func readKeys() <-chan string {
	keys := make(chan string)
	// A key is an escape sequence, such as an arrow's, or one character.
	pattern := regexp.MustCompile(`(?s)\x1b[\[O][0-9;]*[A-Za-z~]|.`)
	go func() {
		defer close(keys)
		buf := make([]byte, 1024)
		for {
			n, err := os.Stdin.Read(buf)
			if err != nil {
				return
			}
			for _, key := range pattern.FindAllString(string(buf[:n]), -1) {
				keys <- key
			}
		}
	}()
	return keys
}

func (p *picker) press(key string) {
	switch key {
	case "k", "\x1b[A", "\x1bOA":
		p.move(-1)
	case "j", "\x1b[B", "\x1bOB":
		p.move(1)
	case " ", "x":
		c := &p.choices[p.cursor]
		if c.Picked == len(c.Options)-1 {
			c.Picked = None
		} else {
			c.Picked++
		}
	case "n":
		for i := range p.choices {
			p.choices[i].Picked = None
		}
	}
}

// move also goes over rows that cannot be selected, so that their reasons can be read.
func (p *picker) move(by int) { p.cursor = min(max(p.cursor+by, 0), len(p.choices)-1) }

// frame draws the picker: the keys, as many rows around the cursor as fit, and a summary.
func (p *picker) frame() []string {
	room := max(p.out.Height-7, 1)
	first := min(max(p.cursor-room/2, 0), max(len(p.choices)-room, 0))
	end := min(first+room, len(p.choices))
	nameWidth := p.nameWidth()

	lines := []string{p.fit(Dim, "↑↓ move   space change   n none   enter go ahead   q cancel")}
	titles := fmt.Sprintf(rowFormat, "", "", "", strings.Repeat(" ", nameWidth), "SIZE", "FREES", "WHY")
	lines = append(lines, p.fit(Dim, titles))
	for i := first; i < end; i++ {
		lines = append(lines, p.row(i, nameWidth))
	}
	here := p.choices[p.cursor]
	return append(lines, "", p.fit(Dim, here.Name+": "+here.Why), p.fit(Bold, p.summary()))
}

func (p *picker) nameWidth() int {
	widest := 0
	for _, c := range p.choices {
		widest = max(widest, columnsOf(text.Visible(c.Name)))
	}
	return min(widest, p.out.Width*3/10)
}

func (p *picker) row(i, nameWidth int) string {
	c := p.choices[i]
	box := "[ ]"
	action := "keep"
	frees := "-"
	style := Plain
	switch {
	case len(c.Options) == 0:
		box = " - "
		style = Dim
	case c.Picked != None:
		box = "[x]"
		action = c.Options[c.Picked].Name
		frees = text.Size(c.Options[c.Picked].Bytes)
		style = Green
	default: // what the next press would give
		frees = "(" + text.Size(c.Options[0].Bytes) + ")"
	}
	pointer := " "
	if i == p.cursor {
		pointer = ">"
		style = withBold(style)
	}
	name := truncate(text.Visible(c.Name), nameWidth)
	padding := nameWidth - columnsOf(name)
	name += strings.Repeat(" ", padding)
	return p.fit(style, fmt.Sprintf(rowFormat, pointer, box, action, name, text.Size(c.Size), frees, c.Why))
}

func withBold(style Style) Style {
	if style == Plain {
		return Bold
	}
	return style + ";" + Bold
}

func (p *picker) summary() string {
	var ticked int
	var total int64
	for _, c := range p.choices {
		if c.Picked != None {
			ticked++
			total += c.Options[c.Picked].Bytes
		}
	}
	return fmt.Sprintf("%d of %d ticked, to free %s. It can be undone.",
		ticked, len(p.choices), text.Size(total))
}

// fit cuts a line short, since one that wrapped could not be redrawn.
func (p *picker) fit(style Style, line string) string {
	return p.out.paint(style, truncate(text.Visible(line), p.out.Width-1))
}

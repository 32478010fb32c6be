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
	p := picker{out: o, choices: choices, cursor: -1}
	p.move(1)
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
			case "\x03":
				return false, context.Canceled
			case "q", "\x1b", "\x04", "":
				return false, nil
			}
			p.press(key)
		}
	}
}

// readKeys gives each key that is pressed, and "" once the terminal is gone.
func readKeys() <-chan string {
	keys, pattern := make(chan string), regexp.MustCompile(`(?s)\x1b[\[O][0-9;]*[A-Za-z~]|.`)
	go func() {
		defer close(keys)
		for buf := make([]byte, 1024); ; {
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
		if c := &p.choices[p.cursor]; c.Picked == len(c.Options)-1 {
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

func (p *picker) frame() []string {
	o, room := p.out, max(p.out.Height-6, 1)
	first := min(max(p.cursor-room/2, 0), max(len(p.choices)-room, 0))
	nameWidth, ticked, total := 0, 0, int64(0)
	for _, c := range p.choices {
		if nameWidth = max(nameWidth, columnsOf(text.Visible(c.Name))); c.Picked != None {
			ticked, total = ticked+1, total+c.Options[c.Picked].Bytes
		}
	}
	nameWidth = min(nameWidth, o.Width*3/10)
	fit := func(style Style, line string) string { return o.paint(style, truncate(text.Visible(line), o.Width-1)) }
	lines := []string{fit(Dim, "↑↓ move   space change   n none   enter go ahead   q cancel")}
	for i, c := range p.choices[first:min(first+room, len(p.choices))] {
		pointer, box, action, style := " ", "[ ]", "keep", Plain
		if len(c.Options) == 0 {
			box, style = " - ", Dim
		} else if c.Picked != None {
			box, action, style = "[x]", c.Options[c.Picked].Name, Green
		}
		if first+i == p.cursor {
			pointer, style = ">", Style(strings.TrimPrefix(string(style+";"+Bold), ";"))
		}
		name := truncate(text.Visible(c.Name), nameWidth)
		lines = append(lines, fit(style, fmt.Sprintf("%s %s %-6s  %s%*s  %8s  %s", pointer, box, action, name, nameWidth-columnsOf(name), "", text.Size(c.Size), c.Why)))
	}
	here := p.choices[p.cursor]
	return append(lines, "", fit(Dim, here.Name+": "+here.Why),
		fit(Bold, fmt.Sprintf("%d of %d ticked, to free %s. A removal can be undone.", ticked, len(p.choices), text.Size(total))))
}

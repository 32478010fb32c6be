package ui

import (
	"os"
	"strings"
	"sync"
	"time"

	"worktree-care/internal/text"
)

// screen is what stdout and stderr share: a turn at writing, and the lines at the bottom that are redrawn.
type screen struct {
	lock  sync.Mutex
	live  *os.File
	drawn int // how many live lines are on the screen
}

// Streams returns stdout and stderr.
func Streams() (out, errs *Output) {
	out = newOutput(os.Stdout)
	errs = newOutput(os.Stderr)
	out.screen = &screen{live: os.Stderr}
	errs.screen = out.screen
	return out, errs
}

// replace puts lines, which must fit the width, where the live ones were. It needs the lock.
func (s *screen) replace(lines []string) {
	var b strings.Builder
	// Line by line: tmux keeps in its history whatever is erased from the top of the screen down.
	b.WriteString(strings.Repeat("\r\x1b[2K\x1b[A\x1b[2K", s.drawn))
	for _, line := range lines {
		b.WriteString(line + "\r\n")
	}
	s.drawn = len(lines)
	if b.Len() > 0 {
		_, _ = s.live.WriteString(b.String())
	}
}

func (o *Output) show(lines []string) {
	o.screen.lock.Lock()
	defer o.screen.lock.Unlock()
	o.screen.replace(lines)
}

// animate redraws the live lines, from delay on, until stop is called. Only a terminal gets any.
func (o *Output) animate(delay time.Duration, frame func(spinner string) []string) (stop func()) {
	if !o.Terminal {
		return func() {}
	}
	done := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		defer o.show(nil)
		spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
		for i := 0; ; i++ {
			select {
			case <-done:
				return
			case <-time.After(delay):
				o.show(frame(string(spinner[i%len(spinner)])))
				delay = 100 * time.Millisecond
			}
		}
	})
	return sync.OnceFunc(func() {
		close(done)
		drawing.Wait()
	})
}

func (o *Output) statusLine(spinner, status string) string {
	return o.paint(Dim, truncate(spinner+" "+text.Visible(status), o.Width-1))
}

// Progress shows a status line while work goes on, if that takes long enough to notice.
func (o *Output) Progress(status func() string) (stop func()) {
	return o.animate(300*time.Millisecond, func(spinner string) []string {
		return []string{o.statusLine(spinner, status())}
	})
}

// LiveTable shows at once as much as fits of a table that is being filled in, above a status line.
func (o *Output) LiveTable(table func(rows int) Table, status func() string) (stop func()) {
	return o.animate(0, func(spinner string) []string {
		room := max(o.Height-2, 1)
		lines := o.render(table(room))
		return append(lines[:min(len(lines), room)], o.statusLine(spinner, status()))
	})
}

package archive

import (
	"iter"
	"strings"
)

// outlineTable holds outlines as one string and one list of numbers. A hook reads all of them, and as a
// list of structs, decoding a few thousand would take longer than the rest of its work.
type outlineTable struct {
	Text    string  // the strings, one after another
	Numbers []int64 // the other fields, and the length of each string
}

func (t *outlineTable) add(outlines []Outline) {
	if len(outlines) == 0 {
		return
	}
	var text strings.Builder
	text.WriteString(t.Text)
	for _, o := range outlines {
		t.Numbers = append(t.Numbers, o.CreatedNanos, oneIf(o.SoleCopy), int64(len(o.SessionIDs)))
		for _, field := range append([]string{o.ID, o.GitDir, o.Path, o.Branch, o.Head}, o.SessionIDs...) {
			t.Numbers = append(t.Numbers, int64(len(field)))
			text.WriteString(field)
		}
	}
	t.Text = text.String()
}

func oneIf(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}

// all reads the fields in the order in which add wrote them.
func (t outlineTable) all() iter.Seq[Outline] {
	return func(yield func(Outline) bool) {
		rest := t
		for len(rest.Numbers) > 0 {
			var o Outline
			o.CreatedNanos = rest.takeNumber()
			o.SoleCopy = rest.takeNumber() == 1
			sessions := rest.takeNumber()
			o.ID = rest.takeString()
			o.GitDir = rest.takeString()
			o.Path = rest.takeString()
			o.Branch = rest.takeString()
			o.Head = rest.takeString()
			for range sessions {
				o.SessionIDs = append(o.SessionIDs, rest.takeString())
			}
			if !yield(o) {
				return
			}
		}
	}
}

func (t *outlineTable) takeNumber() int64 {
	number := t.Numbers[0]
	t.Numbers = t.Numbers[1:]
	return number
}

func (t *outlineTable) takeString() string {
	length := t.takeNumber()
	field := t.Text[:length]
	t.Text = t.Text[length:]
	return field
}

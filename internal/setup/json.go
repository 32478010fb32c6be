package setup

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"worktree-care/internal/agent"
)

// settings is a user's JSON file, edited so that every byte of theirs stays.
type settings struct {
	bom, newline, indent string
	root                 hujson.Value
}

func parseSettings(content []byte) (s *settings, err error) {
	s = &settings{newline: "\n", indent: "  "}
	if rest, ok := bytes.CutPrefix(content, []byte("\xef\xbb\xbf")); ok {
		s.bom, content = "\xef\xbb\xbf", rest
	}
	if bytes.HasPrefix(content, []byte("\xff\xfe")) || bytes.HasPrefix(content, []byte("\xfe\xff")) {
		return nil, errors.New("it is saved as UTF-16, not UTF-8")
	}
	if bytes.Contains(content, []byte("\r\n")) {
		s.newline = "\r\n"
	}
	if len(bytes.TrimSpace(content)) == 0 {
		content = []byte("{}" + s.newline)
	}
	// The parser wants a line comment ended, and a file's last line need not be.
	if s.root, err = hujson.Parse(append(slices.Clone(content), '\n')); err != nil {
		return nil, errors.New("it does not parse: " + strings.TrimPrefix(err.Error(), "hujson: "))
	}
	root, ok := s.root.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("it is not a JSON object")
	}
	if len(root.Members) > 0 {
		before := string(root.Members[0].Name.BeforeExtra)
		if i := strings.LastIndexByte(before, '\n'); i >= 0 && strings.TrimSpace(before[i:]) == "" {
			s.indent = before[i+1:]
		}
	}
	return s, nil
}

func (s *settings) bytes() []byte {
	return append([]byte(s.bom), bytes.TrimSuffix(s.root.Pack(), []byte("\n"))...)
}

func (s *settings) line(depth int) string { return s.newline + strings.Repeat(s.indent, depth) }

// value spells v as it would stand at that depth.
func (s *settings) value(v any, depth int) hujson.Value {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(strings.Repeat(s.indent, depth), s.indent)
	_ = encoder.Encode(v) // of our own types
	parsed, _ := hujson.Parse(bytes.ReplaceAll(bytes.TrimSpace(out.Bytes()), []byte("\n"), []byte(s.newline)))
	return parsed
}

// makeRoom returns what goes before a new last child at that depth. A comment after the old last child stays with it.
func (s *settings) makeRoom(closing *hujson.Extra, depth int) hujson.Extra {
	comment := bytes.TrimRight(*closing, " \t\r\n")
	before := append(slices.Clone(comment), s.line(depth)...)
	*closing = hujson.Extra(s.line(depth - 1))
	return before
}

// member returns the value of a key, added as empty if it is not there. As in JSON.parse, the last one counts.
func (s *settings) member(object *hujson.Object, name string, empty any, depth int) *hujson.Value {
	for i, m := range slices.Backward(object.Members) {
		if key, _ := m.Name.Value.(hujson.Literal); key.String() == name {
			if literal, _ := m.Value.Value.(hujson.Literal); string(literal) == "null" {
				object.Members[i].Value.Value = s.value(empty, depth).Value
			}
			return &object.Members[i].Value
		}
	}
	added := hujson.ObjectMember{Name: s.value(name, depth), Value: s.value(empty, depth)}
	added.Name.BeforeExtra, added.Value.BeforeExtra = s.makeRoom(&object.AfterExtra, depth), hujson.Extra(" ")
	object.Members = append(object.Members, added)
	return &object.Members[len(object.Members)-1].Value
}

func addJSONHooks(content []byte, format agent.JSONHooks, entries []agent.HookEntry) ([]byte, error) {
	s, err := parseSettings(content)
	if err != nil {
		return nil, err
	}
	if !format.AllowsComments && !s.root.IsStandard() {
		return nil, errors.New("it does not parse: this agent reads strict JSON, with no comments or trailing commas")
	}
	root, _ := s.root.Value.(*hujson.Object)
	if format.NeedsVersion {
		s.member(root, "version", 1, 1)
	}
	hooks, ok := s.member(root, "hooks", struct{}{}, 1).Value.(*hujson.Object)
	if !ok {
		return nil, errors.New(`its "hooks" is not an object`)
	}
	for _, entry := range entries {
		list, ok := s.member(hooks, entry.Event, []any{}, 2).Value.(*hujson.Array)
		if !ok {
			return nil, fmt.Errorf(`its "hooks.%s" is not a list`, entry.Event)
		}
		added := s.value(entry.Value, 3)
		added.BeforeExtra = s.makeRoom(&list.AfterExtra, 3)
		list.Elements = append(list.Elements, added)
	}
	return s.bytes(), nil
}

// stripJSON takes out our entries, and the lists and objects that held nothing else.
func stripJSON(content []byte) ([]byte, error) {
	if !bytes.Contains(content, []byte(marker)) {
		return content, nil
	}
	s, err := parseSettings(content)
	if err != nil {
		return nil, err
	}
	prune(&s.root)
	return s.bytes(), nil
}

// prune reports whether v was ours alone, and so should go from its parent.
func prune(v *hujson.Value) (ours bool) {
	switch container := v.Value.(type) {
	case *hujson.Object:
		for _, key := range []string{"/command", "/bash"} {
			if command := v.Find(key); command != nil && bytes.Contains(command.Pack(), []byte(marker+"/hooks/session")) {
				return true
			}
		}
		container.Members, ours = pruneChildren(container.Members, &container.AfterExtra,
			func(m *hujson.ObjectMember) (*hujson.Extra, *hujson.Value) { return &m.Name.BeforeExtra, &m.Value })
	case *hujson.Array:
		container.Elements, ours = pruneChildren(container.Elements, &container.AfterExtra,
			func(e *hujson.Value) (*hujson.Extra, *hujson.Value) { return &e.BeforeExtra, e })
	}
	return ours
}

// pruneChildren hands the comments before a child that goes on to whatever follows it.
func pruneChildren[T any](children []T, closing *hujson.Extra, parts func(*T) (*hujson.Extra, *hujson.Value)) (kept []T, emptied bool) {
	var comments []byte
	handOn := func(next *hujson.Extra) {
		if len(comments) > 0 && !bytes.Contains(*next, []byte("\n")) {
			comments = append(comments, '\n')
		}
		if len(comments) > 0 {
			*next, comments = append(comments, *next...), nil
		}
	}
	for i := range children {
		before, value := parts(&children[i])
		if handOn(before); prune(value) {
			comments = slices.Clone(bytes.TrimRight(*before, " \t\r\n"))
		} else {
			kept = append(kept, children[i])
		}
	}
	handOn(closing)
	return kept, len(children) > 0 && len(kept) == 0 && len(bytes.TrimSpace(*closing)) == 0
}

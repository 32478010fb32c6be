package setup

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

const (
	utf8BOM    = "\xef\xbb\xbf"
	whiteSpace = " \t\r\n"
)

// jsonFile is a user's JSON file, edited so that every byte of theirs stays. That is why it is not read
// through fileio.DecodeText. In hujson, an Extra is the white space and comments between two tokens.
type jsonFile struct {
	root   hujson.Value
	object *hujson.Object // the value of root

	// The file's own style, which additions follow.
	hasBOM  bool
	newline string
	indent  string
}

func parseJSONFile(content []byte) (*jsonFile, error) {
	f := &jsonFile{newline: "\n"}
	content, f.hasBOM = bytes.CutPrefix(content, []byte(utf8BOM))
	if bytes.HasPrefix(content, []byte("\xff\xfe")) || bytes.HasPrefix(content, []byte("\xfe\xff")) {
		return nil, errors.New("it is saved as UTF-16, not UTF-8")
	}
	if bytes.Contains(content, []byte("\r\n")) {
		f.newline = "\r\n"
	}
	if len(bytes.TrimSpace(content)) == 0 {
		content = []byte("{}" + f.newline)
	}
	// The parser needs a newline after a last line that is a comment. pack takes this one off again.
	root, err := hujson.Parse(slices.Concat(content, []byte("\n")))
	if err != nil {
		return nil, errors.New("it does not parse: " + strings.TrimPrefix(err.Error(), "hujson: "))
	}
	object, ok := root.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("it is not a JSON object")
	}
	f.root = root
	f.object = object
	f.indent = indentOf(object)
	return f, nil
}

// indentOf returns the indentation of the first member, if that starts a line, or else two spaces.
func indentOf(object *hujson.Object) string {
	if len(object.Members) > 0 {
		before := string(object.Members[0].Name.BeforeExtra)
		newline := strings.LastIndexByte(before, '\n')
		if newline >= 0 && strings.TrimSpace(before[newline:]) == "" {
			return before[newline+1:]
		}
	}
	return "  "
}

// pack returns the file's content.
func (f *jsonFile) pack() []byte {
	content := bytes.TrimSuffix(f.root.Pack(), []byte("\n"))
	if f.hasBOM {
		return append([]byte(utf8BOM), content...)
	}
	return content
}

// lineBreak starts a new line, indented to that depth.
func (f *jsonFile) lineBreak(depth int) string {
	return f.newline + strings.Repeat(f.indent, depth)
}

// format lays out a value of ours to stand at that depth. Ours always encode and parse.
func (f *jsonFile) format(value any, depth int) hujson.Value {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(strings.Repeat(f.indent, depth), f.indent)
	_ = encoder.Encode(value)
	encoded := bytes.ReplaceAll(bytes.TrimSpace(out.Bytes()), []byte("\n"), []byte(f.newline))
	parsed, _ := hujson.Parse(encoded)
	return parsed
}

// spaceAroundNewChild returns what goes before a new last child, and between it and the closing bracket.
// A comment that stood before the bracket stays with the old last child.
func (f *jsonFile) spaceAroundNewChild(beforeBracket hujson.Extra, depth int) (before, after hujson.Extra) {
	comment := strings.TrimRight(string(beforeBracket), whiteSpace)
	return hujson.Extra(comment + f.lineBreak(depth)), hujson.Extra(f.lineBreak(depth - 1))
}

// ensureMember returns the value of a key, after setting it to initial if it is missing or null.
// Of a key that is there twice the last counts, as in JavaScript.
func (f *jsonFile) ensureMember(object *hujson.Object, key string, initial any, depth int) hujson.ValueTrimmed {
	for i := range slices.Backward(object.Members) {
		member := &object.Members[i]
		name, _ := member.Name.Value.(hujson.Literal)
		if name.String() != key {
			continue
		}
		literal, _ := member.Value.Value.(hujson.Literal)
		if string(literal) == "null" {
			member.Value.Value = f.format(initial, depth).Value
		}
		return member.Value.Value
	}
	added := hujson.ObjectMember{Name: f.format(key, depth), Value: f.format(initial, depth)}
	added.Name.BeforeExtra, object.AfterExtra = f.spaceAroundNewChild(object.AfterExtra, depth)
	added.Value.BeforeExtra = hujson.Extra(" ")
	object.Members = append(object.Members, added)
	return added.Value.Value
}

func (f *jsonFile) appendElement(list *hujson.Array, value any, depth int) {
	added := f.format(value, depth)
	added.BeforeExtra, list.AfterExtra = f.spaceAroundNewChild(list.AfterExtra, depth)
	list.Elements = append(list.Elements, added)
}

// Package text carries users' text (paths, branch names, messages) into files,
// shells and terminals without changing its meaning.
package text

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Raw is a string of any bytes that survives TOML and JSON, which hold only UTF-8.
type Raw string

// MarshalText writes valid UTF-8 as it is, and anything else as a quoted string with \x escapes.
func (r Raw) MarshalText() ([]byte, error) {
	if s := string(r); !utf8.ValidString(s) || strings.HasPrefix(s, `"`) {
		return []byte(strconv.Quote(s)), nil
	}
	return []byte(r), nil
}

// UnmarshalText undoes MarshalText.
func (r *Raw) UnmarshalText(data []byte) (err error) {
	s := string(data)
	if strings.HasPrefix(s, `"`) {
		s, err = strconv.Unquote(s)
	}
	*r = Raw(s)
	return err
}

// MarshalJSON writes a byte XX that is not UTF-8 as \udcXX, the form that Python calls surrogateescape.
func (r Raw) MarshalJSON() ([]byte, error) {
	out := []byte{'"'}
	for s := string(r); s != ""; {
		c, n := utf8.DecodeRuneInString(s)
		switch {
		case c == utf8.RuneError && n == 1:
			out = fmt.Appendf(out, `\udc%02x`, s[0])
		case c == '"' || c == '\\':
			out = append(out, '\\', s[0])
		case unsafeRune(c):
			out = fmt.Appendf(out, `\u%04x`, c)
		default:
			out = append(out, s[:n]...)
		}
		s = s[n:]
	}
	return append(out, '"'), nil
}

// UnmarshalJSON undoes MarshalJSON.
func (r *Raw) UnmarshalJSON(data []byte) error {
	var s string
	if err := json.Unmarshal(data, &s); err != nil || !strings.ContainsRune(s, utf8.RuneError) {
		*r = Raw(s)
		return err
	}
	// Matching every escape keeps a literal backslash before "udc80" from being read as one.
	escapes := regexp.MustCompile(`\\udc[89a-f][0-9a-f]|\\.`)
	goLiteral := escapes.ReplaceAllStringFunc(string(data), func(escape string) string {
		return strings.Replace(escape, `\udc`, `\x`, 1)
	})
	if exact, err := strconv.Unquote(goLiteral); err == nil {
		s = exact
	}
	*r = Raw(s)
	return nil
}

// OrNil is for JSON fields where an absent value is null.
func OrNil(s string) *Raw {
	if s == "" {
		return nil
	}
	return new(Raw(s))
}

// Raws converts a list, and never returns nil, so that an empty one is [] in JSON.
func Raws(list []string) []Raw {
	out := make([]Raw, len(list))
	for i, s := range list {
		out[i] = Raw(s)
	}
	return out
}

// Strings undoes Raws.
func Strings(list []Raw) []string {
	out := make([]string, len(list))
	for i, r := range list {
		out[i] = string(r)
	}
	return out
}

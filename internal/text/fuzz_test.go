package text

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/BurntSushi/toml"
)

// FuzzNames requires that any name is safe to print, and survives JSON and TOML.
func FuzzNames(f *testing.F) {
	for _, seed := range []string{"plain", "\x1b[31m\r\n", "not\xffutf8", `"quoted"`, `\udc80`, "\u009b\u202e\ufffd"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		type document struct{ Name Raw }
		var fromJSON, fromTOML document
		asJSON, err := json.Marshal(document{Raw(name)})
		if err != nil || json.Unmarshal(asJSON, &fromJSON) != nil || string(fromJSON.Name) != name {
			t.Errorf("JSON %s gave %q: %v", asJSON, fromJSON.Name, err)
		}
		asTOML, err := toml.Marshal(document{Raw(name)})
		if err != nil || toml.Unmarshal(asTOML, &fromTOML) != nil || string(fromTOML.Name) != name {
			t.Errorf("TOML %s gave %q: %v", asTOML, fromTOML.Name, err)
		}
		for _, shown := range []string{Visible(name), ShellQuote(name), string(asJSON)} {
			if !utf8.ValidString(shown) || strings.ContainsFunc(shown, unicode.IsControl) {
				t.Errorf("shown as %q", shown)
			}
		}
	})
}

package state

import (
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
)

// FuzzNesting requires that after any valid TOML the check is outside every string, as the parser is.
func FuzzNesting(f *testing.F) {
	for _, seed := range []string{`a = "[[\"["`, `a = '\' # "`, `a = """x""""`, "a = '''\n'x'''''", `a = ["", '', 1.5]`, "[[a.b]]"} {
		f.Add(seed)
	}
	deep := "\nzz = " + strings.Repeat("[", maxNesting+1) + strings.Repeat("]", maxNesting+1)
	f.Fuzz(func(t *testing.T, text string) {
		var value map[string]any
		if CheckNesting([]byte(text)) == nil && toml.Unmarshal([]byte(text+deep), &value) == nil && CheckNesting([]byte(text+deep)) == nil {
			t.Error("it hides the nesting that follows")
		}
		if quoted, err := toml.Marshal(map[string]string{"a": text}); err == nil && CheckNesting(quoted) != nil {
			t.Errorf("%s is refused", quoted)
		}
	})
}

package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// unsafeRune reports whether a terminal would act on c, or reorder the text around it.
func unsafeRune(c rune) bool {
	return unicode.IsControl(c) || unicode.Is(unicode.Bidi_Control, c) || c == '\u2028' || c == '\u2029'
}

// Visible replaces whatever a terminal would act on with a backslash escape.
func Visible(s string) string {
	var out strings.Builder
	for s != "" {
		c, n := utf8.DecodeRuneInString(s)
		switch {
		case c == '\n':
			out.WriteString(`\n`)
		case c == '\t':
			out.WriteString(`\t`)
		case unsafeRune(c) || (c == utf8.RuneError && n == 1):
			for _, b := range []byte(s[:n]) {
				fmt.Fprintf(&out, `\%03o`, b)
			}
		default:
			out.WriteString(s[:n])
		}
		s = s[n:]
	}
	return out.String()
}

// ScriptQuote makes s one word of a POSIX shell script.
func ScriptQuote(s string) string {
	special := func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("_-./:@+,", c)
	}
	if s != "" && !strings.ContainsFunc(s, special) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// ShellQuote makes s one word of a command that is shown for pasting: it is safe to print, too.
func ShellQuote(s string) string {
	if Visible(s) == s {
		return ScriptQuote(s)
	}
	return "$'" + Visible(strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(s)) + "'"
}

// Command spells a call of this program for pasting.
func Command(args ...string) string {
	return ShellJoin(append([]string{"git", "worktree-care"}, args...)...)
}

// CommandIn spells a line of shell code that runs in a folder, for pasting.
func CommandIn(dir, code string) string { return "cd " + ShellQuote(dir) + " && " + code }

// ShellJoin spells any command for pasting.
func ShellJoin(args ...string) string {
	var words []string
	for _, arg := range args {
		words = append(words, ShellQuote(arg))
	}
	return strings.Join(words, " ")
}

package cli

import (
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/lists"
	"worktree-care/internal/text"
)

const program = "git worktree-care"

var outputFormats = []string{"json", "table"}

// commandLine is the arguments, sorted. The library alone would stop reading flags at the first
// word, and run `clean wt --dry-run` for real.
type commandLine struct {
	path          []*command // the command, and any subcommand
	flags         []string   // for the library, each as --NAME or --NAME=VALUE
	words         []string
	tail          []string // what follows "--", for a command that runs it
	json          bool
	help, version bool
}

// typedFlag is a flag without its dashes.
type typedFlag struct {
	name, value string
	hasValue    bool
}

func (l commandLine) command() *command { return l.path[len(l.path)-1] }

// spelling is the command as one would type it, such as "git worktree-care archives show".
func (l commandLine) spelling() string {
	return text.Command(lists.Map(l.path, func(c *command) string { return c.name })...)
}

func (l commandLine) usage(format string, args ...any) error {
	return fault.Usage("usage", format, args...).Next("see %s -h", l.spelling())
}

func parse(commands []*command, args []string) (commandLine, error) {
	var l commandLine
	var afterDashes []string
	if i := slices.Index(args, "--"); i >= 0 {
		afterDashes = args[i+1:]
		args = args[:i]
	}
	var flags []typedFlag
	l.words, flags = splitFlags(commands, args)
	flags, err := l.readSwitches(commands, flags)
	if err != nil {
		return l, err
	}
	if l.takeWord("help") {
		l.help = true
	}
	if l.takeWord("version") {
		l.version = true
	}
	if l.version || (l.help && len(l.words) == 0) {
		return l, nil
	}
	if err := l.findCommand(commands); err != nil || l.help {
		return l, err
	}
	if l.command().takesTail {
		l.tail = afterDashes
	} else {
		l.words = append(l.words, afterDashes...)
	}
	for _, flag := range flags {
		if err := l.addFlag(flag); err != nil {
			return l, err
		}
	}
	return l, nil
}

// takeWord drops the first word if it is that one.
func (l *commandLine) takeWord(word string) bool {
	if len(l.words) == 0 || l.words[0] != word {
		return false
	}
	l.words = l.words[1:]
	return true
}

// splitFlags tells flags from words before the command is known, by the flags of all commands.
func splitFlags(commands []*command, args []string) (words []string, flags []typedFlag) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "-" || !strings.HasPrefix(arg, "-") {
			words = append(words, arg)
			continue
		}
		rest, isLong := strings.CutPrefix(arg[1:], "-")
		// -fn is -f -n, and -ojson is -o=json, but -json passes as a long flag.
		for !isLong && isCluster(commands, rest) {
			if takesValue(findFlag(commands, rest[:1])) {
				rest = rest[:1] + "=" + rest[1:]
				break
			}
			flags = append(flags, typedFlag{name: rest[:1]})
			rest = rest[1:]
		}
		var flag typedFlag
		flag.name, flag.value, flag.hasValue = strings.Cut(rest, "=")
		valueFollows := i+1 < len(args) && !strings.HasPrefix(args[i+1], "--")
		if !flag.hasValue && valueFollows && takesValue(findFlag(commands, flag.name)) {
			i++
			flag.value = args[i]
			flag.hasValue = true
		}
		flags = append(flags, flag)
	}
	return words, flags
}

// isCluster reports whether what follows one dash is several short flags.
func isCluster(commands []*command, typed string) bool {
	name, _, _ := strings.Cut(typed, "=")
	return len(name) > 1 && findFlag(commands, name) == nil && name != "help"
}

// readSwitches gives each yes or no one spelling, and notes the flags that count even if the rest of
// the line is wrong. Of a flag that is given twice, the last holds.
func (l *commandLine) readSwitches(commands []*command, typed []typedFlag) (flags []typedFlag, err error) {
	jsonOutput := false
	for _, flag := range typed {
		known := findFlag(commands, flag.name)
		_, isSwitch := known.(*cli.BoolFlag)
		_, valueIsOptional := known.(*cli.GenericFlag)
		on, valid := flag.asSwitch()
		if flag.hasValue && valid && (isSwitch || valueIsOptional) {
			flag.value = strconv.FormatBool(on)
		}
		switch strings.ToLower(flag.name) {
		case "h", "help":
			isSwitch = true
			l.help = on
		case "version":
			isSwitch = true
			l.version = on
		case "json":
			isSwitch = true
			l.json = on
			flags = append(flags, flag)
		case "o", "output":
			jsonOutput = strings.EqualFold(strings.TrimSpace(flag.value), "json")
			flags = append(flags, flag)
		default:
			if switchedOff := valueIsOptional && valid && !on; !switchedOff {
				flags = append(flags, flag)
			}
		}
		if isSwitch && !valid {
			err = fault.Usage("usage", "%s is true or false, not %q", withDashes(flag.name), flag.value).
				Next("write %s alone, or leave it out", withDashes(flag.name))
		}
	}
	l.json = l.json || jsonOutput
	return flags, err
}

// asSwitch takes git's words for yes and no, and their first letters. An empty value, as from
// an unset variable in --dry-run=$X, is neither.
func (f typedFlag) asSwitch() (on, valid bool) {
	if !f.hasValue {
		return true, true
	}
	switch strings.ToLower(strings.TrimSpace(f.value)) {
	case "":
		return false, false
	case "t", "y":
		return true, true
	case "f", "n":
		return false, true
	}
	return git.Setting{Value: f.value}.Bool()
}

func (l *commandLine) findCommand(commands []*command) error {
	if len(l.words) == 0 {
		l.words = []string{"list"}
	}
	for len(l.words) > 0 && len(commands) > 0 {
		typed := l.words[0]
		i := slices.IndexFunc(commands, func(c *command) bool { return slices.Contains(c.names(), strings.ToLower(typed)) })
		if i < 0 {
			return l.unknown("command", "", typed, slices.Concat(lists.Map(commands, (*command).names)...))
		}
		l.path = append(l.path, commands[i])
		l.words = l.words[1:]
		commands = commands[i].subcommands
	}
	return nil
}

func (l *commandLine) addFlag(typed typedFlag) error {
	flags := l.command().allFlags()
	flag := flagNamed(flags, typed.name)
	if flag == nil {
		dashes := strings.TrimSuffix(withDashes(typed.name), typed.name)
		return l.unknown("flag", dashes, typed.name, lists.Map(flags, longName))
	}
	if takesValue(flag) && typed.value == "" {
		return l.usage("%s needs a value", withDashes(typed.name))
	}
	switch name := longName(flag); { // the library refuses two spellings of one flag
	case name == "json":
	case name == "output":
		_, err := oneOf(*l, "--output", typed.value, outputFormats)
		return err
	case typed.hasValue:
		l.flags = append(l.flags, "--"+name+"="+typed.value)
	default:
		l.flags = append(l.flags, "--"+name)
	}
	return nil
}

func (l commandLine) unknown(kind, prefix, typed string, known []string) error {
	err := fault.Usage("usage", "%s has no %s %q", l.spelling(), kind, prefix+typed)
	if near := text.Closest(typed, known); near != "" && len(typed) > 1 {
		return err.Next("did you mean %s%s?", prefix, near)
	}
	return err.Next("see %s -h", l.spelling())
}

package cli

import (
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/text"
)

const program = "git worktree-care"

// takesTail marks the usage of a command that runs what follows "--".
const takesTail = "[-- CMD...]"

// commandLine is the arguments, sorted. The library stops reading flags at the first argument,
// and would run `clean wt --dry-run` for real.
type commandLine struct {
	path          []*cli.Command // the command, and any subcommand
	flags, words  []string
	tail          []string
	json          bool
	help, version bool
}

func (l commandLine) names() (names []string) {
	for _, command := range l.path {
		names = append(names, command.Name)
	}
	return names
}

func (l commandLine) command() *cli.Command { return l.path[len(l.path)-1] }

func (l commandLine) arguments() []string {
	return slices.Concat([]string{program}, l.names(), l.flags, []string{"--"}, l.words)
}

func parse(commands []*cli.Command, args []string) (l commandLine, err error) {
	var rest []string
	if i := slices.Index(args, "--"); i >= 0 {
		args, rest = args[:i], args[i+1:]
	}
	flags, err := l.readSwitches(commands, l.sort(commands, args))
	if err != nil {
		return l, err
	}
	if len(l.words) > 0 && l.words[0] == "help" {
		l.help, l.words = true, l.words[1:]
	}
	if len(l.words) > 0 && l.words[0] == "version" {
		l.version = true
	}
	if l.version || (l.help && len(l.words) == 0) {
		return l, nil
	}
	if err := l.findCommand(commands); err != nil || l.help {
		return l, err
	}
	if strings.Contains(l.command().ArgsUsage, takesTail) {
		l.tail = rest
	} else {
		l.words = append(l.words, rest...)
	}
	for _, flag := range flags {
		if err := l.addFlag(flag); err != nil {
			return l, err
		}
	}
	return l, nil
}

// sort takes out the words, and returns the flags as NAME or NAME=VALUE.
func (l *commandLine) sort(commands []*cli.Command, args []string) (flags []string) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "-" || !strings.HasPrefix(arg, "-") {
			l.words = append(l.words, arg)
			continue
		}
		flag, long := strings.CutPrefix(arg[1:], "-")
		// Split -fn into -f -n, and -ojson into -o=json, but let -json pass as a long flag.
		for !long && isCluster(commands, flag) {
			if takesValue(findFlag(commands, flag[:1])) {
				flag = flag[:1] + "=" + flag[1:]
				break
			}
			flags, flag = append(flags, flag[:1]), flag[1:]
		}
		if takesValue(findFlag(commands, flag)) && i+1 < len(args) && !strings.HasPrefix(args[i+1], "--") {
			i++
			flag += "=" + args[i]
		}
		flags = append(flags, flag)
	}
	return flags
}

// isCluster reports whether what follows one dash is several short flags.
func isCluster(commands []*cli.Command, flag string) bool {
	name, _, _ := strings.Cut(flag, "=")
	return len(name) > 1 && findFlag(commands, name) == nil && name != "help"
}

// readSwitches gives each yes or no one spelling, and notes the flags that count before any command runs.
// Of a flag that is given twice, the last holds.
func (l *commandLine) readSwitches(commands []*cli.Command, typed []string) (flags []string, err error) {
	jsonOutput := false
	for _, flag := range typed {
		name, value, hasValue := strings.Cut(flag, "=")
		on, valid := true, true
		if hasValue {
			on, valid = parseSwitch(value)
		}
		isSwitch := true
		switch strings.ToLower(name) {
		case "h", "help":
			l.help = on
		case "version":
			l.version = on
		case "json":
			l.json = on
			flags = append(flags, name+"="+strconv.FormatBool(on))
		case "o", "output":
			isSwitch = false
			jsonOutput = strings.EqualFold(strings.TrimSpace(value), "json")
			flags = append(flags, flag)
		default:
			known := findFlag(commands, name)
			_, isSwitch = known.(*cli.BoolFlag)
			_, optional := known.(*cli.GenericFlag)
			switch {
			case optional && valid && !on:
				continue
			case hasValue && valid && (isSwitch || optional):
				flag = name + "=" + strconv.FormatBool(on)
			}
			flags = append(flags, flag)
		}
		if isSwitch && !valid {
			err = fault.Usage("usage", "%s%s is true or false, not %q", dashes(name), name, value).
				Next("write %s%s alone, or leave it out", dashes(name), name)
		}
	}
	l.json = l.json || jsonOutput
	return flags, err
}

// parseSwitch takes git's words for yes and no, and their first letters. An empty value, as from
// an unset variable in --dry-run=$X, is neither.
func parseSwitch(value string) (on, valid bool) {
	switch strings.ToLower(strings.TrimSpace(value)) {
	case "":
		return false, false
	case "t", "y":
		return true, true
	case "f", "n":
		return false, true
	}
	return git.Setting{Value: value}.Bool()
}

func (l *commandLine) findCommand(commands []*cli.Command) error {
	if len(l.words) == 0 {
		l.words = []string{"list"}
	}
	for len(l.words) > 0 && len(commands) > 0 {
		var known []string
		for _, command := range commands {
			known = append(known, command.Names()...)
		}
		i := slices.IndexFunc(commands, func(c *cli.Command) bool { return c.HasName(strings.ToLower(l.words[0])) })
		if i < 0 {
			return l.unknown("command", "", l.words[0], known)
		}
		l.path, l.words, commands = append(l.path, commands[i]), l.words[1:], commands[i].Subcommands
	}
	return nil
}

func (l *commandLine) addFlag(typed string) error {
	name, value, hasValue := strings.Cut(typed, "=")
	flag := findFlag([]*cli.Command{{Flags: l.command().Flags}}, name)
	switch {
	case flag == nil:
		var known []string
		for _, flag := range l.command().Flags {
			known = append(known, flag.Names()[0])
		}
		return l.unknown("flag", dashes(name), name, known)
	case takesValue(flag) && value == "":
		return fault.Usage("usage", "%s%s needs a value", dashes(name), name).Next("see %s -h", text.Command(l.names()...))
	case hasValue:
		value = "=" + value
	}
	l.flags = append(l.flags, "--"+flag.Names()[0]+value) // the library refuses two spellings of one flag
	return nil
}

func (l commandLine) unknown(kind, prefix, typed string, known []string) error {
	err := fault.Usage("usage", "%s has no %s %q", text.Command(l.names()...), kind, prefix+typed)
	if near := text.Closest(typed, known); near != "" && len(typed) > 1 {
		return err.Next("did you mean %s%s?", prefix, near)
	}
	return err.Next("see %s -h", text.Command(l.names()...))
}

func dashes(name string) string { return "--"[:min(len(name), 2)] }

func findFlag(commands []*cli.Command, name string) cli.Flag {
	for _, command := range commands {
		for _, flag := range command.Flags {
			if slices.Contains(flag.Names(), name) {
				return flag
			}
		}
		if flag := findFlag(command.Subcommands, name); flag != nil {
			return flag
		}
	}
	return nil
}

// takesValue is false for a GenericFlag, whose value is optional and follows "=".
func takesValue(flag cli.Flag) bool {
	_, optional := flag.(*cli.GenericFlag)
	documented, ok := flag.(cli.DocGenerationFlag)
	return ok && !optional && documented.TakesValue()
}

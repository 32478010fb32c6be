package git

import (
	"os"
	"slices"
	"strings"
)

// noHelpers hold for every call: git starts nothing on the side.
var noHelpers = []Setting{
	{Key: "core.hooksPath", Value: os.DevNull},
	{Key: "core.fsmonitor", Value: "false"},
	{Key: "advice.graftFileDeprecated", Value: "false"},
	{Key: "gc.auto", Value: "0"},
	{Key: "maintenance.auto", Value: "false"},
}

// quietSettings hold for every call but those of forUser.
var quietSettings = slices.Concat(noHelpers, []Setting{
	{Key: "log.showSignature", Value: "false"},
	// These would let git call an edited file unchanged.
	{Key: "core.trustctime", Value: "true"},
	{Key: "core.checkStat", Value: "default"},
	{Key: "core.untrackedCache", Value: "false"},
	{Key: "core.safecrlf", Value: "false"},
	// Git holds a smaller file whole in memory, and streams a larger one.
	{Key: "core.bigFileThreshold", Value: "32m"},
	// Our own parallel calls take turns at these locks.
	{Key: "core.packedRefsTimeout", Value: "10000"},
	{Key: "reftable.lockTimeout", Value: "10000"},
	// Older gits sync neither objects nor refs by default, and on macOS no git does.
	{Key: "core.fsync", Value: "objects,reference,pack-metadata"},
	{Key: "core.fsyncMethod", Value: "fsync"},
})

var quietEnv = []string{
	"LC_ALL=C",
	"GIT_OPTIONAL_LOCKS=0",
	"GIT_TERMINAL_PROMPT=0",
	// Each of these two misses some gits or configs; together they stop a partial clone's fetches.
	"GIT_NO_LAZY_FETCH=1",
	"GIT_ALLOW_PROTOCOL=none",
	// History is read as it is stored, without replace refs or grafts.
	"GIT_NO_REPLACE_OBJECTS=1",
	"GIT_GRAFT_FILE=" + os.DevNull,
	"GIT_LITERAL_PATHSPECS=1",
}

// repositoryVariables are the variables that point git at one repository, or change what it reads or prints.
var repositoryVariables = []string{
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_ATTR_SOURCE", "GIT_COMMON_DIR", "GIT_CONFIG", "GIT_DIFF_OPTS",
	"GIT_DIR", "GIT_EXTERNAL_DIFF", "GIT_GLOB_PATHSPECS", "GIT_GRAFT_FILE", "GIT_ICASE_PATHSPECS",
	"GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_NAMESPACE", "GIT_NOGLOB_PATHSPECS", "GIT_OBJECT_DIRECTORY",
	"GIT_PREFIX", "GIT_QUARANTINE_PATH", "GIT_REFLOG_ACTION", "GIT_REPLACE_REF_BASE", "GIT_SHALLOW_FILE",
	"GIT_WORK_TREE",
}

// Environ is our environment without the variables that would send a child to the wrong repository.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(repositoryVariables, name)
	})
}

// parameters adds settings to the caller's `git -c` ones. The variable is used rather than -c,
// which cannot spell a key that holds "=".
func parameters(settings []Setting) string {
	return parametersAfter(os.Getenv("GIT_CONFIG_PARAMETERS"), settings)
}

func parametersAfter(earlier string, settings []Setting) string {
	quote := func(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }
	all := earlier
	for _, s := range settings {
		all += " " + quote(s.Key) + "=" + quote(s.Value)
	}
	return "GIT_CONFIG_PARAMETERS=" + strings.TrimLeft(all, " ")
}

// hooksOff names each hook that config defines, since core.hooksPath does not stop those.
func (c Client) hooksOff() (settings []Setting) {
	for _, name := range c.Config.Subsections("hook") {
		settings = append(settings, Setting{Key: "hook." + name + ".enabled", Value: "false"})
	}
	return settings
}

// HasFilters reports whether config defines any filter. With none, no attribute can name one that runs.
func (c Client) HasFilters() bool { return len(c.Config.Subsections("filter")) > 0 }

func (c Client) filtersOff() (settings []Setting) {
	for _, name := range c.Config.Subsections("filter") {
		for _, key := range []string{"clean", "smudge", "process"} {
			settings = append(settings, Setting{Key: "filter." + name + "." + key})
		}
		settings = append(settings, Setting{Key: "filter." + name + ".required", Value: "false"})
	}
	return settings
}

// forUser returns a client for work on files that the user asked for by name. It drops quietSettings and
// runs the user's filters. Hooks stay off, since a tracked file may be one.
func (c Client) forUser(more ...Setting) Client {
	settings := slices.Concat(noHelpers, c.hooksOff(), []Setting{{Key: "submodule.recurse", Value: "false"}}, more)
	return c.bulk().with(parameters(settings), "GIT_EDITOR=true", "GIT_SEQUENCE_EDITOR=true")
}

package setup

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/tailscale/hujson"

	"worktree-care/internal/agent"
)

// The depths of the parts of {"hooks": {"EVENT": [ENTRY]}}.
const (
	topDepth   = 1
	eventDepth = 2
	entryDepth = 3
)

// addJSONHooks appends each entry to the list of its event.
func addJSONHooks(content []byte, format agent.JSONHooks, entries []agent.HookEntry) ([]byte, error) {
	f, err := parseJSONFile(content)
	if err != nil {
		return nil, err
	}
	if !format.AllowsComments && !f.root.IsStandard() {
		return nil, errors.New("it does not parse: this agent reads strict JSON, with no comments or trailing commas")
	}
	if format.NeedsVersion {
		f.ensureMember(f.object, "version", 1, topDepth)
	}
	hooks, ok := f.ensureMember(f.object, "hooks", struct{}{}, topDepth).(*hujson.Object)
	if !ok {
		return nil, errors.New(`its "hooks" is not an object`)
	}
	for _, entry := range entries {
		list, ok := f.ensureMember(hooks, entry.Event, []any{}, eventDepth).(*hujson.Array)
		if !ok {
			return nil, fmt.Errorf(`its "hooks.%s" is not a list`, entry.Event)
		}
		f.appendElement(list, entry.Value, entryDepth)
	}
	return f.pack(), nil
}

// stripJSONHooks takes out our entries, and the lists and objects that held nothing else.
func stripJSONHooks(content []byte) ([]byte, error) {
	if !bytes.Contains(content, []byte(marker)) {
		return content, nil
	}
	f, err := parseJSONFile(content)
	if err != nil {
		return nil, err
	}
	prune(&f.root)
	return f.pack(), nil
}

// prune takes our entries out of a value. It reports whether the value was ours alone, and should go too.
func prune(value *hujson.Value) (onlyOurs bool) {
	switch container := value.Value.(type) {
	case *hujson.Object:
		if isOurEntry(value) {
			return true
		}
		return pruneObject(container)
	case *hujson.Array:
		return pruneArray(container)
	}
	return false
}

// isOurEntry reports whether an object has a member that runs the "session" script.
func isOurEntry(object *hujson.Value) bool {
	for _, key := range agent.CommandKeys {
		command := object.Find("/" + key)
		if command != nil && bytes.Contains(command.Pack(), []byte(agent.SessionScript)) {
			return true
		}
	}
	return false
}

func pruneObject(object *hujson.Object) (onlyOurs bool) {
	hadMembers := len(object.Members) > 0
	var kept []hujson.ObjectMember
	var orphaned []byte
	for _, member := range object.Members {
		member.Name.BeforeExtra = prependComments(orphaned, member.Name.BeforeExtra)
		orphaned = nil
		if prune(&member.Value) {
			orphaned = bytes.TrimRight(member.Name.BeforeExtra, whiteSpace)
		} else {
			kept = append(kept, member)
		}
	}
	object.Members = kept
	object.AfterExtra = prependComments(orphaned, object.AfterExtra)
	return hadMembers && len(kept) == 0 && !hasComment(object.AfterExtra)
}

func pruneArray(array *hujson.Array) (onlyOurs bool) {
	hadElements := len(array.Elements) > 0
	var kept []hujson.Value
	var orphaned []byte
	for _, element := range array.Elements {
		element.BeforeExtra = prependComments(orphaned, element.BeforeExtra)
		orphaned = nil
		if prune(&element) {
			orphaned = bytes.TrimRight(element.BeforeExtra, whiteSpace)
		} else {
			kept = append(kept, element)
		}
	}
	array.Elements = kept
	array.AfterExtra = prependComments(orphaned, array.AfterExtra)
	return hadElements && len(kept) == 0 && !hasComment(array.AfterExtra)
}

// prependComments saves the user's comments that stood before a pruned child, by moving them to what follows it.
func prependComments(comments []byte, next hujson.Extra) hujson.Extra {
	if len(comments) == 0 {
		return next
	}
	if bytes.Contains(next, []byte("\n")) {
		return slices.Concat(comments, next)
	}
	// Without a newline, a line comment would swallow what follows.
	return slices.Concat(comments, []byte("\n"), next)
}

func hasComment(extra hujson.Extra) bool {
	return len(bytes.TrimSpace(extra)) > 0
}

package agent

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/pathname"
	"worktree-care/internal/state"
)

// codexBlocked is needed because Codex skips, in silence, a hook that its user has not approved.
func codexBlocked(dirs state.Dirs, content []byte) error {
	config, err := readCodexConfig(dirs)
	if err != nil {
		return fault.Failed("settings", "Codex's config.toml cannot be read: %w", err).Next("mend that file")
	}
	if on := config.Features.Hooks; on != nil && !*on {
		return fault.Failed("settings", "Codex runs no hook while features.hooks is false").
			Next("take that out of its config.toml")
	}
	var skipped []string
	places := codexPlacesOfShim(content)
	for _, event := range slices.Sorted(maps.Keys(places)) {
		if !config.approves(filepath.Join(codexHome(dirs), "hooks.json"), places[event]) {
			skipped = append(skipped, event)
		}
	}
	if len(skipped) == 0 {
		return nil
	}
	const format = "Codex skips our hooks for %s, which have not been approved or are turned off"
	return fault.Failed("settings", format, strings.Join(skipped, ", ")).Next("start codex, and approve them under /hooks")
}

// codexPlacesOfShim returns, for each event, where our hook is in hooks.json: ":session_start:0:0".
func codexPlacesOfShim(content []byte) map[string]string {
	var file struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}
	_ = json.Unmarshal(fileio.DecodeText(content), &file) // one that does not parse is reported as that
	wordBreak := regexp.MustCompile(`([a-z])([A-Z])`)
	places := map[string]string{}
	for event, groups := range file.Hooks {
		for i, group := range groups {
			for j, hook := range group.Hooks {
				if strings.Contains(hook.Command, SessionScript) {
					snakeCase := strings.ToLower(wordBreak.ReplaceAllString(event, "${1}_$2"))
					places[event] = fmt.Sprintf(":%s:%d:%d", snakeCase, i, j)
				}
			}
		}
	}
	return places
}

func (c codexConfig) approves(hooksFile, place string) bool {
	for key, approval := range c.Hooks.State {
		file, isThatPlace := strings.CutSuffix(key, place)
		if isThatPlace && pathname.Real(file) == pathname.Real(hooksFile) {
			return approval.Enabled == nil || *approval.Enabled
		}
	}
	return false
}

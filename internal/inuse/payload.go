package inuse

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"worktree-care/internal/pathname"
	"worktree-care/internal/proc"
	"worktree-care/internal/text"
)

// maxPayload is the most that is read of a hook's payload, which may quote a whole answer of the model.
const maxPayload = 8 << 20

// ReadPayload turns what an agent gives its hooks into a lease for each of the session's folders.
// The agent is the one whose settings named the hook; Cursor also runs those of Claude Code.
func ReadPayload(r io.Reader, agent string) (leases []Lease, err error) {
	var p struct {
		SessionID      string   `json:"session_id"`
		CamelSessionID string   `json:"sessionId"`
		ConversationID string   `json:"conversation_id"`
		Cwd            string   `json:"cwd"`
		NewCwd         string   `json:"new_cwd"`
		WorkspaceRoots []string `json:"workspace_roots"`
		PID            int      `json:"pid"`
	}
	// One value is read, not the whole stream: an agent need not close it.
	if err := json.NewDecoder(transform.NewReader(io.LimitReader(r, maxPayload), unicode.BOMOverride(transform.Nop))).Decode(&p); err != nil {
		return nil, err
	}
	if p.ConversationID != "" {
		agent = "cursor"
	}
	if agent == "claude" {
		p.PID, _ = strconv.Atoi(os.Getenv("CLAUDE_PID"))
	}
	lease := Lease{ID: text.Raw(cmp.Or(p.ConversationID, p.SessionID, p.CamelSessionID)), Agent: text.Raw(agent)}
	if proc.Alive(p.PID) { // in a sandbox, the agent's pids may not be ours
		lease.TieTo(p.PID)
	}
	for _, dir := range slices.Compact(append(p.WorkspaceRoots, p.Cwd, p.NewCwd)) {
		if filepath.IsAbs(dir) {
			lease.Dir = text.Raw(pathname.Real(dir))
			leases = append(leases, lease)
		}
	}
	if lease.ID == "" || len(leases) == 0 {
		return nil, errors.New("the payload names no session or no folder")
	}
	return leases, nil
}

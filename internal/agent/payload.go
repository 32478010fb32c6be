package agent

import (
	"cmp"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxPayload is the most that is read of a hook's payload, which may quote a whole answer of the model.
const maxPayload = 8 << 20

// Payload is what an agent tells its shim about a session. Any part may be missing.
type Payload struct {
	Agent     string
	SessionID string
	Subagent  string   // "" if the session itself is meant
	PID       int      // the process that the session lasts for, or 0
	Dirs      []string // as the agent spells them; some may be empty
	Resumed   bool     // the session ran before, perhaps in other folders
}

// payloadFields has every spelling that agents use. Each is accepted from any agent, since they copy one another.
type payloadFields struct {
	SessionID      string   `json:"session_id"`
	CamelSessionID string   `json:"sessionId"`
	ConversationID string   `json:"conversation_id"`
	AgentID        string   `json:"agent_id"`
	Event          string   `json:"hook_event_name"`
	Cwd            string   `json:"cwd"`
	NewCwd         string   `json:"new_cwd"`
	WorkspaceRoots []string `json:"workspace_roots"`
	PID            int      `json:"pid"`
	Source         any      `json:"source"` // of a start; other events may use the name for something else
}

// ParsePayload reads what was given to the shim of the named agent. The name need not be one that we know.
// The ancestors are those of this process, its parent first.
func ParsePayload(r io.Reader, shimOwner string, ancestors []Ancestor) (Payload, error) {
	// Cursor may begin with a byte order mark.
	decoded := transform.NewReader(io.LimitReader(r, maxPayload), unicode.BOMOverride(transform.Nop))
	// One value is read, not the whole stream: an agent need not close it.
	var fields payloadFields
	if err := json.NewDecoder(decoded).Decode(&fields); err != nil {
		return Payload{}, err
	}
	sender := senderOf(fields, shimOwner)
	payload := Payload{
		Agent:     sender.Name,
		SessionID: cmp.Or(fields.ConversationID, fields.SessionID, fields.CamelSessionID),
		Subagent:  fields.subagent(),
		PID:       fields.PID,
		Dirs:      slices.Concat(fields.WorkspaceRoots, []string{fields.Cwd, fields.NewCwd}),
		Resumed:   fields.Source == "resume",
	}
	if sender.clientPID != nil {
		payload.PID = sender.clientPID(ancestors)
	}
	return payload, nil
}

// subagent names a subagent that has no id by its folder, so that its end is never taken for the session's.
func (f payloadFields) subagent() string {
	if strings.HasPrefix(strings.ToLower(f.Event), "subagent") {
		return cmp.Or(f.AgentID, f.Cwd, "subagent")
	}
	return f.AgentID
}

// senderOf returns the agent that recognises the payload as its own, or else the one whose shim was run.
func senderOf(fields payloadFields, shimOwner string) Agent {
	sender := Agent{Name: shimOwner}
	for _, a := range All() {
		if a.sentPayload != nil && a.sentPayload(fields) {
			return a
		}
		if a.Name == shimOwner {
			sender = a
		}
	}
	return sender
}

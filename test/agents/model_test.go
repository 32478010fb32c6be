package agents

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// model is a mock model server, which answers "done" in the protocol of each client.
type model struct {
	url string
	// paused holds back the answers, so that a test can look at a session in the middle of its turn.
	paused atomic.Bool
	// next, if set, is given once and at once, in place of the usual answer.
	next atomic.Pointer[[]string]

	mutex    sync.Mutex
	requests []string
}

// The events of an answer, by how the request's path ends.
var answers = map[string][]string{
	"/messages": {
		`{"type": "message_start", "message": {"id": "m", "role": "assistant", "content": [], "usage": {}}}`,
		`{"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}}`,
		`{"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "done"}}`,
		`{"type": "content_block_stop", "index": 0}`,
		`{"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 1}}`,
		`{"type": "message_stop"}`,
	},
	"/responses": {
		`{"type": "response.created", "response": {"id": "r"}}`,
		`{"type": "response.output_item.done", "item": {"type": "message", "role": "assistant", ` +
			`"content": [{"type": "output_text", "text": "done"}]}}`,
		`{"type": "response.completed", "response": {"id": "r"}}`,
	},
	":streamGenerateContent": {
		`{"candidates": [{"content": {"role": "model", "parts": [{"text": "done"}]}, "finishReason": "STOP"}]}`,
	},
	"/chat/completions": {
		`{"id": "c", "choices": [{"index": 0, "delta": {"role": "assistant", "content": "done"}}]}`,
		`{"id": "c", "choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]}`,
		`[DONE]`,
	},
}

func startModel(t *testing.T) *model {
	m := &model{}
	server := httptest.NewServer(m)
	t.Cleanup(func() {
		m.paused.Store(false)
		server.Close()
	})
	m.url = server.URL
	return m
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a client may be killed as it asks
	for ending, events := range answers {
		if strings.HasSuffix(r.URL.Path, ending) {
			m.answer(w, string(body), events)
			return
		}
	}
	http.NotFound(w, r)
}

func (m *model) answer(w http.ResponseWriter, request string, events []string) {
	m.mutex.Lock()
	m.requests = append(m.requests, request)
	m.mutex.Unlock()
	if next := m.next.Swap(nil); next != nil {
		events = *next
	} else {
		eventually(func() bool { return !m.paused.Load() })
	}

	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		var fields struct{ Type string }
		if json.Unmarshal([]byte(event), &fields) == nil && fields.Type != "" {
			fmt.Fprintf(w, "event: %s\n", fields.Type)
		}
		fmt.Fprintf(w, "data: %s\n\n", event)
	}
}

// wasTold reports whether a request had the phrase.
func (m *model) wasTold(phrase string) bool {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return slices.ContainsFunc(m.requests, func(request string) bool { return strings.Contains(request, phrase) })
}

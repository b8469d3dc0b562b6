package target

import (
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/flipgate/flipgate/protocol"
)

var anthropic = provider{
	baseURL: "https://api.anthropic.com", baseURLVariable: "ANTHROPIC_BASE_URL", keyVariable: "ANTHROPIC_API_KEY",
	path: func(base string) string {
		return strings.TrimSuffix(strings.TrimSuffix(base, "/v1/messages"), "/v1") + "/v1/messages"
	},
	header: func(key string) http.Header {
		// This version still takes temperature and top_p.
		header := http.Header{"Anthropic-Version": {"2023-06-01"}}
		if key != "" {
			header.Set("X-Api-Key", key)
		}
		return header
	},
	dialect: newMessages,
}

// messages is Anthropic's dialect.
type messages struct {
	model
	systemInParams bool
}

func newMessages(m model, params gjson.Result) dialect {
	if !params.Get("max_tokens").Exists() {
		m.head.write(`"max_tokens":4096,`) // the API requires it
	}
	return &messages{model: m, systemInParams: params.Get("system").Exists()}
}

// request moves the system turns that open a chat to the field that the API has for them.
func (d *messages) request(b []byte, call *protocol.Call) []byte {
	system, turns := d.system, messagesOf(call.Prompt)
	for !d.systemInParams && len(turns) > 0 && (turns[0].Role == "system" || turns[0].Role == "developer") {
		if system != "" {
			system += "\n\n"
		}
		system, turns = system+turns[0].Content, turns[1:]
	}
	b = d.head.append(b, call)
	if system != "" {
		b = append(gjson.AppendJSONString(append(b, `"system":`...), system), ',')
	}
	return append(appendMessages(append(b, `"messages":[`...), turns), "]}"...)
}

func (d *messages) reply(body []byte) (Reply, *Error) {
	r, failed := parse(body, "content")
	reply := d.bill(&r, "output_tokens", "input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
	if failed != nil {
		return reply, failed
	}
	reply.Text = blocks(r.answer, "text")
	switch r.stopReason {
	case "max_tokens":
		return reply, cutOff(r.stopReason, "raise max_tokens in the target's params")
	case "model_context_window_exceeded":
		return reply, cutOff(r.stopReason, "shorten the prompt, or use a model with a larger context")
	case "tool_use", "pause_turn":
		return reply, unfinished(r.stopReason)
	case "refusal":
		reply.Declined = true
	}
	return reply, nil
}

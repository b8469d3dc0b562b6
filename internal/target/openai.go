package target

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/flipgate/flipgate/protocol"
)

var openAI = provider{
	baseURL: "https://api.openai.com/v1", baseURLVariable: "OPENAI_BASE_URL", keyVariable: "OPENAI_API_KEY",
	path: func(base string) string { return strings.TrimSuffix(base, "/chat/completions") + "/chat/completions" },
	header: func(key string) http.Header {
		if key == "" {
			return http.Header{}
		}
		return http.Header{"Authorization": {"Bearer " + key}}
	},
	dialect: newChatCompletions,
}

// chatCompletions is OpenAI's dialect, which most local servers speak too.
type chatCompletions struct {
	model
	raise string // the fix for a reply that was cut off
}

func newChatCompletions(m model, params gjson.Result) dialect {
	m.head.write(`"messages":[`)
	if m.system != "" {
		m.head.write(string(appendMessages(nil, []protocol.Message{{Role: "system", Content: m.system}})) + ",")
	}
	d := &chatCompletions{model: m, raise: "raise max_tokens (max_completion_tokens for OpenAI's own models) in the target's params"}
	for _, name := range []string{"n_predict", "max_tokens", "max_completion_tokens"} {
		if params.Get(name).Exists() {
			d.raise = "raise " + name + " in the target's params"
		}
	}
	return d
}

func (d *chatCompletions) request(b []byte, call *protocol.Call) []byte {
	return append(appendMessages(d.head.append(b, call), messagesOf(call.Prompt)), "]}"...)
}

func (d *chatCompletions) reply(body []byte) (Reply, *Error) {
	r, failed := parse(body, "choices")
	reply := d.bill(&r, "completion_tokens", "prompt_tokens")
	if failed != nil {
		return reply, failed
	}
	message, finish := pair(r.answer.Get("0"), "message", "finish_reason")
	content, refused := pair(message, "content", "refusal")
	refusal := refused.Str
	if reply.Text = content.Str; content.IsArray() {
		reply.Text, refusal = blocks(content, "text"), cmp.Or(refusal, blocks(content, "refusal"))
	}
	switch reason := finish.Str; reason {
	case "length", "max_tokens", "model_length":
		return reply, cutOff(reason, d.raise)
	case "tool_calls", "function_call":
		return reply, unfinished(reason)
	case "error", "abort", "insufficient_system_resource":
		return reply, failure(protocol.Transport, "the server broke off the reply (%s)", reason)
	case "content_filter":
		reply.Declined = true
	}
	if strings.TrimSpace(refusal) != "" {
		reply.Text, reply.Declined = refusal, true
	}
	return reply, nil
}

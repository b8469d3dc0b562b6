package target

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/flipgate/flipgate/protocol"
)

// plainHTTP is the dialect that a suite spells out with body and reply.
type plainHTTP struct {
	body        template
	path, query string // the reply's path, as written and as gjson takes it
}

func openHTTP(s Spec, o Options, r *resolver) (Target, error) {
	u, err := r.url("url", s.URL)
	if err != nil {
		return nil, err
	}
	header := http.Header{}
	credentials := s.URL
	for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
		header.Set(name, strings.TrimSpace(r.expand("headers", s.Headers[name])))
		credentials += " " + s.Headers[name]
	}
	d := &plainHTTP{body: r.template("body", s.Body), path: r.expand("reply", s.Reply)}
	d.query = gjsonPath(d.path)
	e, err := newEndpoint(d, u, header, o, r.secrets)
	if err != nil {
		return nil, err
	}
	e.placeAdvice, e.keyAdvice = "check the target's url", "check the credentials in the target's headers"
	var names []string
	for _, ref := range variable.FindAllStringSubmatch(credentials+string(s.Body), -1) {
		names = append(names, ref[1])
	}
	if slices.Sort(names); len(names) > 0 {
		e.keyAdvice = "check " + strings.Join(slices.Compact(names), ", ")
	}
	return e, nil
}

// url resolves an address. A variable in the query is one value, and is escaped as one.
func (r *resolver) url(key, address string) (*url.URL, error) {
	front, query, hasQuery := strings.Cut(address, "?")
	address = r.expand(key, front)
	if _, brought, ok := strings.Cut(address, "?"); ok {
		for pair := range strings.SplitSeq(brought, "&") {
			if name, value, _ := strings.Cut(pair, "="); !strings.HasSuffix(name, "version") {
				r.secrets.add(value)
			}
		}
	}
	if hasQuery {
		address += "?" + variable.ReplaceAllStringFunc(query, func(ref string) string { return url.QueryEscape(r.expand(key, ref)) })
	}
	u, err := parseURL(key, address)
	if err != nil {
		return nil, err
	}
	return u, nil
}

// gjsonPath takes a dotted path, in which a[0] may stand for a.0, and leaves
// gjson no wildcard or modifier to act on.
func gjsonPath(path string) string {
	steps := strings.FieldsFunc(strings.TrimPrefix(path, "$."), func(r rune) bool { return r == '.' || r == '[' || r == ']' })
	for i, step := range steps {
		steps[i] = gjson.Escape(step)
	}
	return strings.Join(steps, ".")
}

func (d *plainHTTP) request(b []byte, call *protocol.Call) []byte { return d.body.append(b, call) }

// The endpoint is often a model's API under another name. These are where such APIs say
// why a reply ended, and how they say that it was cut off.
var (
	stopReasons = []string{
		"choices.0.finish_reason", "finish_reason", "stop_reason", "done_reason", "candidates.0.finishReason",
		"incomplete_details.reason", "stopReason", "details.finish_reason", "0.details.finish_reason", "stop_type",
	}
	outOfTokens = []string{"length", "max_tokens", "max_output_tokens", "limit"}
)

func (d *plainHTTP) reply(body []byte) (Reply, *Error) {
	reply := Reply{Text: string(body)}
	if !validJSON(body) {
		if d.query == "" {
			return reply, nil
		}
		return reply, failure(protocol.Unreadable, "the response is not JSON, so it has no %s; check the target's url and reply", d.path)
	}
	response := gjson.Parse(reply.Text)
	if d.query != "" {
		found := response.Get(d.query)
		if !found.Exists() {
			return reply, failure(protocol.Unreadable, "the response has no %s; check the target's reply", d.path)
		}
		reply.Text = textOf(found)
	}
	for _, path := range stopReasons {
		if reason := response.Get(path).Str; slices.Contains(outOfTokens, strings.ToLower(reason)) {
			return reply, cutOff(reason, "raise the token limit in the target's body")
		}
	}
	return reply, nil
}

func cutOff(reason, fix string) *Error {
	return failure(protocol.Truncated, "the reply was cut off (%s); %s", reason, fix)
}

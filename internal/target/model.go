package target

import (
	"bytes"
	"cmp"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/flipgate/flipgate/protocol"
)

// provider is a model API.
type provider struct {
	baseURL, baseURLVariable, keyVariable string
	// path completes the path of a base URL, which has no slash at its end.
	path    func(base string) string
	header  func(key string) http.Header // key may be empty
	dialect func(m model, params gjson.Result) dialect
}

// model is what the providers' dialects share.
type model struct {
	// head opens the request: the model and the params, each followed by a comma.
	head   template
	system string
	price  Price
}

func (p provider) open(s Spec, o Options, r *resolver) (Target, error) {
	address, key := s.BaseURL, "base_url"
	if address == "" {
		address = p.baseURL
		if value, _ := r.lookup(key, p.baseURLVariable); value != "" {
			address, key = "${"+p.baseURLVariable+"}", p.baseURLVariable
		}
	}
	u, err := r.url(key, address)
	if err != nil {
		return nil, err
	}
	apiKey, advice, err := p.key(s, u, r)
	if err != nil {
		return nil, err
	}
	u.Path, u.RawPath = p.path(strings.TrimRight(u.Path, "/")), p.path(strings.TrimRight(u.EscapedPath(), "/"))
	e, err := newEndpoint(p.dialect(newModel(s, r), gjson.ParseBytes(s.Params)), u, p.header(apiKey), o, r.secrets)
	if err != nil {
		return nil, err
	}
	e.keyAdvice, e.placeAdvice = advice, "check the target's base_url and model"
	return e, nil
}

// key gives the API key, if one is to be sent, and what to check when it is
// turned down. The provider's usual variable goes to no other host unasked.
func (p provider) key(s Spec, u *url.URL, r *resolver) (key, advice string, err error) {
	name := cmp.Or(s.APIKeyEnv, p.keyVariable)
	key, _ = r.lookup("api_key_env", name)
	key = strings.TrimSpace(key)
	r.secrets.add(key)
	needed := s.APIKeyEnv != "" || strings.EqualFold(u.Hostname(), hostOf(p.baseURL))
	chosen, _ := r.lookup("base_url", p.baseURLVariable)
	switch {
	case needed && key == "":
		return "", "", fault("api_key_env", "the variable %s is not set; export the API key in it", name)
	case !needed && !loopback(u.Hostname()) && !strings.EqualFold(hostOf(chosen), u.Host):
		return "", "name the key's variable in api_key_env (" + name + " is not sent to this host unasked)", nil
	case key == "":
		return "", "export a key in " + name + ", or name another variable in api_key_env", nil
	}
	return key, "check the key in " + name, nil
}

func loopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return err == nil && addr.IsLoopback() || strings.EqualFold(host, "localhost")
}

func newModel(s Spec, r *resolver) model {
	m := model{system: r.expand("system", s.System)}
	if s.Price != nil {
		m.price = *s.Price
	}
	m.head.write(string(gjson.AppendJSONString([]byte(`{"model":`), r.expand("model", s.Model))) + ",")
	if params := bytes.TrimSpace(s.Params); len(params) > 0 {
		if inner := bytes.TrimSpace(params[1 : len(params)-1]); len(inner) > 0 {
			m.head.parts = append(m.head.parts, r.template("params", inner).parts...)
			m.head.write(",")
		}
	}
	return m
}

// parse splits a response into the parts that both providers have, where the
// answer is under the given key.
func parse(body []byte, key string) (r response, failed *Error) {
	if validJSON(body) {
		gjson.ParseBytes(body).ForEach(func(k, value gjson.Result) bool {
			switch k.Str {
			case key:
				r.answer = value
			case "model":
				r.model = value.Str
			case "usage":
				r.usage = value
			case "stop_reason":
				r.stopReason = value.Str
			case "error":
				r.failed = textOf(value) != "" && value.Type != gjson.False
			}
			return true
		})
	}
	switch {
	case r.failed:
		return r, failure(protocol.Transport, "the response reports an error: %s", complaint(body))
	case !r.answer.IsArray():
		return r, failure(protocol.Transport, "the response has no %s; check the target's type and base_url", key).with(": ", complaint(body))
	}
	return r, nil
}

type response struct {
	answer, usage     gjson.Result
	model, stopReason string
	failed            bool
}

// bill starts a reply with what the call used.
func (m *model) bill(r *response, output string, inputs ...string) Reply {
	count := func(key string) int64 { return min(max(r.usage.Get(key).Int(), 0), 1<<40) }
	reply := Reply{Model: r.model, TokensOut: count(output)}
	for _, key := range inputs {
		reply.TokensIn += count(key)
	}
	reply.USD = (float64(reply.TokensIn)*m.price.Input + float64(reply.TokensOut)*m.price.Output) / 1e6
	return reply
}

// blocks joins the blocks of one type, each of which has its text under that type's name.
func blocks(content gjson.Result, typ string) string {
	var text strings.Builder
	content.ForEach(func(_, block gjson.Result) bool {
		if block.Get("type").Str == typ {
			text.WriteString(block.Get(typ).Str)
		}
		return true
	})
	return text.String()
}

func unfinished(reason string) *Error {
	return failure(protocol.Unreadable, "the model stopped to use a tool (%s), so it gave no final reply", reason)
}

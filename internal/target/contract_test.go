//go:build unix

package target

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/flipgate/flipgate/internal/wordproblem"
	"github.com/flipgate/flipgate/protocol"
)

func shell(typ, script string) Spec { return Spec{Type: typ, Run: []string{"sh", "-c", script}} }

// TestContract holds every type to the same promises, each with a target that echoes.
func TestContract(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request, body string) {
		text := gjson.Get(body, "messages.0.content").Str
		if r.URL.Path == "/v1/messages" {
			fmt.Fprintf(w, `{"content":[{"type":"text","text":%s}]}`, quote(text))
			return
		}
		fmt.Fprint(w, completion(text, "stop"))
	})
	o := options("HOME=/nowhere")
	o.Funcs = map[string]protocol.Func{"echo": func(_ context.Context, c protocol.Call) (string, error) { return c.Prompt.Text, nil }}
	specs := map[string]Spec{
		"replay": {Field: "f"}, "func": {Name: "echo"}, "command": {Run: []string{"cat"}}, "process": echoProcess,
		"http":   {URL: address, Body: []byte(`{"messages":[{"content":"{{prompt}}"}]}`), Reply: "choices[0].message.content"},
		"openai": {BaseURL: address, Model: "m"}, "anthropic": {BaseURL: address, Model: "m"},
	}
	for _, typ := range Types() {
		t.Run(typ, func(t *testing.T) {
			s := specs[typ]
			s.Type = typ
			target, p := open(t, s, o), &pacer{budget: 4}
			var calls sync.WaitGroup
			for _, text := range []string{"Mia has 9 pens. How many pens does Mia have?", `{{expected}} {{seed}} {{ 7*7 }} ${HOME} "q" \`,
				"a\u2028b\x00\r\n<é>😀", strings.Repeat("long ", 60_000)} {
				calls.Go(func() {
					call := ask(text)
					call.Recorded, call.Pacer = text, p
					if typ == "reference" {
						text = wordproblem.Reply(text)
					}
					if reply, err := target.Call(t.Context(), call); err != nil || reply.Text != text || reply.Took <= 0 {
						t.Errorf("got %.80q in %s, %v; want %.80q", reply.Text, reply.Took, err, text)
					}
				})
			}
			calls.Wait()
			if _, err := target.Call(t.Context(), Call{Pacer: p}); !errors.Is(err, errBudget) || p.waits.Load() != 5 {
				t.Errorf("past the budget: %v after %d waits", err, p.waits.Load())
			}
			ctx, cancel := context.WithCancel(t.Context())
			cancel()
			expect(t, outcome(target.Call(ctx, ask("x"))), "not run: context canceled")
		})
	}
}

func TestTimeoutAndCancel(t *testing.T) {
	address := serve(t, func(_ http.ResponseWriter, r *http.Request, _ string) { <-r.Context().Done() })
	o := options()
	o.Retries, o.Funcs = 3, map[string]protocol.Func{"deaf": func(context.Context, protocol.Call) (string, error) {
		<-t.Context().Done()
		return "late", nil
	}}
	for _, s := range []Spec{shell("command", "sleep 400 & wait"), shell("process", "sleep 400 & wait"),
		{Type: "func", Name: "deaf"}, {Type: "openai", BaseURL: address, Model: "m"}} {
		call := ask(strings.Repeat("x", 1<<20))
		o.Timeout, call.Pacer = 50*time.Millisecond, &pacer{budget: 1}
		expect(t, outcome(open(t, s, o).Call(t.Context(), call)), "timeout: no reply within the timeout of 50ms")
		o.Timeout = time.Hour
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		expect(t, outcome(open(t, s, o).Call(ctx, ask("x"))), "not run: context deadline exceeded")
		cancel()
	}
}

func TestPrograms(t *testing.T) {
	coded := func(script string) Spec {
		s := shell("command", script)
		s.ExitCodes = map[string]string{"0": "PASS", "1": "FAIL"}
		return s
	}
	says := func(lines string) Spec { return shell("process", "read l; printf '%s\\n' "+lines) }
	parent := ask("").Span.Traceparent()
	for want, s := range map[string]Spec{
		"reply: 7 3 " + parent + " 7 i\n":      shell("command", "i=i; echo $FLIPGATE_SEED $FLIPGATE_REPEAT $TRACEPARENT ${FLIPGATE_SEED} $${i}"),
		"reply: 12 PASS [redacted]\n":          shell("command", `echo ${N} ${MODE} "$API_KEY"`),
		"crash: *status 2; stderr: [redacted]": shell("command", `echo 12; echo "$API_KEY" >&2; exit 2`),
		"crash: *99999 100000":                 shell("command", "seq 100000 >&2; exit 1"),
		"truncated: the reply is over*":        shell("command", "yes"),
		"truncated: *16 MiB":                   shell("process", "cat /dev/zero"),
		"reply: FAIL":                          coded("echo PASS; exit 1"),
		"crash: *status 9":                     coded("exit 9"),
		"crash: *signal: killed":               coded("kill -9 $$"),
		`reply: {"answer":4}`:                  says(`log '{"id":0,"reply":"stale"}' '{"id":"1","reply":"x"}' '{"id":1,"level":"info"}' '{"id":1,"reply":{"answer":4},"error":null}'`),
		"crash: *reported an error: no":        says(`'{"id":1,"reply":"4","error":"no"}'`),
		`crash: *stdout: {"id":1,"reply":"4"`:  says(`'{"id":1,"reply":"4"'`),
		`reply: {"id":1,"input":"x","seed":7,"repeat":3,"traceparent":"` + parent + `"}`: shell("process", `read l; echo "{\"id\":1,\"reply\":$l}"`),
	} {
		expect(t, outcome(open(t, s, options("N=12", "MODE=PASS", "API_KEY="+testKey)).Call(t.Context(), ask("x"))), want)
	}
}

func TestChats(t *testing.T) {
	call := ask("")
	call.Prompt.Messages = []protocol.Message{{Role: "user", Content: "a"}}
	expect(t, outcome(open(t, shell("command", "cat"), options()).Call(t.Context(), call)), "reply: user: a")
	expect(t, outcome(open(t, echoProcess, options()).Call(t.Context(), call)), `reply: [{"role":"user","content":"a"}]`)
}

func TestCrashIsChargedToItsOwnCall(t *testing.T) {
	target := open(t, shell("process", `n=0; while read l; do n=$((n+1))
		case $l in *crash*) exit 4;; esac
		echo "${l%%,*},\"reply\":\"$n\"}"
		case $l in *leave*) sleep 0.1; exit 5;; esac; done`), options())
	for _, step := range [][2]string{{"a", "reply: 1"}, {"b", "reply: 2"}, {"crash", "crash: *status 4"}, {"leave", "reply: 1"},
		{"leave", "reply: 1"}, {strings.Repeat("long", 1<<15), "reply: 1"}} {
		expect(t, outcome(target.Call(t.Context(), ask(step[0]))), step[1])
	}
}

func TestFuncFailures(t *testing.T) {
	for want, fn := range map[string]protocol.Func{
		"crash: *panicked: boom":    func(context.Context, protocol.Call) (string, error) { panic("boom") },
		"crash: *failed: no":        func(context.Context, protocol.Call) (string, error) { return "4", errors.New("no") },
		"crash: *without returning": func(context.Context, protocol.Call) (string, error) { runtime.Goexit(); return "", nil },
	} {
		target := open(t, Spec{Type: "func", Name: "f"}, Options{Funcs: map[string]protocol.Func{"f": fn}})
		expect(t, outcome(target.Call(t.Context(), ask("x"))), want)
	}
}

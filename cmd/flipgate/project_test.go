package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// project is a user's folder, for tests that need a server beside the real command.
type project struct {
	*testing.T
	dir string
	env []string
}

func newProject(t *testing.T) *project {
	t.Parallel()
	return &project{T: t, dir: t.TempDir(), env: []string{"PATH=" + os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0"}}
}

func (p *project) write(name, format string, args ...any) {
	p.Helper()
	if err := os.WriteFile(filepath.Join(p.dir, name), fmt.Appendf(nil, format, args...), 0o644); err != nil {
		p.Fatal(err)
	}
}

// suite writes suite.yaml with the cases 1 to n, each of which expects its own number.
func (p *project) suite(n int, m *model, more string) {
	var cases strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&cases, "{\"input\": \"%d\", \"expected\": %[1]d}\n", i)
	}
	p.write("cases.jsonl", "%s", cases.String())
	p.write("suite.yaml", "cases: cases.jsonl\n%s\n%s\n", m.target(), more)
}

// ran is a command of the project.
type ran struct {
	*project
	cmd            *exec.Cmd
	stdout, stderr bytes.Buffer
}

func (p *project) start(line string) *ran {
	p.Helper()
	r := &ran{project: p, cmd: exec.Command("flipgate", strings.Fields(line)...)}
	r.cmd.Dir, r.cmd.Env, r.cmd.Stdout, r.cmd.Stderr = p.dir, append(p.env, "TMPDIR="+p.dir), &r.stdout, &r.stderr
	if err := r.cmd.Start(); err != nil {
		p.Fatal(err)
	}
	p.Cleanup(func() { _ = r.cmd.Process.Kill() })
	return r
}

func (r *ran) wait() int {
	r.Helper()
	var exit *exec.ExitError
	if err := r.cmd.Wait(); err != nil && !errors.As(err, &exit) {
		r.Fatal(err)
	}
	return r.cmd.ProcessState.ExitCode()
}

func (r *ran) exits(want int) *ran {
	r.Helper()
	if got := r.wait(); got != want {
		r.Fatalf("%s: exit code %d, want %d\n%.3000s\n%s", r.cmd.Args, got, want, &r.stdout, &r.stderr)
	}
	return r
}

func (p *project) run(code int, line string) *ran {
	p.Helper()
	return p.start(line).exits(code)
}

func (r *ran) get(path string) gjson.Result { return gjson.GetBytes(r.stdout.Bytes(), path) }

// has checks values in the JSON on stdout, given as pairs of a path and compact JSON or text.
func (r *ran) has(pairs ...any) *ran {
	r.Helper()
	for ; len(pairs) > 0; pairs = pairs[2:] {
		value := r.get(pairs[0].(string))
		got := value.String()
		if value.Type == gjson.JSON {
			got = value.Get("@ugly").Raw
		}
		if want := fmt.Sprint(pairs[1]); !value.Exists() || got != want {
			r.Errorf("%s: %s is %.500s, want %s", r.cmd.Args, pairs[0], value.Raw, want)
		}
	}
	return r
}

// says checks the output for phrases, wherever its lines were wrapped.
func (r *ran) says(phrases ...string) *ran {
	r.Helper()
	output := r.stdout.String() + r.stderr.String()
	for _, phrase := range phrases {
		if !strings.Contains(strings.Join(strings.Fields(output), " "), phrase) {
			r.Errorf("%s does not say %q:\n%.3000s", r.cmd.Args, phrase, output)
		}
	}
	return r
}

// awaitStored waits until the newest run's report has the value.
func (p *project) awaitStored(path string, want int64) {
	p.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if r := p.start("report last --format json"); r.wait() != exitUsage && r.get(path).Int() == want {
			return
		}
	}
	p.Fatalf("%s never came to %d", path, want)
}

// model is an OpenAI-compatible endpoint on loopback.
type model struct {
	url string

	mu      sync.Mutex
	prompts []string
	bodies  []string
	seen    map[string]int
}

// request is one call of a model. nth counts the calls with its prompt, from 0.
type request struct {
	http.ResponseWriter
	*http.Request
	prompt string
	nth    int
}

func (q request) reply(text string) { q.replyAs("m-1", text, "stop") }

func (q request) replyAs(name, text, finish string) {
	content, _ := json.Marshal(text)
	fmt.Fprintf(q.ResponseWriter, `{"model":%q,"choices":[{"finish_reason":%q,"message":{"role":"assistant","content":%s}}],"usage":{"prompt_tokens":7,"completion_tokens":3}}`, name, finish, content)
}

func (q request) fail(status int, body string, header ...string) {
	for ; len(header) > 0; header = header[2:] {
		q.ResponseWriter.Header().Set(header[0], header[1])
	}
	q.WriteHeader(status)
	fmt.Fprint(q.ResponseWriter, body)
}

func (p *project) model(answer func(request)) *model {
	m := &model{seen: map[string]int{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		prompt := gjson.GetBytes(body, "messages.0.content").String()
		m.mu.Lock()
		nth := m.seen[prompt]
		m.seen[prompt]++
		m.prompts, m.bodies = append(m.prompts, prompt), append(m.bodies, string(body))
		m.mu.Unlock()
		answer(request{w, r, prompt, nth})
	}))
	p.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func (m *model) target() string {
	return fmt.Sprintf("target: {type: openai, base_url: %q, model: m, price: {input: 1000, output: 1000}}", m.url+"/v1")
}

// calls gives the prompts received since it was last asked.
func (m *model) calls() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	prompts := m.prompts
	m.prompts = nil
	return prompts
}

func (p *project) wantCalls(m *model, want int) {
	p.Helper()
	if got := len(m.calls()); got != want {
		p.Errorf("the endpoint got %d calls, want %d", got, want)
	}
}

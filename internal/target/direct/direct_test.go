//go:build unix

package direct

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func ok(text string) string {
	return fmt.Sprintf("HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s", len(text), text)
}

// rig has a server that hands the first request to a script, and answers each later
// one with its body and whether it came on the first connection.
type rig struct {
	transport *Transport
	url       string
}

func newRig(t *testing.T, script func(net.Conn)) rig {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var first sync.Once
	serve := func(c net.Conn, name string) {
		defer func() { _ = c.Close() }()
		for in := bufio.NewReader(c); ; {
			req, err := http.ReadRequest(in)
			if err != nil {
				return
			}
			text, _ := io.ReadAll(req.Body)
			answer := func(c net.Conn) { fmt.Fprint(c, ok(string(text)+" on "+name)) }
			first.Do(func() { answer = script })
			answer(c)
		}
	}
	go func() {
		for name := "the same"; ; name = "another" {
			c, err := listener.Accept()
			if err != nil {
				return
			}
			go serve(c, name)
		}
	}()
	u := &url.URL{Scheme: "http", Host: listener.Addr().String()}
	r := rig{New(u), u.String()}
	t.Cleanup(func() {
		r.transport.CloseIdleConnections()
		_ = listener.Close()
	})
	return r
}

// post gives the response's body, up to 100 bytes, or "failed".
func (r rig) post(ctx context.Context, text string) string {
	req, _ := http.NewRequestWithContext(ctx, http.MethodPost, r.url, strings.NewReader(text))
	resp, err := r.transport.RoundTrip(req)
	if err != nil {
		return "failed"
	}
	defer func() { _ = resp.Body.Close() }()
	got, err := io.ReadAll(io.LimitReader(resp.Body, 100))
	if err != nil {
		return "failed"
	}
	return string(got)
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAResponseIsReadWholeAndLeavesNothingForTheNext(t *testing.T) {
	var zipped bytes.Buffer
	z := gzip.NewWriter(&zipped)
	fmt.Fprint(z, "one")
	_ = z.Close()
	const head = "HTTP/1.1 200 OK\r\n"
	for name, c := range map[string]struct {
		response, want, next string
		hangUp               bool
	}{
		"with a length":   {response: ok("one"), want: "one", next: "the same"},
		"empty":           {response: ok(""), next: "the same"},
		"in chunks":       {response: head + "Transfer-Encoding: chunked\r\n\r\n1\r\no\r\n2\r\nne\r\n0\r\nX: y\r\n\r\n", want: "one", next: "the same"},
		"after hints":     {response: "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\n\r\n" + ok("one"), want: "one", next: "the same"},
		"gzipped":         {response: strings.Replace(ok(zipped.String()), head, head+"Content-Encoding: gzip\r\n", 1), want: "one"},
		"falsely gzipped": {response: head + "Content-Encoding: gzip\r\nContent-Length: 3\r\n\r\none", want: "failed"},
		"gzipped nothing": {response: head + "Content-Encoding: gzip\r\nContent-Length: 0\r\n\r\n"},
		"the last":        {response: head + "Connection: close\r\nContent-Length: 3\r\n\r\none", want: "one"},
		"to the end":      {response: "HTTP/1.0 200 OK\r\n\r\none", hangUp: true, want: "one"},
		"doubled":         {response: ok("one") + ok("stray"), want: "one"},
		"left part read":  {response: ok(strings.Repeat("x", 200)), want: strings.Repeat("x", 100)},
		"cut off":         {response: head + "Content-Length: 9\r\n\r\none", hangUp: true, want: "failed"},
		"none":            {hangUp: true, want: "failed"},
		"not HTTP":        {response: "hello\r\n\r\n", want: "failed"},
		"endless header":  {response: head + "X: " + strings.Repeat("x", longestHeader), want: "failed"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, func(conn net.Conn) {
				if fmt.Fprint(conn, c.response); c.hangUp {
					_ = conn.Close()
				}
			})
			expect(t, r.post(t.Context(), "first"), c.want)
			if c.next == "" {
				c.next = "another"
			}
			expect(t, r.post(t.Context(), "two"), "two on "+c.next)
		})
	}
}

func TestAnIdleConnectionThatTheServerTouchedIsDropped(t *testing.T) {
	for name, touch := range map[string]func(net.Conn){
		"closed":     func(c net.Conn) { _ = c.Close() },
		"written to": func(c net.Conn) { fmt.Fprint(c, ok("stray")) },
	} {
		t.Run(name, func(t *testing.T) {
			served := make(chan net.Conn, 1)
			r := newRig(t, func(c net.Conn) {
				fmt.Fprint(c, ok("one"))
				served <- c
			})
			expect(t, r.post(t.Context(), "first"), "one")
			touch(<-served)
			time.Sleep(100 * time.Millisecond) // for it to arrive
			expect(t, r.post(t.Context(), "two"), "two on another")
		})
	}
}

func TestALateResponseIsNotTakenForTheNext(t *testing.T) {
	for _, early := range []int{0, len(ok("late")) - 2} {
		ctx, cancel := context.WithCancel(t.Context())
		gaveUp := make(chan struct{})
		r := newRig(t, func(c net.Conn) {
			fmt.Fprint(c, ok("late")[:early])
			cancel()
			<-gaveUp
			fmt.Fprint(c, ok("late")[early:])
		})
		expect(t, r.post(ctx, "first"), "failed")
		close(gaveUp)
		expect(t, r.post(t.Context(), "two"), "two on another")
	}
}

func TestALongRequestSharesThePool(t *testing.T) {
	r := newRig(t, func(c net.Conn) { fmt.Fprint(c, ok("one")) })
	expect(t, r.post(t.Context(), "first"), "one")
	long := strings.Repeat("x", 2*shortRequest)
	expect(t, r.post(t.Context(), long), long[:100])
	expect(t, r.post(t.Context(), "two"), "two on another") // the first went with the long reply, left part read
}

func TestALongRequestMayBeAnsweredUnread(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		c, _, _ := http.NewResponseController(w).Hijack()
		t.Cleanup(func() { _ = c.Close() })
		fmt.Fprint(c, ok("enough"))
	}))
	defer server.Close()
	r := rig{New(&url.URL{Host: server.Listener.Addr().String()}), server.URL}
	for range 2 {
		expect(t, r.post(t.Context(), strings.Repeat("x", 32<<20)), "enough")
	}
}

func TestAnIdleConnectionIsLetGo(t *testing.T) {
	closed := make(chan struct{})
	r := newRig(t, func(c net.Conn) {
		fmt.Fprint(c, ok("one"))
		_, _ = io.ReadAll(c)
		close(closed)
	})
	expect(t, r.post(t.Context(), "first"), "one")
	<-closed
	expect(t, r.post(t.Context(), "two"), "two on another")
}

// Package direct makes HTTP/1.1 requests to a server on this machine, on the caller's
// goroutine. [http.Transport] passes each request through two more, which is the largest
// avoidable cost of a call to a quick endpoint. The messages are still written and
// parsed by net/http.
package direct

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"io"
	"math"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
)

const (
	// longestRequest fits in a socket's buffers, so writing it cannot wait on a server
	// that has answered without reading it.
	longestRequest = 16 << 10
	longestHeader  = 10 << 20 // as in net/http
)

// Transport is for one address.
type Transport struct {
	address string
	other   *http.Transport

	mu   sync.Mutex
	idle []*conn
}

// New makes a transport for u, which is plain HTTP. Long requests go through other.
func New(u *url.URL, other *http.Transport) *Transport {
	return &Transport{address: net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "80")), other: other}
}

// RoundTrip implements [http.RoundTripper]. It never sends a request twice.
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if !canPeek || req.ContentLength > longestRequest {
		return t.other.RoundTrip(req)
	}
	c, err := t.take(req.Context())
	if err != nil {
		return nil, err
	}
	b := &body{transport: t, conn: c, unwatch: context.AfterFunc(req.Context(), func() { _ = c.Close() })}
	resp, err := c.exchange(req)
	if err == nil {
		b.Reader, b.last = resp.Body, resp.Close || req.Close || resp.StatusCode == http.StatusSwitchingProtocols
		if resp.Body = b; strings.EqualFold(resp.Header.Get("Content-Encoding"), "gzip") {
			resp.ContentLength, b.last = -1, true // it was not asked for, so it need not be quick
			b.Reader, err = gzip.NewReader(b.Reader)
		}
	}
	if err != nil {
		_ = b.Close()
		return nil, err
	}
	return resp, nil
}

// take gives a connection that the server has neither closed nor written to since
// its last response. What it wrote would be taken for the next one.
func (t *Transport) take(ctx context.Context) (*conn, error) {
	for c := t.pop(); c != nil; c = t.pop() {
		if c.in.Buffered() == 0 && quiet(c.Conn) {
			return c, nil
		}
		_ = c.Close()
	}
	dialed, err := new(net.Dialer).DialContext(ctx, "tcp", t.address)
	if err != nil {
		return nil, err
	}
	c := &conn{Conn: dialed, limit: io.LimitedReader{R: dialed}, out: bufio.NewWriter(dialed)}
	c.in = bufio.NewReader(&c.limit)
	return c, nil
}

func (t *Transport) pop() (c *conn) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if n := len(t.idle) - 1; n >= 0 {
		c, t.idle = t.idle[n], t.idle[:n]
	}
	return c
}

// CloseIdleConnections closes the connections that no request is using.
func (t *Transport) CloseIdleConnections() {
	for c := t.pop(); c != nil; c = t.pop() {
		_ = c.Close()
	}
	t.other.CloseIdleConnections()
}

type conn struct {
	net.Conn
	limit io.LimitedReader
	in    *bufio.Reader // of limit
	out   *bufio.Writer
}

func (c *conn) exchange(req *http.Request) (*http.Response, error) {
	unsent := cmp.Or(req.Write(c.out), c.out.Flush())
	// A server that hung up during the request may have said why.
	for c.limit.N = longestHeader; ; {
		resp, err := http.ReadResponse(c.in, req)
		if err != nil {
			return nil, cmp.Or(unsent, err)
		}
		if resp.StatusCode >= http.StatusOK || resp.StatusCode == http.StatusSwitchingProtocols {
			c.limit.N, resp.Close = math.MaxInt64, resp.Close || unsent != nil
			return resp, nil
		}
	}
}

// body gives its connection back if it was read to its end.
type body struct {
	io.Reader
	transport *Transport
	conn      *conn
	unwatch   func() bool // false once the request's context has closed the connection
	ended     bool
	last      bool // the connection serves no further request
}

func (b *body) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	b.ended = err == io.EOF
	return n, err
}

func (b *body) Close() error {
	c := b.conn
	if c == nil {
		return nil
	}
	if b.conn = nil; !b.unwatch() || b.last || !b.ended && b.Reader != http.NoBody {
		return c.Close()
	}
	b.transport.mu.Lock()
	defer b.transport.mu.Unlock()
	b.transport.idle = append(b.transport.idle, c)
	return nil
}

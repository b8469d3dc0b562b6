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
	"time"
)

const (
	// shortRequest fits in a socket's buffers, so writing it cannot wait on a server
	// that has answered without reading it.
	shortRequest  = 16 << 10
	longestHeader = 10 << 20 // as in net/http
	// longestIdle is short because a new connection costs little here, and a server with
	// one thread serves nobody else while one is open.
	longestIdle = time.Second
)

// Transport is for one address.
type Transport struct {
	address string

	mu   sync.Mutex
	idle []*conn
}

// New makes a transport for u, which is plain HTTP. Unless [Supported], it reuses no connection.
func New(u *url.URL) *Transport {
	return &Transport{address: net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "80"))}
}

// RoundTrip implements [http.RoundTripper]. It never sends a request twice.
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	c, err := t.take(req.Context())
	if err != nil {
		return nil, err
	}
	b := &body{transport: t, conn: c, unwatch: context.AfterFunc(req.Context(), c.close)}
	resp, err := c.exchange(req)
	if err != nil {
		b.unwatch()
		c.close()
		return nil, err
	}
	b.Reader, b.last = resp.Body, resp.Close || req.Close || resp.StatusCode == http.StatusSwitchingProtocols
	if resp.Body = b; strings.EqualFold(resp.Header.Get("Content-Encoding"), "gzip") {
		resp.ContentLength, b.last = -1, true // it was not asked for, so it need not be quick
		b.Reader, b.damaged = gzip.NewReader(b.Reader)
	}
	return resp, nil
}

// take gives a connection that the server has neither closed nor written to since
// its last response. What it wrote would be taken for the next one.
func (t *Transport) take(ctx context.Context) (*conn, error) {
	for c := t.pop(); c != nil; c = t.pop() {
		if c.expiry.Stop() && c.in.Buffered() == 0 && quiet(c.Conn) {
			return c, nil
		}
		c.close()
	}
	dialed, err := new(net.Dialer).DialContext(ctx, "tcp", t.address)
	if err != nil {
		return nil, err
	}
	c := &conn{Conn: dialed, limit: io.LimitedReader{R: dialed}, out: bufio.NewWriter(dialed), sent: make(chan error, 1)}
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

func (t *Transport) push(c *conn) {
	if c.expiry == nil {
		c.expiry = time.AfterFunc(longestIdle, c.close)
	} else {
		c.expiry.Reset(longestIdle)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.idle = append(t.idle, c)
}

// CloseIdleConnections closes the connections that no request is using.
func (t *Transport) CloseIdleConnections() {
	for c := t.pop(); c != nil; c = t.pop() {
		c.close()
	}
}

type conn struct {
	net.Conn
	limit  io.LimitedReader
	in     *bufio.Reader // of limit
	out    *bufio.Writer
	sent   chan error // how writing the request ended
	expiry *time.Timer
}

func (c *conn) close() { _ = c.Close() }

// exchange looks for a response even if writing fails: a server that hung up may have said why.
func (c *conn) exchange(req *http.Request) (*http.Response, error) {
	if req.ContentLength <= shortRequest {
		c.write(req)
	} else {
		go c.write(req)
	}
	for c.limit.N = longestHeader; ; {
		resp, err := http.ReadResponse(c.in, req)
		if err != nil || resp.StatusCode >= http.StatusOK || resp.StatusCode == http.StatusSwitchingProtocols {
			c.limit.N = math.MaxInt64
			return resp, err
		}
	}
}

func (c *conn) write(req *http.Request) { c.sent <- cmp.Or(req.Write(c.out), c.out.Flush()) }

func (c *conn) wroteAll() bool { return len(c.sent) > 0 && <-c.sent == nil }

// body gives its connection back if it was read to its end.
type body struct {
	io.Reader
	damaged   error // why Reader cannot be read
	transport *Transport
	conn      *conn
	unwatch   func() bool // false once the request's context has closed the connection
	ended     bool
	last      bool // the connection serves no further request
}

func (b *body) Read(p []byte) (int, error) {
	if b.damaged != nil {
		return 0, b.damaged
	}
	n, err := b.Reader.Read(p)
	b.ended = err == io.EOF
	return n, err
}

func (b *body) Close() error {
	c := b.conn
	switch b.conn = nil; {
	case c == nil:
	case b.unwatch() && !b.last && (b.ended || b.Reader == http.NoBody) && c.wroteAll():
		b.transport.push(c)
	default:
		c.close()
	}
	return nil
}

package fleettest

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Cluster is three servers.
type Cluster struct {
	Servers []*Server
	URL     string // of all three

	t       testing.TB
	options Options
}

// StartCluster starts a cluster, and waits until it can keep a stream on all its servers.
func StartCluster(t testing.TB, options Options) *Cluster {
	t.Helper()
	c := &Cluster{t: t, options: options}
	routes := []string{FreeAddress(t), FreeAddress(t), FreeAddress(t)}
	var urls []string
	for _, route := range routes {
		member := options
		member.Config += fmt.Sprintf("\ncluster {name: fleettest, listen: %q, routes: [\"nats://%s\"]}", route, strings.Join(routes, `", "nats://`))
		s := StartServer(t, member)
		c.Servers, urls = append(c.Servers, s), append(urls, s.URL)
	}
	c.URL = strings.Join(urls, ",")

	js := JetStream(t, c.Connect())
	Eventually(t, "the cluster to form", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := js.CreateStream(ctx, jetstream.StreamConfig{Name: "fleettest", Replicas: len(routes), Storage: jetstream.MemoryStorage})
		return err == nil && js.DeleteStream(ctx, "fleettest") == nil
	})
	return c
}

// Connect gives the test a connection of its own, which outlasts the loss of a server.
func (c *Cluster) Connect() *nats.Conn {
	c.t.Helper()
	return connect(c.t, c.URL, c.options.Client)
}

// Leader waits until a stream has a leader, and gives it.
func (c *Cluster) Leader(stream string) (leader *Server) {
	c.t.Helper()
	js := JetStream(c.t, c.Connect())
	Eventually(c.t, "a leader of "+stream, func() bool {
		s, err := js.Stream(c.t.Context(), stream)
		for _, member := range c.Servers {
			if err == nil && s.CachedInfo().Cluster != nil && s.CachedInfo().Cluster.Leader == member.Name {
				leader = member
			}
		}
		return leader != nil
	})
	return leader
}

// JetStream is JetStream on a connection.
func JetStream(t testing.TB, conn *nats.Conn) jetstream.JetStream {
	t.Helper()
	js, err := jetstream.New(conn)
	if err != nil {
		t.Fatal(err)
	}
	return js
}

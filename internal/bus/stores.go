package bus

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	// leaseTTL is how long a presence or a lease outlives its last renewal.
	leaseTTL = 10 * time.Second
	// maxAge clears what nobody is left to clear. A job or result that expires
	// while it is still wanted is placed again, like any other that is lost.
	maxAge = 10 * time.Minute
)

// Queue is one of the two work-queue streams.
type Queue string

// The queues.
const (
	Jobs    Queue = "jobs"
	Results Queue = "results"
)

// stores are the namespace's streams and its bucket of presences and leases.
type stores struct {
	queues map[Queue]jetstream.Stream
	fleet  jetstream.KeyValue
}

// StoreName gives the name of one of the namespace's streams or buckets.
func (b *Bus) StoreName(what string) string { return "flipgate_" + string(b.Names) + "_" + what }

// Ready makes whatever the namespace lacks.
func (b *Bus) Ready(ctx context.Context) error {
	err := b.with(ctx, func(*stores) error { return nil })
	if errors.Is(err, jetstream.ErrJetStreamNotEnabled) || errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount) {
		return fmt.Errorf("%w: %w; start nats-server with -js, and enable it for the account", ErrNoJetStream, err)
	}
	return err
}

// ErrNoJetStream is wrapped by Ready's error for a server that has no JetStream.
var ErrNoJetStream = errors.New("NATS has no JetStream")

// with calls use on the stores. After any failure it trusts them no longer, since
// the server may have come back empty.
func (b *Bus) with(ctx context.Context, use func(*stores) error) error {
	s, err := b.ensure(ctx)
	if err != nil {
		return err
	}
	if err = use(s); err != nil && ctx.Err() == nil {
		b.setup.Lock()
		defer b.setup.Unlock()
		if b.stores == s {
			b.stores = nil
		}
	}
	return err
}

func (b *Bus) ensure(ctx context.Context) (*stores, error) {
	ctx, cancel := context.WithTimeout(ctx, patience) // the wait for the lock counts too
	defer cancel()
	b.setup.Lock()
	defer b.setup.Unlock()
	if b.stores != nil {
		return b.stores, nil
	}
	s := &stores{queues: map[Queue]jetstream.Stream{}}
	var err error
	if s.fleet, err = b.Bucket(ctx, "fleet", leaseTTL); err != nil {
		return nil, err
	}
	for queue, subjects := range map[Queue]string{Jobs: b.Names.Jobs("*", "*"), Results: b.Names.Results("*")} {
		if s.queues[queue], err = b.queue(ctx, queue, subjects); err != nil {
			return nil, err
		}
	}
	if b.embedded == nil && !b.restricted { // for the workers that cannot make it
		if _, err := b.objects(ctx, Results, true); err != nil {
			return nil, err
		}
	}
	b.stores = s
	return s, nil
}

func (b *Bus) queue(ctx context.Context, queue Queue, subjects string) (jetstream.Stream, error) {
	name := b.StoreName(string(queue))
	stream, err := b.js.Stream(ctx, name)
	if !errors.Is(err, jetstream.ErrStreamNotFound) {
		return stream, err
	}
	return replicated(b, func(replicas int) (jetstream.Stream, error) {
		return b.js.CreateStream(ctx, jetstream.StreamConfig{
			Name: name, Subjects: []string{subjects}, Storage: b.storage(), Replicas: replicas,
			Retention: jetstream.WorkQueuePolicy, Discard: jetstream.DiscardNew, MaxAge: maxAge,
			MaxConsumers: 1 << 20, // one for each worker or run
		})
	})
}

// Bucket opens, or makes, a key-value bucket of the namespace whose entries last for ttl.
func (b *Bus) Bucket(ctx context.Context, what string, ttl time.Duration) (jetstream.KeyValue, error) {
	bucket, err := b.js.KeyValue(ctx, b.StoreName(what))
	if !errors.Is(err, jetstream.ErrBucketNotFound) {
		return bucket, err
	}
	return replicated(b, func(replicas int) (jetstream.KeyValue, error) {
		return b.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: b.StoreName(what), TTL: ttl, Storage: b.storage(), Replicas: replicas})
	})
}

// objects opens the store of a queue's oversized payloads. Each queue has its own,
// so that permissions can keep a worker from writing jobs and reading results.
func (b *Bus) objects(ctx context.Context, queue Queue, create bool) (jetstream.ObjectStore, error) {
	name := b.StoreName(string(queue) + "_payloads")
	store, err := b.js.ObjectStore(ctx, name)
	if !create || !errors.Is(err, jetstream.ErrBucketNotFound) {
		return store, err
	}
	return replicated(b, func(replicas int) (jetstream.ObjectStore, error) {
		return b.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: name, TTL: maxAge, Replicas: replicas})
	})
}

// storage is memory on the embedded server, whose store dies with it anyway.
func (b *Bus) storage() jetstream.StorageType {
	if b.embedded != nil {
		return jetstream.MemoryStorage
	}
	return jetstream.FileStorage
}

// replicated makes a store on three servers of a cluster, or on as many as it has.
func replicated[T any](b *Bus, create func(replicas int) (T, error)) (T, error) {
	const noPeers jetstream.ErrorCode = 10005
	if b.restricted {
		return *new(T), errors.New("no coordinator has made this namespace's streams yet; start 'flipgate serve' or a run")
	}
	if b.conn.ConnectedClusterName() == "" {
		return create(1)
	}
	for replicas := 3; ; replicas-- {
		store, err := create(replicas)
		var refusal *jetstream.APIError
		tooMany := errors.As(err, &refusal) && (refusal.ErrorCode == noPeers || refusal.ErrorCode == errNotClustered)
		if replicas == 1 || !tooMany {
			return store, err
		}
	}
}

const errNotClustered jetstream.ErrorCode = 10074

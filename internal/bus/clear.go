package bus

import (
	"context"
	"errors"
	"strings"

	"github.com/nats-io/nats.go/jetstream"
)

// Clear removes all that a lease has in NATS.
func (b *Bus) Clear(ctx context.Context, lease string) error {
	return b.with(ctx, func(s *stores) error {
		return errors.Join(
			s.fleet.Delete(ctx, leaseKey+lease),
			s.queues[Jobs].Purge(ctx, jetstream.WithPurgeSubject(b.Names.Jobs("*", lease))),
			deleteConsumer(ctx, s.queues[Results], lease),
			s.queues[Results].Purge(ctx, jetstream.WithPurgeSubject(b.Names.Results(lease))),
			b.eachPayload(ctx, func(store jetstream.ObjectStore, owner, name string) error {
				if owner != lease {
					return nil
				}
				return store.Delete(ctx, name)
			}),
		)
	})
}

func deleteConsumer(ctx context.Context, stream jetstream.Stream, name string) error {
	if err := stream.DeleteConsumer(ctx, name); !errors.Is(err, jetstream.ErrConsumerNotFound) {
		return err
	}
	return nil
}

type payloadVisitor func(store jetstream.ObjectStore, lease, name string) error

func (b *Bus) eachPayload(ctx context.Context, visit payloadVisitor) error {
	return errors.Join(b.eachPayloadOf(ctx, Jobs, visit), b.eachPayloadOf(ctx, Results, visit))
}

func (b *Bus) eachPayloadOf(ctx context.Context, queue Queue, visit payloadVisitor) error {
	store, err := b.objects(ctx, queue, false)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	objects, err := store.List(ctx)
	if errors.Is(err, jetstream.ErrNoObjectsFound) {
		return nil
	}
	for _, object := range objects {
		lease, _, _ := strings.Cut(object.Name, "/")
		err = errors.Join(err, visit(store, lease, object.Name))
	}
	return err
}

// ClearAbandoned removes what runs have left behind whose leases have lapsed. If
// such a run's coordinator was only cut off, it publishes again what it lacks.
func (b *Bus) ClearAbandoned(ctx context.Context) error {
	if b.restricted {
		return nil
	}
	leases := map[string]bool{}
	err := b.with(ctx, func(*stores) error {
		for _, queue := range []Queue{Jobs, Results} {
			// A handle of its own, since Info writes to the one that it is called on.
			stream, err := b.js.Stream(ctx, b.StoreName(string(queue)))
			if err != nil {
				return err
			}
			info, err := stream.Info(ctx, jetstream.WithSubjectFilter(">"))
			if err != nil {
				return err
			}
			for subject := range info.State.Subjects {
				leases[leaseOf(subject)] = true
			}
		}
		return b.eachPayload(ctx, func(_ jetstream.ObjectStore, lease, _ string) error {
			leases[lease] = true
			return nil
		})
	})
	for lease := range leases {
		if CheckName("lease", lease) == nil && b.Lapsed(ctx, lease) {
			err = errors.Join(err, b.Clear(ctx, lease))
		}
	}
	return err
}

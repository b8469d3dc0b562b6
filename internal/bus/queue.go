package bus

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// payloadHeader names the object that holds a payload too large for a message.
	payloadHeader = "flipgate-payload"
	traceHeader   = "traceparent"
	// maxPayload is above any honest job or result: one case or reply at its limit,
	// escaped as JSON, with a shard's worth of others.
	maxPayload = 256 << 20
	// transferTime bounds the upload or download of such a payload.
	transferTime = 2 * time.Minute
	ackWait      = 8 * Heartbeat
)

// ErrMalformed is wrapped by the error for a message that can never be read.
var ErrMalformed = errors.New("malformed message")

// Publish puts value on a queue's subject, and returns once the stream has it.
func (b *Bus) Publish(ctx context.Context, subject, traceparent string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	msg := &nats.Msg{Subject: subject, Data: data, Header: nats.Header{traceHeader: {traceparent}}}
	return b.with(ctx, func(*stores) error {
		const headerRoom = 1024
		if int64(len(data)) > b.conn.MaxPayload()-headerRoom {
			name := leaseOf(subject) + "/" + NewName()
			if err := b.upload(ctx, b.queueOf(subject), name, data); err != nil {
				return err
			}
			msg.Data, msg.Header[payloadHeader] = nil, []string{name}
		}
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		_, err := b.js.PublishMsg(ctx, msg)
		return err
	})
}

func leaseOf(subject string) string { return subject[strings.LastIndex(subject, ".")+1:] }

func (b *Bus) queueOf(subject string) Queue {
	if strings.HasPrefix(subject, b.Names.Results("")) {
		return Results
	}
	return Jobs
}

func (b *Bus) upload(ctx context.Context, queue Queue, name string, data []byte) error {
	ctx, cancel := context.WithTimeout(ctx, transferTime)
	defer cancel()
	store, err := b.objects(ctx, queue, true)
	if err == nil {
		_, err = store.PutBytes(ctx, name, data)
	}
	return err
}

// Consume hands a subject's messages to handle, one at a time, until ctx ends.
// name is the consumer's, and only this caller's.
func (b *Bus) Consume(ctx context.Context, queue Queue, name, subject string, handle func(*Message)) {
	b.keep(ctx, "cannot receive "+string(queue)+"; trying again", func(s *stores, broken <-chan struct{}) error {
		consumer, err := s.queues[queue].CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
			Durable: name, FilterSubject: subject, AckPolicy: jetstream.AckExplicitPolicy,
			AckWait: ackWait, MaxAckPending: -1, InactiveThreshold: 2 * leaseTTL,
		})
		if err != nil {
			return err
		}
		failed := make(chan error, 1)
		// Prefetching does no harm here: the coordinator places only what a slot can take.
		consuming, err := consumer.Consume(func(msg jetstream.Msg) { handle(&Message{b, msg}) },
			jetstream.PullExpiry(5*Heartbeat), jetstream.PullHeartbeat(Heartbeat),
			jetstream.ConsumeErrHandler(func(_ jetstream.ConsumeContext, err error) {
				select {
				case failed <- err:
				default:
				}
			}))
		if err != nil {
			return err
		}
		closed := consuming.Closed()
		select {
		case <-ctx.Done():
		case <-broken:
		case <-closed:
			err = errors.New("the consumer was closed")
		case err = <-failed:
		}
		consuming.Stop()
		<-closed
		return err
	})
}

// Message is a job or a result.
type Message struct {
	bus *Bus
	msg jetstream.Msg
}

// Lease is the lease in the message's subject.
func (m *Message) Lease() string { return leaseOf(m.msg.Subject()) }

// Traceparent is the message's W3C trace header, in whatever letter case it came.
func (m *Message) Traceparent() string {
	for name, values := range m.msg.Headers() {
		if strings.EqualFold(name, traceHeader) && len(values) > 0 {
			return values[0]
		}
	}
	return ""
}

// Decode reads the payload, from the object store if it is there.
func (m *Message) Decode(ctx context.Context, into any) error {
	data := m.msg.Data()
	if name := m.msg.Headers().Get(payloadHeader); name != "" {
		var err error
		if data, err = m.download(ctx, name); err != nil {
			return err
		}
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%w: %.200s", ErrMalformed, err.Error())
	}
	return nil
}

func (m *Message) download(ctx context.Context, name string) ([]byte, error) {
	if !strings.HasPrefix(name, m.Lease()+"/") {
		return nil, fmt.Errorf("%w: its payload belongs to another run", ErrMalformed)
	}
	ctx, cancel := context.WithTimeout(ctx, transferTime)
	defer cancel()
	store, err := m.objects(ctx)
	if err != nil {
		return nil, err
	}
	object, err := store.Get(ctx, name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = object.Close() }()
	data, err := io.ReadAll(io.LimitReader(object, maxPayload+1))
	if len(data) > maxPayload {
		return nil, fmt.Errorf("%w: its payload is over %d MiB", ErrMalformed, maxPayload>>20)
	}
	return data, err
}

func (m *Message) objects(ctx context.Context) (jetstream.ObjectStore, error) {
	return m.bus.objects(ctx, m.bus.queueOf(m.msg.Subject()), false)
}

// InProgress keeps the message from being delivered again.
func (m *Message) InProgress() { _ = m.msg.InProgress() }

// Ack takes the message, and any object with it, out of NATS. If that fails it
// comes again, which every receiver is ready for.
func (m *Message) Ack(ctx context.Context) {
	_ = m.msg.Ack()
	if name := m.msg.Headers().Get(payloadHeader); strings.HasPrefix(name, m.Lease()+"/") && !m.bus.restricted {
		if store, err := m.objects(ctx); err == nil {
			_ = store.Delete(ctx, name)
		}
	}
}

// Skip reports a message that cannot be used, and drops it. If it was an honest
// one, the coordinator places its shard again.
func (m *Message) Skip(ctx context.Context, why error) {
	if ctx.Err() == nil {
		m.bus.log.Warn("skipped a message", "subject", m.msg.Subject(), "error", m.bus.redact.Replace(why.Error()))
		m.Ack(ctx)
	}
}

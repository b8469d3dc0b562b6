package compat

import (
	"encoding/json"
	"log/slog"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/tidwall/gjson"

	"github.com/flipgate/flipgate/internal/bus"
	"github.com/flipgate/flipgate/internal/fleettest"
	"github.com/flipgate/flipgate/internal/record"
	"github.com/flipgate/flipgate/protocol"
)

func decode[T any](t *testing.T, text string) (message T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &message); err != nil {
		t.Fatal(err)
	}
	again, _ := json.Marshal(message)
	keeps(t, "message", gjson.Parse(text), gjson.ParseBytes(again))
	return message
}

func unpack(t *testing.T, r protocol.Result) (all []record.Execution) {
	t.Helper()
	block, err := record.Packed{Scores: r.Scores, Replies: r.Replies}.Unpack()
	if err != nil {
		t.Fatal(err)
	}
	all = make([]record.Execution, block.Len())
	for i := range all {
		block.Fill(i, &all[i])
	}
	return all
}

func TestAWorkerAnswersAnOldJobAsBefore(t *testing.T) {
	eachVersion(t, func(t *testing.T, sh fleettest.Shell) {
		decode[protocol.Presence](t, read(t, sh, "wire-presence.json"))
		decode[protocol.Ask](t, read(t, sh, "wire-ask.json"))
		decode[protocol.Grant](t, read(t, sh, "wire-grant.json"))
		job := decode[protocol.Job](t, read(t, sh, "wire-job.json"))
		then := unpack(t, decode[protocol.Result](t, read(t, sh, "wire-result.json")))

		server := fleettest.StartServer(t, fleettest.Options{})
		sh.Worker(t, "--nats", server.URL)
		b, err := bus.Open(bus.Config{URL: server.URL}, slog.New(slog.DiscardHandler))
		if err != nil {
			t.Fatal(err)
		}
		defer b.Close()
		workers, err := b.Workers(t.Context())
		if err != nil || len(workers) != 1 {
			t.Fatal(workers, err)
		}
		answerAsks(t, b, job.Run.Lease, read(t, sh, "wire-grant.json"))
		results, err := b.Conn().SubscribeSync(b.Names.Results(job.Run.Lease))
		if err == nil {
			err = b.Conn().Publish(b.Names.Jobs(workers[0].Incarnation, job.Run.Lease), []byte(read(t, sh, "wire-job.json")))
		}
		if err != nil {
			t.Fatal(err)
		}
		answer, err := results.NextMsg(time.Minute)
		if err != nil {
			t.Fatal(err)
		}
		now := unpack(t, decode[protocol.Result](t, string(answer.Data)))
		if len(now) != len(then) || len(then) == 0 {
			t.Fatalf("%d executions, and there were %d", len(now), len(then))
		}
		for i := range then {
			if *now[i].Score != *then[i].Score || now[i].Reply != then[i].Reply {
				t.Errorf("execution %d was %+v, and is %+v", i, *then[i].Score, *now[i].Score)
			}
		}
	})
}

// answerAsks plays the coordinator's part: it holds the lease, and grants each call.
func answerAsks(t *testing.T, b *bus.Bus, lease, grant string) {
	_, err := b.Conn().Subscribe(b.Names.Grants(lease), func(m *nats.Msg) { _ = m.Respond([]byte(grant)) })
	if err == nil {
		err = b.Renew(t.Context(), lease, 0)
	}
	if err != nil {
		t.Fatal(err)
	}
}
